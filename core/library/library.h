#pragma once

#include "core/atlas/measurement.h"

/// The library is a plain folder of profiles and imports. Every change is one atomic step, so a kill, a full
/// disk or a second program leaves each file whole. An index spares opening the files that have not changed;
/// it holds nothing that they do not. Read the folder again after a change.
namespace ga {

struct Import;

/// GAMMA_ATLAS_LIBRARY, or else a folder in the user's data directory. It is made when first added to.
std::filesystem::path libraryFolder();

enum class EntryKind {
    Profile,       ///< open it with loadProfile()
    ImportedTable, ///< open these two with loadImport()
    ImportedField,
};

struct LibraryEntry {
    std::filesystem::path file;
    EntryKind kind = EntryKind::Profile;
    std::string title; ///< lengthened where another model in the list has the same
    std::string model; ///< empty for a table of several
    std::string input; ///< such as "text, 4 × 2065 tokens" or "imported from runs.csv"
    std::string annotation;
    std::string created;                   ///< ISO 8601, UTC
    std::vector<Measurement> measurements; ///< its points in the atlas; none for an encoder's profile
    std::string label;                     ///< the user's own name for it, if any
    ModelIdentity identity;                ///< of a profile's model, without the config
    std::string digest;                    ///< of the results, whatever they have since been named
    std::string origin;                    ///< the path of an imported file, or its name alone
    double gamma = noValue;                ///< a profile's, on its own fit range
    double r2 = noValue;                   ///< of that fit; missing if it gets no grade
};

struct LibraryContents {
    std::vector<LibraryEntry> entries; ///< newest first
    std::vector<std::string> problems; ///< one message for each file that did not load and was left alone
};

LibraryEntry readEntry(const std::filesystem::path& file);
/// Reads a kept import, or anything that readImport() takes. Absent if the file is a profile.
std::optional<Import> importIn(const std::filesystem::path& file);
/// Reads any folder of profiles, such as a batch's. One that does not exist is empty.
LibraryContents readLibrary(const std::filesystem::path& folder = libraryFolder());

/// Lengthens the titles and the measurements' names that different models share. readLibrary() does so for
/// its own; a list that is put together from several needs it again.
void tellApart(std::vector<LibraryEntry>& entries);

/// The published measurements, then the library's.
std::vector<Measurement> atlasWith(const LibraryContents& library);

/// For its owner alone.
void makeLibrary(const std::filesystem::path& folder);
/// Makes the folder, and fails unless a file of `bytes` can be written to it.
void checkLibrary(std::uint64_t bytes, const std::filesystem::path& folder = libraryFolder());

/// These never replace a file, and return the new one's path.
std::filesystem::path addToLibrary(const Profile& profile,
                                   const std::filesystem::path& folder = libraryFolder());
/// Fails if Intake::add() could not read this file.
void checkAddable(const std::filesystem::path& file);

/// The file keeps its path. An empty label restores the model's name.
void renameEntry(const std::filesystem::path& file, const std::string& label);
void annotateEntry(const std::filesystem::path& file, const std::string& annotation);
/// Saves the range on which a profile's pairs curves are fitted from now on.
void keepFitRange(const std::filesystem::path& file, Range range);

/// Puts a longer run in a profile's place, in any folder. What the user has since given the file stays, and
/// it gains nothing private that it lacked.
void replaceResults(const std::filesystem::path& file, Profile profile);

/// Writes a copy that may be passed on.
void copyEntry(const std::filesystem::path& file, const std::filesystem::path& copy);

struct Removal {
    std::filesystem::path file;
    std::filesystem::path keptAt;
};

/// Moves the file to the subfolder "removed", where it stays until the user deletes it.
Removal removeEntry(const std::filesystem::path& file);
void undoRemoval(const Removal& removal);

/// A path in `folder`, which it makes, that no other program will choose.
std::filesystem::path freshPath(const std::filesystem::path& folder, std::string_view title,
                                std::string_view extension);

} // namespace ga
