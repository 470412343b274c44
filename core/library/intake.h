#pragma once

#include "core/library/entry_file.h"
#include "core/library/index.h"

namespace ga {

/// Adds files to a library, each once. It looks at what is there a single time, and holds the folder's lock
/// for as long as it lives.
class Intake {
public:
    explicit Intake(const std::filesystem::path& folder);
    ~Intake();
    Intake(const Intake&) = delete;
    Intake& operator=(const Intake&) = delete;

    /// Adds a profile file, or anything that readImport() takes, unless the library holds it already.
    /// Whatever the user should know, such as what an import assumed, is appended to `notes`. A corrected
    /// version of an earlier import takes its place, with its name and notes, and the earlier one is moved to
    /// "removed".
    LibraryEntry add(const std::filesystem::path& file, std::vector<std::string>& notes);

private:
    LibraryEntry addNames(const LibraryEntry& known, const LibraryEntry& added,
                          std::vector<std::string>& notes);
    const LibraryEntry& remember(const LibraryEntry& entry);

    std::filesystem::path m_folder;
    FolderLock m_lock;
    LibraryIndex m_index;
    std::unordered_map<std::string, LibraryEntry> m_byDigest;
    std::unordered_multimap<std::string, std::string> m_digestsByOrigin; ///< by the imported file's name
};

} // namespace ga
