#include "core/library/measured.h"

#include "core/atlas/published.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/corpus/built_in.h"
#include "core/corpus/sequences.h"
#include "core/io/built_in.h"
#include "core/io/files.h"
#include "core/library/entry_file.h"
#include "core/profile/light_file.h"
#include "core/profile/open_protocol.h"

#include <QString>

#include <algorithm>

namespace ga {
namespace {

std::vector<LibraryEntry> readEntries()
{
    std::vector<LibraryEntry> entries;
    for (const std::filesystem::path name : builtInNames("measured")) {
        if (name.extension() != lightExtension)
            continue;
        const std::filesystem::path file = formatted("{}{}", measuredScheme, name.stem().string());
        LibraryEntry& entry = entries.emplace_back(entryOf(loadLightProfile(file, true), file));
        for (Measurement& measurement : entry.measurements)
            measurement.source = Source::Measured;
    }
    std::ranges::sort(entries, {}, [](const LibraryEntry& entry) {
        return std::pair(QString::fromStdString(shortName(entry.model)).toLower(),
                         !entry.file.native().ends_with(nameOf(InputKind::Text)));
    });
    return entries;
}

} // namespace

AttentionMap exampleMap()
{
    const json::value stored = parseJson(builtInData("tour.json"), "tour.json");
    const JsonView root(stored, "tour.json");
    AttentionMap map{.modelName = root["model"].text(),
                     .layer = root["layer"].integer(0),
                     .head = root["head"].integer(0),
                     .query = root["query"].integer(0)};
    for (const JsonView& token : root["tokens"].items())
        map.tokens.push_back(token.text());
    for (std::size_t rows = 0; const JsonView& row : root["weights"].items()) {
        for (const JsonView& weight : row.items())
            map.weights.push_back(static_cast<float>(weight.number()));
        map.weights.resize(++rows * map.tokens.size());
    }
    return map;
}

const std::vector<LibraryEntry>& measuredEntries()
{
    static const std::vector<LibraryEntry> entries = readEntries();
    return entries;
}

std::vector<Measurement> wholeAtlas(const LibraryContents& library)
{
    std::vector<Measurement> measured;
    for (const LibraryEntry& entry : measuredEntries())
        std::ranges::copy(entry.measurements, std::back_inserter(measured));
    std::vector<Measurement> atlas = atlasWith(library);
    atlas.insert(atlas.begin() + std::ssize(publishedMeasurements()), measured.begin(), measured.end());
    return atlas;
}

std::string entryFileName(const Profile& profile)
{
    return formatted("{}-{}{}", shortName(profile.identity.name), nameOf(profile.input.kind), lightExtension);
}

void checkEntry(const Profile& profile, const std::string& origin)
{
    const auto require = [&](bool holds, std::string_view fault) {
        if (!holds)
            fail("{}: this cannot be an entry of the atlas, as {}.", origin, fault);
    };
    const ModelIdentity& model = profile.identity;
    const Input& input = profile.input;
    const RunFacts& run = profile.run;
    require(run.protocol == openProtocol && input.sequences == builtInDocumentCount,
            formatted("it was not made with the atlas preset ({})", openProtocol));
    const InputShape shape = plannedShape({.preset = Preset::Atlas}, profile.model);
    require(input.length == shape.length && input.sequences == shape.sequences && input.seed == 0 &&
                run.precision == "fp32" && run.anchorWidth == Anchors::defaultWidth && run.thetaScale == 1 &&
                (input.kind == InputKind::Random || input.description == builtInDescription),
            "its settings are not those of its protocol");
    require(partOf(input, 0, input.sequences).digest == input.digest, "its tokens do not match their digest");
    require(!model.commit.empty() && !model.fingerprint.empty() && model.source == model.name &&
                model.base.empty() && model.tokenizer.empty(),
            "others could not fetch its model. Name a whole model by its Hugging Face id");
    require(!profile.excerpts.pieces.empty(), "it has no examples. Measure it again");
    require(profile.label.empty() && profile.annotation.empty() && !profile.fitRange,
            "it has a name, notes or a fit range of yours");
}

} // namespace ga
