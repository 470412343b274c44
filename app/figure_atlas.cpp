#include "app/console.h"
#include "app/figure_kind.h"
#include "core/atlas/filter.h"
#include "core/base/error.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "ui/figures/atlas/atlas_figures.h"

namespace ga::app {
namespace {

namespace fs = std::filesystem;

std::vector<Measurement> measurementsIn(const fs::path& file)
{
    if (fs::is_directory(file)) {
        const LibraryContents folder = readLibrary(file);
        printNotes(folder.problems);
        return filtered(atlasWith(folder), {.source = Source::Mine});
    }
    const std::optional<Import> import = importIn(file);
    if (!import)
        return readEntry(file).measurements;
    printNotes(import->notes);
    return import->measurements;
}

/// The published measurements, the library's and the named files', as far as the flags let them through.
std::vector<Measurement> chosen(const FigureRequest& request)
{
    const LibraryContents library = readLibrary();
    printNotes(library.problems);
    std::vector<Measurement> all = atlasWith(library);
    for (const std::string& file : request.files) {
        const std::vector<Measurement> more = measurementsIn(file);
        if (more.empty())
            printNotes({formatted("{} has no anchored γ, so it adds no point to the atlas.", file)});
        for (const Measurement& added : more) {
            const auto same = [&](const Measurement& one) {
                return one.source == Source::Mine && one.name == added.name && one.corpus == added.corpus &&
                       one.gamma == added.gamma;
            };
            if (std::ranges::none_of(all, same))
                all.emplace_back(added).key = formatted("{}#{}", file, all.size());
        }
    }
    AtlasFilter filter{.search = request.search};
    if (request.corpus == "text" || request.corpus == "random")
        filter.corpus = request.corpus == "text" ? Corpus::Text : Corpus::Random;
    if (request.source == "published" || request.source == "mine")
        filter.source = request.source == "mine" ? Source::Mine : Source::Published;
    std::vector<Measurement> result = filtered(all, filter);
    if (result.empty())
        fail("no measurement passes --corpus, --source and --search. The list command shows them all.");
    return result;
}

const std::vector<std::string> filterFlags{"--corpus", "--source", "--search"};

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
                                return ui::predictionFigure(chosen(request), request.theta, request.length);
                            });

} // namespace
} // namespace ga::app
