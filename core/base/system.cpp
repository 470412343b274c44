#include "core/base/system.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ga::os {
namespace {

FileStatus converted(const struct stat& status)
{
    const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
    return {S_ISREG(status.st_mode), static_cast<std::int64_t>(status.st_ino), status.st_size,
            nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

/// The word after `key` in a file of words; empty if there is none.
std::string valueOf(const std::filesystem::path& path, std::string_view key)
{
    std::ifstream file(path);
    std::string word;
    while (!key.empty() && file >> word && word != key) {
    }
    return file >> word ? word : std::string();
}

std::uint64_t numberOr(const std::string& word, std::uint64_t fallback)
{
    const std::uint64_t number = std::strtoull(word.c_str(), nullptr, 10);
    return number > 0 ? number : fallback;
}

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// Where one version of control groups keeps a group's limit, and its use apart from the page cache.
struct GroupFiles {
    const char* mount;
    const char* limit;
    const char* used;
};

constexpr GroupFiles version1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"};
constexpr GroupFiles version2{"sys/fs/cgroup", "memory.max", "anon"};

/// The least room in a group and those above it. In a container only the top one may be there.
std::uint64_t roomIn(const std::filesystem::path& root, const GroupFiles& files, std::filesystem::path group)
{
    for (std::uint64_t room = unlimited;; group = group.parent_path()) {
        const std::filesystem::path folder = root / files.mount / group.relative_path();
        const std::uint64_t limit = numberOr(valueOf(folder / files.limit, {}), unlimited);
        const std::uint64_t used = numberOr(valueOf(folder / "memory.stat", files.used), 0);
        room = std::min(room, limit - std::min(used, limit));
        if (!group.has_relative_path())
            return room;
    }
}

} // namespace

Descriptor::~Descriptor()
{
    if (m_number >= 0)
        ::close(m_number);
}

std::optional<FileStatus> statusOf(const std::filesystem::path& path)
{
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? std::optional(converted(status)) : std::nullopt;
}

std::optional<FileStatus> statusOf(const Descriptor& file)
{
    struct stat status{};
    return ::fstat(file.number(), &status) == 0 ? std::optional(converted(status)) : std::nullopt;
}

Descriptor openToRead(const std::filesystem::path& path)
{
    return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

Descriptor namelessFile(const std::filesystem::path& folder)
{
    return Descriptor(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
}

std::FILE* memoryFile()
{
    return ::fdopen(::memfd_create("gamma-atlas", MFD_CLOEXEC), "w+");
}

std::int64_t readAt(const Descriptor& file, std::uint64_t offset, std::uint64_t count, void* out)
{
    return TEMP_FAILURE_RETRY(::pread(file.number(), out, count, static_cast<off_t>(offset)));
}

bool writeAt(const Descriptor& file, std::uint64_t offset, std::string_view bytes)
{
    return ::pwrite(file.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) ==
           std::ssize(bytes);
}

void discard(const Descriptor& file, std::uint64_t offset, std::uint64_t count)
{
    ::fallocate(file.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                static_cast<off_t>(count));
}

void prefetch(int file, std::uint64_t offset, std::uint64_t count)
{
    ::posix_fadvise(file, static_cast<off_t>(offset), static_cast<off_t>(count), POSIX_FADV_WILLNEED);
}

bool flushToDisk(int file)
{
    return ::fsync(file) == 0;
}

Descriptor lockFolder(const std::filesystem::path& folder)
{
    Descriptor lock(::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    ::flock(lock.number(), LOCK_EX);
    return lock;
}

bool isLockedElsewhere(int file)
{
    return ::flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool canWrite(const std::filesystem::path& folder)
{
    return ::access(folder.c_str(), W_OK) == 0;
}

std::error_code tryToFill(const std::filesystem::path& path, std::uint64_t bytes)
{
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file)
        return {errno, std::generic_category()};
    ::unlink(path.c_str());
    return {::posix_fallocate(file.number(), 0, std::max<off_t>(static_cast<off_t>(bytes), 1)),
            std::generic_category()};
}

bool errorsGoToTerminal()
{
    return ::isatty(STDERR_FILENO) != 0;
}

void* librarySymbol(const std::filesystem::path& library, const char* function)
{
    void* handle = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    return handle ? ::dlsym(handle, function) : nullptr;
}

std::string libraryError()
{
    const char* cause = ::dlerror();
    return cause ? cause : "";
}

std::filesystem::path ownBinary()
{
    Dl_info own{};
    ::dladdr(reinterpret_cast<void*>(&ownBinary), &own);
    return own.dli_fname;
}

std::uint64_t physicalMemory()
{
    return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
}

std::uint64_t availableMemory(const std::filesystem::path& root)
{
    std::uint64_t bytes = numberOr(valueOf(root / "proc/meminfo", "MemAvailable:"), physicalMemory() >> 11)
                          << 10;

    // Containers and cluster jobs are limited by a control group. Each line is "number:controllers:group".
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                                 std::getline(groups, controllers, ':') &&
                                                 std::getline(groups, group);) {
        if (controllers.empty())
            bytes = std::min(bytes, roomIn(root, version2, group));
        else if ((',' + controllers + ',').find(",memory,") != std::string::npos)
            bytes = std::min(bytes, roomIn(root, version1, group));
    }
    return bytes;
}

void preferHugePages(void* memory, std::size_t size)
{
    ::madvise(memory, size, MADV_HUGEPAGE);
}

} // namespace ga::os
