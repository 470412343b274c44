#include "core/library/library.h"

#include "core/atlas/published.h"
#include "core/io/files.h"
#include "core/library/intake.h"
#include "core/outputs/guard.h"
#include "core/outputs/room.h"
#include "core/profile/profile_file.h"

#include <QStandardPaths>

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

template <typename Change>
void edit(const fs::path& file, const Change& change)
{
    const FolderLock lock(file.parent_path());
    EntryContents contents = loadContents(file);
    std::visit(change, contents);
    saveContents(contents, file, Audience::AsBefore);
}

fs::path standardLibrary()
{
    return (QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/gamma-atlas/library")
        .toStdString();
}

/// Earlier versions left it open to all. A folder that the user chose may be shared on purpose.
void closeStandardLibrary(const fs::path& folder)
{
    if (std::error_code ignored; folder == standardLibrary())
        fs::permissions(folder, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                        ignored);
}

/// Labels, each with the identity of its model, that are told apart in place.
class Labels {
public:
    void add(std::string& label, const ModelIdentity& identity)
    {
        m_places.push_back(&label);
        m_labels.push_back(label);
        m_identities.push_back(&identity);
    }

    void tellApart()
    {
        ga::tellApart(m_labels, m_identities);
        for (std::size_t index = 0; index < m_places.size(); ++index)
            *m_places[index] = std::move(m_labels[index]);
    }

private:
    std::vector<std::string*> m_places;
    std::vector<std::string> m_labels;
    std::vector<const ModelIdentity*> m_identities;
};

} // namespace

fs::path freshPath(const fs::path& folder, std::string_view title, std::string_view extension)
{
    makePrivateFolder(folder);
    return folder / fileNameFor(title, uniqueWord(), extension);
}

fs::path libraryFolder()
{
    const QString chosen = qEnvironmentVariable("GAMMA_ATLAS_LIBRARY");
    return chosen.isEmpty() ? standardLibrary() : fs::absolute(chosen.toStdString());
}

std::vector<Measurement> atlasWith(const LibraryContents& library)
{
    std::vector<Measurement> atlas = publishedMeasurements();
    atlas.reserve(atlas.size() + library.entries.size());
    for (const LibraryEntry& entry : library.entries)
        atlas.insert(atlas.end(), entry.measurements.begin(), entry.measurements.end());
    return atlas;
}

LibraryEntry readEntry(const fs::path& file)
{
    return entryOf(loadContents(file), file);
}

std::optional<Import> importIn(const fs::path& file)
{
    return isProfileFile(file) ? std::nullopt : std::optional(std::get<Import>(readContents(file)));
}

LibraryContents readLibrary(const fs::path& folder)
{
    closeStandardLibrary(folder);
    LibraryIndex index(folder);
    LibraryContents found = index.scan();
    // Any other folder is only being looked at, and is left as it is.
    if (std::error_code missing; fs::equivalent(folder, libraryFolder(), missing))
        index.save();

    // Entries are large, so their places are sorted and each is moved once.
    std::vector<LibraryEntry*> order;
    order.reserve(found.entries.size());
    for (LibraryEntry& entry : found.entries)
        order.push_back(&entry);
    std::ranges::sort(order, [](const LibraryEntry* one, const LibraryEntry* other) {
        return std::tie(other->created, one->file.native()) < std::tie(one->created, other->file.native());
    });
    LibraryContents library{{}, std::move(found.problems)};
    library.entries.reserve(order.size());
    for (LibraryEntry* entry : order)
        library.entries.push_back(std::move(*entry));
    std::ranges::sort(library.problems);
    tellApart(library.entries);
    return library;
}

void tellApart(std::vector<LibraryEntry>& entries)
{
    Labels titles;
    Labels names;
    for (LibraryEntry& entry : entries) {
        titles.add(entry.title, entry.identity);
        for (Measurement& measurement : entry.measurements)
            names.add(measurement.name, measurement.model.identity);
    }
    titles.tellApart();
    names.tellApart();
}

void makeLibrary(const fs::path& folder)
{
    makePrivateFolder(folder);
    closeStandardLibrary(folder);
}

void checkLibrary(std::uint64_t bytes, const fs::path& folder)
{
    makeLibrary(folder);
    checkRoom(folder, bytes);
}

fs::path addToLibrary(const Profile& profile, const fs::path& folder)
{
    makeLibrary(folder);
    fs::path file = freshPath(folder, shortName(profile.identity.name), profileExtension);
    saveProfile(profile, file, Audience::Owner);
    return file;
}

void checkAddable(const fs::path& file)
{
    readContents(file);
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
    const FolderLock lock(file.parent_path());
    Profile profile = loadProfile(file);
    profile.fitRange = range;
    saveProfile(profile, file, Audience::AsBefore);
}

void replaceResults(const fs::path& file, Profile profile)
{
    const FolderLock lock(file.parent_path());
    if (std::error_code missing; !fs::exists(file, missing))
        return saveProfile(profile, file, Audience::Owner);
    const Profile old = loadProfile(file);
    const bool wasOwners =
        (isPrivate(old.input) && !old.input.ids.empty()) || old.identity.source.starts_with('/');
    if (!wasOwners)
        profile = shareable(std::move(profile));
    profile.label = old.label;
    profile.annotation = old.annotation;
    profile.fitRange = old.fitRange ? old.fitRange : profile.fitRange;
    saveProfile(profile, file, Audience::AsBefore);
}

void copyEntry(const fs::path& file, const fs::path& copy)
{
    checkOutputs({{copy}, {file}});
    saveContents(loadContents(file), copy, Audience::Anyone);
}

Removal removeEntry(const fs::path& file)
{
    const FolderLock lock(file.parent_path());
    return setAside(file);
}

void undoRemoval(const Removal& removal)
{
    const FolderLock lock(removal.file.parent_path());
    moveEntry(removal.keptAt, removal.file);
}

} // namespace ga
