#include "core/library/library.h"

#include "core/atlas/published.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/library/imports/import.h"
#include "core/profile/profile_file.h"
#include "core/profile/wording.h"

#include <QStandardPaths>
#include <QUuid>

#include <algorithm>
#include <variant>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace ga {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

using Contents = std::variant<Profile, Import>;

/// Makes programs take turns at changing a folder's files, so that neither undoes the other's edit. It needs
/// no disk space and ends with its process. A file system without locks still gets whole files.
class FolderLock {
public:
    explicit FolderLock(const fs::path& file)
        : m_descriptor(::open(fs::absolute(file).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))
    {
        ::flock(m_descriptor, LOCK_EX);
    }
    ~FolderLock() { ::close(m_descriptor); }
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int m_descriptor;
};

bool isImport(const fs::path& file)
{
    return file.extension() == importExtension;
}

void move(const fs::path& from, const fs::path& to)
{
    std::error_code problem;
    if (fs::exists(to, problem))
        fail("{}: another file now has this name. Move it away first.", to.string());
    if (fs::rename(from, to, problem); problem)
        fail("{}: cannot be moved ({}). Check that it is still there.", from.string(), problem.message());
}

LibraryEntry entryOf(const Profile& profile, const fs::path& file)
{
    LibraryEntry entry{.file = file,
                       .title = profile.title(),
                       .model = profile.identity.name,
                       .input = describeInput(profile.input),
                       .annotation = profile.annotation,
                       .created = profile.run.created};
    if (std::optional<Measurement> measurement = measurementOf(profile, file))
        entry.measurements.push_back(std::move(*measurement));
    return entry;
}

LibraryEntry entryOf(const Import& import, const fs::path& file)
{
    return {.file = file,
            .kind = import.field ? EntryKind::ImportedField : EntryKind::ImportedTable,
            .title = import.title(),
            .model = import.measurements.size() == 1 ? import.measurements[0].model.id : "",
            .input = "imported from " + import.origin,
            .annotation = import.annotation,
            .created = import.created,
            .measurements = import.measurements};
}

/// Whatever they have since been named. An import's time is only that of importing it.
bool sameResults(const LibraryEntry& one, const LibraryEntry& other)
{
    const auto same = [](const Measurement& first, const Measurement& second) {
        return sameModel(first, second) && first.corpus == second.corpus && first.gamma == second.gamma &&
               first.grade() == second.grade() && first.range == second.range;
    };
    return one.kind == other.kind && one.model == other.model && one.input == other.input &&
           (one.kind != EntryKind::Profile || one.created == other.created) &&
           std::ranges::equal(one.measurements, other.measurements, same);
}

/// `--out` takes any name, so a profile is also known by its start: a header's length and a brace.
bool isProfileFile(const fs::path& path)
{
    const File file(path);
    char start[9] = {};
    if (file.size() >= sizeof start)
        file.read(0, sizeof start, start);
    return path.extension() == profileExtension || std::string_view(start + 4, 5) == "\0\0\0\0{"sv;
}

Contents readAny(const fs::path& file)
{
    if (isProfileFile(file))
        return loadProfile(file);
    return isImport(file) ? loadImport(file) : readImport(file);
}

template <typename Change>
void edit(const fs::path& file, const Change& change)
{
    const FolderLock lock(file);
    if (isImport(file)) {
        Import import = loadImport(file);
        change(import);
        saveImport(import, file);
    } else {
        Profile profile = loadProfile(file);
        change(profile);
        saveProfile(profile, file);
    }
}

} // namespace

fs::path freshPath(const fs::path& folder, std::string_view title, std::string_view extension)
{
    std::error_code problem;
    if (fs::create_directories(folder, problem); problem)
        fail("{}: the folder cannot be made ({}). Check the path and the free space.", folder.string(),
             problem.message());
    std::string stem(title.substr(0, 60));
    const auto unsafe = [](unsigned char byte) { return byte > 'z' || std::isalnum(byte) == 0; };
    std::ranges::replace_if(stem, unsafe, '-');
    stem.erase(0, stem.find_first_not_of('-'));
    const std::string unique = QUuid::createUuid().toString(QUuid::Id128).right(12).toStdString();
    return folder / formatted("{}{}{}{}", stem, stem.empty() ? "" : "-", unique, extension);
}

