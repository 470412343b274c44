#pragma once

#include "core/base/byte_source.h"
#include "core/base/system.h"

#include <cstdint>
#include <filesystem>
#include <string>

namespace ga {

/// An open regular file. It is read, never mapped, so one that is cut short meanwhile gives an Error.
class File : public ByteSource {
public:
    explicit File(std::filesystem::path path);

    std::string name() const override { return m_path.string(); }
    std::uint64_t size() const override { return m_status.size; }
    void read(std::uint64_t offset, std::uint64_t count, void* out) const override;
    /// Fails if the file was written to, replaced or removed since it was opened.
    void checkUnchanged() const override;
    std::string stamp() const override { return m_stamp; }
    void hold(std::uint64_t offset, std::uint64_t count, Urgency urgency, Holds& holds) const override;

private:
    std::filesystem::path m_path;
    os::Descriptor m_descriptor;
    os::FileStatus m_status;
    std::string m_stamp;
};

/// The first bytes of a file, or all of a shorter one.
std::string firstBytes(const ByteSource& file, std::uint64_t count);
/// Fails, stating the limit, if the file is larger.
void checkSize(const File& file, std::uint64_t limit);
/// A whole file's bytes. One larger than `limit` is refused unread.
std::string readFile(const std::filesystem::path& path, std::uint64_t limit);

} // namespace ga
