#include "core/base/file.h"

#include "core/base/error.h"
#include "core/base/read_ahead.h"

#include <cerrno>
#include <chrono>
#include <cstring>

namespace ga {
namespace {

/// The file system's clock ticks, so a file that has only just changed could change again unseen.
std::string stampOf(const os::FileStatus& status)
{
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    const std::int64_t tick = status.changed % 1'000'000'000 == 0 ? 2'000'000'000 : 20'000'000;
    if (std::abs(now.count() - status.changed) < tick)
        return {};
    return formatted("{} {} {} {};", status.inode, status.size, status.modified, status.changed);
}

} // namespace

File::File(std::filesystem::path path) : m_path(std::move(path)), m_descriptor(os::openToRead(m_path))
{
    if (!m_descriptor)
        fail("{}: {}. Check the path.", m_path.string(), std::strerror(errno));
    m_status = os::statusOf(m_descriptor).value_or(os::FileStatus());
    if (!m_status.regular)
        fail("{}: this is not a regular file. Give the path of a file.", m_path.string());
    m_stamp = stampOf(m_status);
}

void File::read(std::uint64_t offset, std::uint64_t count, void* out) const
{
    auto* next = static_cast<char*>(out);
    while (count > 0) {
        const std::int64_t got = os::readAt(m_descriptor, offset, count, next);
        if (got < 0)
            fail("{}: {}.", m_path.string(), std::strerror(errno));
        if (got == 0)
            fail("{}: the file is truncated. Copy or download it again.", m_path.string());
        next += got;
        offset += got;
        count -= got;
    }
}

void File::checkUnchanged() const
{
    const std::optional<os::FileStatus> now = os::statusOf(m_path);
    if (!now)
        fail("{}: the file vanished while it was being read. Put it back and run again.", m_path.string());
    if (now->inode != m_status.inode || now->size != m_status.size || now->modified != m_status.modified)
        fail("{}: the file changed while it was being read. Run again once it is complete.", m_path.string());
}

void File::hold(std::uint64_t offset, std::uint64_t count, Urgency urgency, Holds& holds) const
{
    if (urgency == Urgency::Next)
        holds.push_back(readAhead(m_descriptor.number(), offset, count));
}

std::string firstBytes(const ByteSource& file, std::uint64_t count)
{
    std::string bytes(std::min(count, file.size()), '\0');
    file.read(0, bytes.size(), bytes.data());
    return bytes;
}

void checkSize(const File& file, std::uint64_t limit)
{
    if (file.size() > limit)
        fail("{}: at {} it is past the limit of {} for a file of this kind.", file.name(),
             formatBytes(file.size()), formatBytes(limit));
}

std::string readFile(const std::filesystem::path& path, std::uint64_t limit)
{
    const File file(path);
    checkSize(file, limit);
    std::string bytes(file.size(), '\0');
    file.read(0, bytes.size(), bytes.data());
    return bytes;
}

} // namespace ga