fs::path libraryFolder()
{
    const QString chosen = qEnvironmentVariable("GAMMA_ATLAS_LIBRARY");
    const QString standard =
        QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/gamma-atlas/library";
    return fs::absolute((chosen.isEmpty() ? standard : chosen).toStdString());
}

LibraryEntry readEntry(const fs::path& file)
{
    return isImport(file) ? entryOf(loadImport(file), file) : entryOf(loadProfileOutline(file), file);
}

std::optional<Import> importIn(const fs::path& file)
{
    return isProfileFile(file) ? std::nullopt : std::optional(std::get<Import>(readAny(file)));
}

LibraryContents readLibrary(const fs::path& folder)
{
    LibraryContents library;
    std::error_code problem;
    for (fs::directory_iterator item(folder, problem), end; item != end; item.increment(problem)) {
        const fs::path& file = item->path();
        if (file.extension() != profileExtension && !isImport(file))
            continue;
        try {
            library.entries.push_back(readEntry(file));
        } catch (const Error& error) {
            // Another program may have removed it since the listing.
            if (std::error_code unknown; fs::exists(fs::symlink_status(file, unknown)))
                library.problems.emplace_back(error.what());
        }
    }
    if (problem && problem != std::errc::no_such_file_or_directory)
        library.problems.push_back(formatted("{}: the folder cannot be read ({}). Check the path.",
                                             folder.string(), problem.message()));
    std::ranges::sort(library.problems);
    std::ranges::sort(library.entries, [](const LibraryEntry& one, const LibraryEntry& other) {
        return std::tie(other.created, one.file) < std::tie(one.created, other.file);
    });
    return library;
}

std::vector<Measurement> atlasWith(const LibraryContents& library)
{
    std::vector<Measurement> atlas = publishedMeasurements();
    for (const LibraryEntry& entry : library.entries)
        atlas.insert(atlas.end(), entry.measurements.begin(), entry.measurements.end());
    return atlas;
}

fs::path addToLibrary(const Profile& profile, const fs::path& folder)
{
    fs::path file = freshPath(folder, shortName(profile.identity.name), profileExtension);
    saveProfile(profile, file);
    return file;
}

fs::path addToLibrary(const Import& import, const fs::path& folder)
{
    fs::path file = freshPath(folder, fs::path(import.origin).stem().string(), importExtension);
    saveImport(import, file);
    return file;
}

void checkAddable(const fs::path& file)
{
    readAny(file);
}

fs::path addFileToLibrary(const fs::path& file, std::vector<std::string>& notes, const fs::path& folder)
{
    const Contents contents = readAny(file);
    const LibraryEntry added = std::visit([&](const auto& one) { return entryOf(one, file); }, contents);
    for (const LibraryEntry& entry : readLibrary(folder).entries) {
        if (sameResults(entry, added)) {
            notes.push_back(
                formatted("{}: the library has this already, as \"{}\".", file.string(), entry.title));
            return entry.file;
        }
    }
    if (const Import* import = std::get_if<Import>(&contents)) {
        for (const std::string& note : import->notes)
            notes.push_back(formatted("{}: {}", file.string(), note));
    }
    return std::visit([&](const auto& one) { return addToLibrary(one, folder); }, contents);
}

void renameEntry(const fs::path& file, const std::string& label)
{
    edit(file, [&](auto& contents) { contents.label = label; });
}

void annotateEntry(const fs::path& file, const std::string& annotation)
{
    edit(file, [&](auto& contents) { contents.annotation = annotation; });
}

void keepFitRange(const fs::path& file, Range range)
{
    const FolderLock lock(file);
    Profile profile = loadProfile(file);
    profile.fitRange = range;
    saveProfile(profile, file);
}

Removal removeEntry(const fs::path& file)
{
    const FolderLock lock(file);
    Removal removal{
        file, freshPath(file.parent_path() / "removed", file.stem().string(), file.extension().string())};
    move(removal.file, removal.keptAt);
    return removal;
}

void undoRemoval(const Removal& removal)
{
    const FolderLock lock(removal.file);
    move(removal.keptAt, removal.file);
}

} // namespace ga
