#pragma once

#include "core/library/library.h"

#include <array>
#include <unordered_map>

namespace ga {

/// The entries of a folder's files, kept in the file ".index" beside them. An entry is used only while its
/// file has the same inode, size and times, so the index can be stale, damaged or missing and only costs
/// time.
class LibraryIndex {
public:
    /// One that is kept in memory alone, for files from anywhere.
    LibraryIndex() = default;
    /// An index that is unreadable, or from another version of the program, counts as empty.
    explicit LibraryIndex(std::filesystem::path folder);

    /// Reads the file if it is new or has changed.
    const LibraryEntry& entry(const std::filesystem::path& file);
    /// Every profile and import of the folder, in no order. Files that are gone are forgotten.
    LibraryContents scan();
    /// Only if something has changed. A folder that cannot be written to does without.
    void save() const;

private:
    struct Record {
        std::array<std::int64_t, 4> stamp{};
        LibraryEntry entry;
    };

    std::filesystem::path m_folder;
    std::unordered_map<std::string, Record> m_records; ///< by path
    bool m_changed = false;
};

} // namespace ga
