#include "app/console.h"
#include "app/drawing/figure_kind.h"
#include "core/base/limits.h"
#include "core/checkpoint/folder.h"
#include "core/corpus/built_in.h"
#include "core/io/files.h"
#include "core/profile/profile_file.h"
#include "core/source/place.h"
#include "ui/figures/map/map_figure.h"

namespace ga::app {
namespace {

/// Few enough words for their labels to be read.
std::string builtInOpening()
{
    constexpr size_t mostBytes = 90;
    const std::string text = builtInDocuments().front();
    return text.substr(0, text.rfind(' ', mostBytes));
}

bool isWeightsOfAModel(const std::filesystem::path& file)
{
    return looksLikeModel(file) ||
           (std::filesystem::is_regular_file(file) && looksLikeModel(absolute(file).parent_path()) &&
            isWeightsName(file.filename().string()) && !isProfile(file));
}

ui::FigurePtr make(const FigureRequest& request)
{
    if (request.heads.size() > 1)
        rejectUsage("the map figure shows one --head");
    const HeadPlace place = request.heads.empty() ? HeadPlace() : request.heads[0];
    const std::filesystem::path named = request.files[0];
    MapRequest wanted{.model = {named}};
    if (!isWeightsOfAModel(named) &&
        (named.extension() == profileExtension || std::filesystem::is_regular_file(named)))
        wanted = mapRequestFor(loadProfileOutline(named));
    if (!request.model.base.empty())
        wanted.model.base = request.model.base;
    if (!request.model.tokenizer.empty())
        wanted.model.tokenizer = request.model.tokenizer;
    wanted.model.stream |= request.model.stream;
    wanted.text = request.text.empty() ? builtInOpening() : readText(request.text, limits::textBytes);
    wanted.layer = place.layer;
    wanted.head = place.head;
    AttentionMap map = computeAttentionMap(wanted, consoleJob());
    printNotes(map.notes);
    if (request.text.empty())
        map.notes.emplace_back("The text is model-written.");
    return ui::mapFigure(map, !request.hideSink);
}

const FigureKind map("map", "one head's attention on a text, from a profile or a model", {1, 1},
                     {"--head", "--text", "--hide-sink", "--base", "--tokenizer", "--stream"}, make);

} // namespace
} // namespace ga::app
