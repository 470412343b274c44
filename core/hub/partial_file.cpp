#include "core/hub/partial_file.h"

#include "core/base/format.h"
#include "core/base/system.h"
#include "core/hub/cache.h"
#include "core/io/files.h"

#include <cstdio>
#include <vector>

namespace ga {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

fs::path restingPlaceOf(const fs::path& blob)
{
    return blob.string() + ".incomplete";
}

/// Those that were put down, or whose program was killed or is still running. Python's client names its own
/// otherwise, and they are left alone.
std::vector<fs::path> partsOf(const fs::path& blob)
{
    std::vector<fs::path> parts;
    std::error_code unreadable;
    for (const fs::path& path : fs::directory_iterator(blob.parent_path(), unreadable)) {
        if (path == restingPlaceOf(blob) || path.string().starts_with(blob.string() + ".gamma-"))
            parts.push_back(path);
    }
    return parts;
}

} // namespace

PartialFile::PartialFile(fs::path blob, std::uint64_t size)
    : m_blob(std::move(blob)), m_path(formatted("{}.gamma-{}.incomplete", m_blob.string(), uniqueWord())),
      m_file(m_path)
{
    makeFoldersFor(m_blob);
    const std::vector<fs::path> parts = partsOf(m_blob);
    fs::path longest;
    std::uint64_t most = 0;
    std::error_code problem;
    for (const fs::path& part : parts) {
        if (const std::uint64_t bytes = fs::file_size(part, problem); bytes > most && bytes <= size)
            std::tie(longest, most) = std::tie(part, bytes);
    }
    const bool copied = most > 0 && fs::copy_file(longest, m_path, problem);
    // A part that nobody has written to for long has no owner any more.
    const auto longAgo = fs::file_time_type::clock::now() - 30min;
    for (const fs::path& part : parts) {
        if (copied && (part == restingPlaceOf(m_blob) || fs::last_write_time(part, problem) < longAgo))
            fs::remove(part, problem);
    }
    check(m_file.open(QIODevice::Append | QIODevice::Unbuffered));
}

PartialFile::~PartialFile()
{
    std::error_code gone;
    if (size() > 0)
        fs::rename(m_path, restingPlaceOf(m_blob), gone);
    else
        fs::remove(m_path, gone);
}

void PartialFile::check(bool done) const
{
    if (!done)
        failToWrite(m_path, m_file.errorString().toStdString());
}

void PartialFile::append(std::string_view bytes)
{
    check(m_file.write(bytes.data(), static_cast<qint64>(bytes.size())) == std::ssize(bytes));
}

void PartialFile::clear()
{
    check(m_file.resize(0));
}

void PartialFile::publish()
{
    if (!os::flushToDisk(m_file.handle()) || std::rename(m_path.c_str(), m_blob.c_str()) != 0)
        failToWrite(m_blob, std::generic_category().message(errno));
    std::error_code gone;
    for (const fs::path& part : partsOf(m_blob))
        fs::remove(part, gone);
}

} // namespace ga
