#include "core/library/intake.h"

#include "core/base/error.h"
#include "core/io/files.h"

#include <algorithm>
#include <set>

namespace ga {
namespace {

namespace fs = std::filesystem;

fs::path made(const fs::path& folder)
{
    makeLibrary(folder);
    return folder;
}

/// Many files are called results.csv, so a name is not enough. It must be the same file with all its rows
/// still there, or else have the same γ's.
bool corrects(const LibraryEntry& added, const LibraryEntry& earlier)
{
    const bool samePath = added.origin == earlier.origin;
    const auto rowsOf = [&](const LibraryEntry& entry) {
        std::multiset<std::tuple<std::string, Corpus, double>> rows;
        for (const Measurement& row : entry.measurements)
            rows.emplace(row.model.id, row.corpus, samePath ? 0 : row.gamma);
        return rows;
    };
    return added.kind == earlier.kind && std::ranges::includes(rowsOf(added), rowsOf(earlier));
}

bool readsAs(const fs::path& file, const std::string& digest)
{
    try {
        return readEntry(file).digest == digest;
    } catch (const Error&) {
        return false;
    }
}

/// Gives the contents the label and the annotation of `from`, where they have none.
void takeNames(EntryContents& contents, const LibraryEntry& from)
{
    std::visit(
        [&](auto& one) {
            one.label = one.label.empty() ? from.label : one.label;
            one.annotation = one.annotation.empty() ? from.annotation : one.annotation;
        },
        contents);
}

} // namespace

Intake::Intake(const fs::path& folder) : m_folder(made(folder)), m_lock(folder), m_index(folder)
{
    for (const LibraryEntry& entry : m_index.scan().entries)
        remember(entry);
}

Intake::~Intake()
{
    m_index.save();
}

const LibraryEntry& Intake::remember(const LibraryEntry& entry)
{
    if (!entry.origin.empty())
        m_digestsByOrigin.emplace(fs::path(entry.origin).filename(), entry.digest);
    return m_byDigest[entry.digest] = entry;
}

LibraryEntry Intake::addNames(const LibraryEntry& known, const LibraryEntry& added,
                              std::vector<std::string>& notes)
{
    const auto isNew = [&](std::string LibraryEntry::* text) {
        return !(added.*text).empty() && added.*text != known.*text;
    };
    const auto clashes = [&](std::string LibraryEntry::* text) {
        return isNew(text) && !(known.*text).empty();
    };
    const bool kept = clashes(&LibraryEntry::label) || clashes(&LibraryEntry::annotation);
    notes.push_back(formatted("{}: the library has this already, as \"{}\".{}", added.file.string(),
                              known.title, kept ? " It keeps its own name and notes for it." : ""));
    if (kept || !(isNew(&LibraryEntry::label) || isNew(&LibraryEntry::annotation)))
        return known;
    EntryContents contents = readContents(known.file);
    takeNames(contents, added);
    saveContents(contents, known.file, Audience::AsBefore);
    return remember(m_index.entry(known.file));
}

LibraryEntry Intake::add(const fs::path& file, std::vector<std::string>& notes)
{
    EntryContents contents = readContents(file);
    const LibraryEntry added = entryOf(contents, file);
    if (const auto known = m_byDigest.find(added.digest); known != m_byDigest.end())
        return addNames(known->second, added, notes);
    const auto note = [&](const std::string& text) {
        notes.push_back(formatted("{}: {}", file.string(), text));
    };
    if (const Import* import = std::get_if<Import>(&contents))
        std::ranges::for_each(import->notes, note);

    std::optional<LibraryEntry> replaced;
    for (auto [other, end] = m_digestsByOrigin.equal_range(fs::path(added.origin).filename()); other != end;
         ++other) {
        const auto earlier = m_byDigest.find(other->second);
        if (earlier == m_byDigest.end())
            continue;
        if (!replaced && corrects(added, earlier->second))
            replaced = earlier->second;
        else if (added.origin == earlier->second.origin)
            note("an earlier version of this file, with other rows, stays in the library as well.");
    }
    if (replaced)
        takeNames(contents, *replaced);

    // Named by its digest, it stays one file even where locks do not work.
    const auto [title, extension] = namingOf(contents);
    fs::path path = m_folder / fileNameFor(title, added.digest.substr(0, 12), extension);
    if (fs::exists(path) && !readsAs(path, added.digest))
        path = freshPath(m_folder, title, extension);
    saveContents(contents, path, Audience::Owner);
    if (replaced) {
        note(formatted("this corrects an earlier import, which was moved to {}.",
                       setAside(replaced->file).keptAt.string()));
        m_byDigest.erase(replaced->digest);
    }
    return remember(m_index.entry(path));
}

} // namespace ga
