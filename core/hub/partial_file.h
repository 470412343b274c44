#pragma once

#include <QFile>

#include <filesystem>

namespace ga {

/// A blob while it is downloaded. Some file systems grant a lock to everyone who asks, so this has a name of
/// its own, BLOB.gamma-….incomplete, that no other program writes to.
class PartialFile {
public:
    /// Starts as a copy of the longest part that an earlier download left, if that has at most `size` bytes.
    /// It is copied and not taken over, since its writer may still be at work.
    PartialFile(std::filesystem::path blob, std::uint64_t size);
    /// What is unfinished is left as BLOB.incomplete, to be resumed.
    ~PartialFile();
    PartialFile(const PartialFile&) = delete;
    PartialFile& operator=(const PartialFile&) = delete;

    const std::filesystem::path& path() const { return m_path; }
    std::uint64_t size() const { return m_file.size(); }
    void append(std::string_view bytes);
    void clear();
    /// Makes it the blob, and removes all other parts of that.
    void publish();

private:
    void check(bool done) const;

    std::filesystem::path m_blob;
    std::filesystem::path m_path;
    QFile m_file;
};

} // namespace ga
