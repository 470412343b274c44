#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/audience.h"

namespace ga {

/// Replaces `path` in one step: after a kill or on a full disk, the old file is still whole.
void writeAtomically(const std::filesystem::path& path, std::string_view bytes,
                     Audience audience = Audience::Anyone);
/// The same for a file too large to hold: `produce` hands its pieces to `append`.
using Append = std::function<void(std::string_view)>;
void writeAtomically(const std::filesystem::path& path, const std::function<void(const Append&)>& produce);

/// With the folders that lead to it.
void makeFolder(const std::filesystem::path& folder);
/// The same, but if it is new, only its owner may look inside.
void makePrivateFolder(const std::filesystem::path& folder);

/// An output of several files in one folder, which appear together or not at all.
class StagedFiles {
public:
    /// Makes the folder, and removes it again if nothing comes of it.
    explicit StagedFiles(std::filesystem::path folder);
    ~StagedFiles();
    StagedFiles(const StagedFiles&) = delete;
    StagedFiles& operator=(const StagedFiles&) = delete;

    /// Where to write the file that is to have this name.
    std::filesystem::path stage(const std::string& name);
    /// Moves them all into place, and returns their paths.
    std::vector<std::filesystem::path> commit();

private:
    std::filesystem::path m_folder;
    std::filesystem::path m_staging;
    bool m_isNew;
    std::vector<std::string> m_names;
};

/// Twelve random hexadecimal digits, for a file name that no other program will choose.
std::string uniqueWord();
/// "TITLE-WORD.EXTENSION", with no more of the title than any file system takes.
std::string fileNameFor(std::string_view title, std::string_view word, std::string_view extension);
/// The present time in ISO 8601, UTC.
std::string timestamp();

/// All that a TextReader gives.
std::string readText(const std::filesystem::path& path, std::uint64_t limit);

/// A file of data/, which is compiled into the library.
std::string builtInData(std::string_view name);

} // namespace ga
