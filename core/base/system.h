#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

/// Every call to the operating system that neither the standard library nor Qt makes for us. A port starts
/// here. One that fails leaves its cause in errno.
namespace ga::os {

/// An open file, which is closed with this object.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : m_number(number) {}
    Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor();

    int number() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number;
};

struct FileStatus {
    bool regular = false;
    std::int64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t modified = 0; ///< in nanoseconds since 1970, as is the next
    std::int64_t changed = 0;  ///< no program can set this one
};

std::optional<FileStatus> statusOf(const std::filesystem::path& path);
std::optional<FileStatus> statusOf(const Descriptor& file);

/// A named pipe does not hold it up.
Descriptor openToRead(const std::filesystem::path& path);
/// A private file without a name, for reading and writing.
Descriptor namelessFile(const std::filesystem::path& folder);
/// The same in memory. Null if there is none.
std::FILE* memoryFile();

/// The bytes read, or −1.
std::int64_t readAt(const Descriptor& file, std::uint64_t offset, std::uint64_t count, void* out);
bool writeAt(const Descriptor& file, std::uint64_t offset, std::string_view bytes);
/// Gives a stretch's room back to the disk.
void discard(const Descriptor& file, std::uint64_t offset, std::uint64_t count);
/// Starts to bring a stretch into the page cache.
void prefetch(int file, std::uint64_t offset, std::uint64_t count);
bool flushToDisk(int file);

/// Waits for the lock, which lasts as long as the result. A file system may have no locks.
Descriptor lockFolder(const std::filesystem::path& folder);
/// Takes the lock, unless another program has it.
bool isLockedElsewhere(int file);
bool canWrite(const std::filesystem::path& folder);
/// Makes a new file of that size, and removes it.
std::error_code tryToFill(const std::filesystem::path& path, std::uint64_t bytes);

bool errorsGoToTerminal();

/// The library stays loaded. Null if it or the function is missing, and libraryError() then says why.
void* librarySymbol(const std::filesystem::path& library, const char* function);
std::string libraryError();
/// The binary that holds this code.
std::filesystem::path ownBinary();

std::uint64_t physicalMemory();
/// How much more this process can take without swapping, within its control group's limit if it has one.
/// Where the system does not say, it is half of the physical memory. `root` is where proc/ and sys/ are.
std::uint64_t availableMemory(const std::filesystem::path& root = "/");
void preferHugePages(void* memory, std::size_t size);

} // namespace ga::os
