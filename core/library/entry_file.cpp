#include "core/library/entry_file.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/io/hash.h"
#include "core/profile/analysis.h"
#include "core/profile/curves.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_metadata.h"
#include "core/profile/wording.h"

namespace ga {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

std::string digestOf(const Profile& profile)
{
    json::object facts = metadataOf(profile);
    // Without what the user adds, and what a copy for others loses.
    for (const char* key : {"label", "annotation", "fit_range", "notes", "sink_tokens"})
        facts.erase(key);
    for (const char* key : {"source", "base", "tokenizer", "config"})
        facts["model"].as_object().erase(key);
    Hash hash;
    hash.add(storedJsonText(facts));
    for (const LayerCurves& layer : profile.layers) {
        for (const std::vector<float>* values : {&layer.pairs, &layer.anchored})
            hash.add({reinterpret_cast<const char*>(values->data()), values->size() * sizeof(float)});
    }
    return hash.hex();
}

LibraryEntry describe(const Profile& profile, const fs::path& file)
{
    LibraryEntry entry{.file = file,
                       .title = profile.title(),
                       .model = profile.identity.name,
                       .input = describeInput(profile.input) +
                                (profile.firstSinkOnly() ? formatted(", {}", firstSinkLabel) : ""),
                       .annotation = profile.annotation,
                       .created = profile.run.created,
                       .label = profile.label,
                       .identity = withoutConfig(profile.identity),
                       .digest = digestOf(profile)};
    const Decay pairs = modelPairsFit(profile, fitRangeOf(profile), profile.input.sequences);
    entry.gamma = pairs.fit.gamma;
    entry.r2 = pairs.graded ? pairs.fit.r2 : noValue;
    if (std::optional<Measurement> measurement = measurementOf(profile, file))
        entry.measurements.push_back(std::move(*measurement));
    return entry;
}

LibraryEntry describe(const Import& import, const fs::path& file)
{
    return {.file = file,
            .kind = import.field ? EntryKind::ImportedField : EntryKind::ImportedTable,
            .title = import.title(),
            .model = import.measurements.size() == 1 ? import.measurements[0].model.id : "",
            .input = "imported from " + import.origin,
            .annotation = import.annotation,
            .created = import.created,
            .measurements = import.measurements,
            .label = import.label,
            .digest = digestOf(import),
            .origin = import.originPath.empty() ? import.origin : import.originPath};
}

} // namespace

// `--out` takes any name, so a profile is also known by its start: a header's length and a brace.
bool isProfileFile(const fs::path& path)
{
    if (isLightPath(path))
        return true;
    const File file(path);
    char start[9] = {};
    if (file.size() >= sizeof start)
        file.read(0, sizeof start, start);
    return path.extension() == profileExtension || std::string_view(start + 4, 5) == "\0\0\0\0{"sv;
}

EntryContents loadContents(const fs::path& file)
{
    return file.extension() == importExtension ? EntryContents(loadImport(file)) : loadProfile(file);
}

EntryContents readContents(const fs::path& file)
{
    return isProfileFile(file) || file.extension() == importExtension ? loadContents(file) : readImport(file);
}

void saveContents(const EntryContents& contents, const fs::path& file, Audience audience)
{
    if (const Profile* profile = std::get_if<Profile>(&contents))
        saveProfile(*profile, file, audience);
    else
        saveImport(std::get<Import>(contents), file, audience);
}

LibraryEntry entryOf(const EntryContents& contents, const fs::path& file)
{
    return std::visit([&](const auto& one) { return describe(one, file); }, contents);
}

std::pair<std::string, std::string_view> namingOf(const EntryContents& contents)
{
    if (const Profile* profile = std::get_if<Profile>(&contents))
        return {shortName(profile->identity.name), profileExtension};
    return {fs::path(std::get<Import>(contents).origin).stem(), importExtension};
}

void moveEntry(const fs::path& from, const fs::path& to)
{
    std::error_code problem;
    if (fs::exists(to, problem))
        fail("{}: another file now has this name. Move it away first.", to.string());
    if (fs::rename(from, to, problem); problem)
        fail("{}: cannot be moved ({}). Check that it is still there.", from.string(), problem.message());
}

Removal setAside(const fs::path& file)
{
    Removal removal{
        file, freshPath(file.parent_path() / "removed", file.stem().string(), file.extension().string())};
    moveEntry(removal.file, removal.keptAt);
    return removal;
}

} // namespace ga
