#include "core/base/file.h"

#include "core/base/error.h"
#include "core/base/read_ahead.h"

#include <cerrno>
#include <cstring>
#include <ctime>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ga {
namespace {

std::int64_t nanosecondsOf(timespec time)
{
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// No program can set the time of the last change. But its clock ticks, so a file that has only just changed
/// could change again unseen.
std::string stampOf(const struct stat& status)
{
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME, &now);
    const std::int64_t tick = status.st_ctim.tv_nsec == 0 ? 2'000'000'000 : 20'000'000;
    if (std::abs(nanosecondsOf(now) - nanosecondsOf(status.st_ctim)) < tick)
        return {};
    return formatted("{} {} {} {};", status.st_ino, status.st_size, nanosecondsOf(status.st_mtim),
                     nanosecondsOf(status.st_ctim));
}

} // namespace

// O_NONBLOCK keeps a named pipe from holding up the open.
File::File(std::filesystem::path path)
    : m_path(std::move(path)), m_descriptor(::open(m_path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))
{
    if (m_descriptor < 0)
        fail("{}: {}. Check the path.", m_path.string(), std::strerror(errno));
    struct stat status{};
    if (::fstat(m_descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(m_descriptor);
        fail("{}: this is not a regular file. Give the path of a file.", m_path.string());
    }
    m_size = status.st_size;
    m_inode = status.st_ino;
    m_modified = nanosecondsOf(status.st_mtim);
    m_stamp = stampOf(status);
}

File::~File()
{
    ::close(m_descriptor);
}

void File::read(std::uint64_t offset, std::uint64_t count, void* out) const
{
    auto* next = static_cast<char*>(out);
    while (count > 0) {
        const ssize_t got = ::pread(m_descriptor, next, count, static_cast<off_t>(offset));
        if (got < 0 && errno == EINTR)
            continue;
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
    struct stat status{};
    if (::stat(m_path.c_str(), &status) != 0)
        fail("{}: the file vanished while it was being read. Put it back and run again.", m_path.string());
    if (status.st_ino != m_inode || static_cast<std::uint64_t>(status.st_size) != m_size ||
        nanosecondsOf(status.st_mtim) != m_modified)
        fail("{}: the file changed while it was being read. Run again once it is complete.", m_path.string());
}

void File::hold(std::uint64_t offset, std::uint64_t count, Urgency urgency, Holds& holds) const
{
    if (urgency == Urgency::Next)
        holds.push_back(readAhead(m_descriptor, offset, count));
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
