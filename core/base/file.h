#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace ga {

/// An open regular file. It is read, never mapped, so one that is cut short meanwhile gives an Error.
class File {
public:
    explicit File(std::filesystem::path path);
    ~File();
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    const std::filesystem::path& path() const { return m_path; }
    std::uint64_t size() const { return m_size; }
    /// Reads exactly `count` bytes. Safe on several threads at once.
    void read(std::uint64_t offset, std::uint64_t count, void* out) const;
    /// Fails if the file was written to, replaced or removed since it was opened.
    void checkUnchanged() const;

private:
    std::filesystem::path m_path;
    int m_descriptor = -1;
    std::uint64_t m_size = 0;
    std::uint64_t m_inode = 0;
    std::int64_t m_modified = 0;
};

/// A whole file's bytes. One larger than `limit` is refused unread.
std::string readFile(const std::filesystem::path& path, std::uint64_t limit);

} // namespace ga
