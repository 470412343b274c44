#include "app/console.h"
#include "app/drawing/figure_kind.h"
#include "core/atlas/filter.h"
#include "core/atlas/text.h"
#include "core/base/error.h"
#include "core/library/entry_file.h"
#include "core/library/measured.h"
#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/atlas/ranking_figures.h"

#include <set>

namespace ga::app {
namespace {

namespace fs = std::filesystem;

std::vector<LibraryEntry> entriesIn(const fs::path& file)
{
    if (fs::is_directory(file)) {
        const LibraryContents folder = readLibrary(file);
        printNotes(folder.problems);
        return folder.entries;
    }
    const EntryContents contents = readContents(file);
    if (const Import* import = std::get_if<Import>(&contents))
        printNotes(import->notes);
    return {entryOf(contents, file)};
}

/// The published and measured ones, the library's and the named files', as far as the flags let them through.
std::vector<Measurement> chosen(const FigureRequest& request)
{
    LibraryContents library = readLibrary();
    printNotes(library.problems);
    std::set<std::string> digests;
    for (const LibraryEntry& entry : library.entries)
        digests.insert(entry.digest);
    for (const std::string& file : request.files) {
        const std::vector<LibraryEntry> more = entriesIn(file);
        if (std::ranges::all_of(more, [](const LibraryEntry& entry) { return entry.measurements.empty(); }))
            printNotes({formatted("{} has no atlas γ, so it adds no point to the atlas.", file)});
        std::ranges::copy_if(more, std::back_inserter(library.entries),
                             [&](const LibraryEntry& entry) { return digests.insert(entry.digest).second; });
    }
    tellApart(library.entries);
    const std::vector<Measurement> all = request.source == "both" ? atlasWith(library) : wholeAtlas(library);
    AtlasFilter filter{.search = request.search};
    if (!request.corpus.empty() && request.corpus != "both")
        filter.corpus = corpusNamed(request.corpus);
    filter.source = sourceNamed(request.source);
    std::vector<Measurement> result = filtered(all, filter);
    if (result.empty())
        fail("no measurement passes --corpus, --source and --search. The list command shows them all.");
    return result;
}

const std::vector<std::string> filterFlags{"--corpus", "--source", "--search"};

const FigureKind ranking("ranking", "the atlas, a row for each model in order of γ", {}, filterFlags,
                         [](const FigureRequest& request) {
                             return ui::rankingFigure(chosen(request), !request.search.empty());
                         });

const FigureKind scatter("scatter", "the atlas, γ against θ or size", {},
                         {"--corpus", "--source", "--search", "--x"}, [](const FigureRequest& request) {
                             using enum ui::ScatterAxis;
                             return ui::scatterFigure(chosen(request),
                                                      request.x == "parameters" ? Parameters : Theta);
                         });
const FigureKind histogram("histogram", "the atlas, the distribution of γ", {}, filterFlags,
                           [](const FigureRequest& request) { return ui::histogramFigure(chosen(request)); });
const FigureKind cloud("cloud", "the atlas, γ, θ and R² in three dimensions", {}, filterFlags,
                       [](const FigureRequest& request) { return ui::cloudFigure(chosen(request)); });
const FigureKind pade("pade", "the atlas, measured γ against γ_Padé", {}, filterFlags,
                      [](const FigureRequest& request) { return ui::padeFigure(chosen(request)); });
const FigureKind textRandom("text-random", "the atlas, γ on text against γ on random tokens", {},
                            {"--source", "--search"}, [](const FigureRequest& request) {
                                return ui::textRandomFigure(chosen(request));
                            });
const FigureKind prediction("prediction", "where γ_Padé for --theta falls in the atlas", {},
                            {"--corpus", "--source", "--search", "--theta", "--length"},
                            [](const FigureRequest& request) {
                                if (std::isnan(request.theta))
                                    rejectUsage("the prediction figure needs --theta");
                                // Unless told otherwise, among the same measurements as `predict` and the
                                // window.
                                FigureRequest usual = request;
                                usual.corpus = request.corpus.empty() ? "text" : request.corpus;
                                if (request.source.empty())
                                    usual.source = request.files.empty() ? "published" : "both";
                                return ui::predictionFigure(chosen(usual), request.theta, request.length);
                            });

} // namespace
} // namespace ga::app
