#include "core/hub/in_order.h"

#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace ga {
namespace {

constexpr std::uint64_t pageBlocks = 1024;

} // namespace

InOrder::InOrder(std::string name, const RemoteFile& file, WaitingRoom& room)
    : m_name(std::move(name)), m_size(file.size), m_room(room), m_checksum(file), m_unfinished(m_hashes.end())
{
}

void InOrder::start(const std::vector<FileSpan>& stretches)
{
    const std::lock_guard lock(m_mutex);
    if (std::exchange(m_started, true) || stretches.empty())
        return;
    for (const FileSpan& stretch : stretches)
        m_hashes.try_emplace(stretch);
    m_unfinished = m_hashes.begin();
    m_spool = os::namelessFile(m_room.folder);
}

void InOrder::add(std::uint64_t block, std::string_view bytes)
{
    const auto mark = static_cast<std::uint32_t>((XXH3_64bits(bytes.data(), bytes.size()) << 2) | 2);
    const std::lock_guard lock(m_mutex);
    std::uint32_t& known = m_pages[block / pageBlocks][block % pageBlocks];
    if (known != 0 && (known & ~1U) != mark)
        fail("{}: the server sent one part of it twice, with different bytes, so the stream is damaged. Run "
             "again, or check HF_ENDPOINT and your proxy.",
             m_name);
    known |= mark;
    if (m_started && block == m_next) {
        take(bytes);
        takeWaiting();
    } else if (block > m_next && m_spool && !isWaiting(block) && m_room.taken < m_room.blocks &&
               os::writeAt(m_spool, block * blockBytes, bytes)) {
        known |= 1;
        ++m_waiting;
        ++m_room.taken;
    }
}

bool InOrder::isWaiting(std::uint64_t block) const
{
    const auto page = m_pages.find(block / pageBlocks);
    return page != m_pages.end() && (page->second[block % pageBlocks] & 1) != 0;
}

void InOrder::take(std::string_view bytes)
{
    const std::uint64_t first = m_next * blockBytes;
    const std::uint64_t end = first + bytes.size();
    m_next = (end + blockBytes - 1) / blockBytes;
    m_checksum.add(bytes);
    for (auto own = m_unfinished; own != m_hashes.end() && own->first.first < end; ++own) {
        const std::uint64_t from = std::max(first, own->first.first);
        if (own->first.end > from)
            own->second.add(bytes.substr(from - first, own->first.end - from));
    }
    while (m_unfinished != m_hashes.end() && m_unfinished->first.end <= end)
        ++m_unfinished;
}

void InOrder::takeWaiting()
{
    std::string bytes;
    while (isWaiting(m_next)) {
        std::uint64_t count = 1;
        while (count < 256 && isWaiting(m_next + count))
            ++count;
        const std::uint64_t place = m_next * blockBytes;
        bytes.resize(std::min(count * blockBytes, m_size - place));
        if (os::readAt(m_spool, place, bytes.size(), bytes.data()) != std::ssize(bytes))
            fail("{}: a temporary file cannot be read back. Check the disk.", m_room.folder.string());
        os::discard(m_spool, place, count * blockBytes);
        take(bytes);
        m_waiting -= count;
        m_room.taken -= count;
    }
}

std::vector<FileSpan> InOrder::gaps(std::uint64_t most) const
{
    const std::lock_guard lock(m_mutex);
    std::vector<FileSpan> gaps;
    for (std::uint64_t block = m_next; most > 0 && block * blockBytes < m_size; ++block) {
        if (isWaiting(block))
            continue;
        if (gaps.empty() || gaps.back().end != block)
            gaps.push_back({block, block});
        ++gaps.back().end;
        --most;
    }
    return gaps;
}

bool InOrder::hasWaiting() const
{
    const std::lock_guard lock(m_mutex);
    return m_waiting > 0;
}

std::uint64_t InOrder::next() const
{
    const std::lock_guard lock(m_mutex);
    return m_next;
}

void InOrder::check()
{
    const std::lock_guard lock(m_mutex);
    if (!m_sound)
        m_sound = m_checksum.matches();
    if (!*m_sound)
        fail("{}: what was streamed does not match its checksum, so it is damaged. Run again, or check "
             "HF_ENDPOINT and your proxy.",
             m_name);
}

std::string InOrder::hashOf(FileSpan stretch) const
{
    const std::lock_guard lock(m_mutex);
    return m_hashes.at(stretch).hex();
}

} // namespace ga
