#include "app/console.h"
#include "app/drawing/figure_kind.h"
#include "core/atlas/published.h"
#include "core/base/error.h"
#include "core/experiments/common/result_file.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "core/profile/head_words.h"
#include "core/profile/profile_file.h"
#include "ui/figures/examples/examples_figure.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"

namespace ga::app {
namespace {

/// The request's profiles, analysed.
class Results {
public:
    Results(const FigureRequest& request, bool intervals)
    {
        for (const std::string& file : request.files) {
            const Analyzer& analyzer =
                analyzers.emplace_back(std::make_shared<const Profile>(loadProfile(file)));
            m_analyses.push_back(intervals ? analyzer.fitWithIntervals(request.fit, consoleJob())
                                           : analyzer.fit(request.fit));
            const Analysis& analysis = m_analyses.back();
            if (!analysis.anchored && (request.curve == CurveKind::Anchored ||
                                       quantityOf(request.measure).curve == CurveKind::Anchored))
                fail("{} has no anchored curve: it is an encoder's, or its input was too short. Use the "
                     "pairs curve.",
                     file);
            if (!applies(analysis, request.measure))
                fail("{} has no {}: that needs {}.", file, quantityOf(request.measure).key,
                     request.measure == Measure::LearnedSinkMass  ? "a model with learned sinks"
                     : request.measure > Measure::FurtherSinkMass ? "a causal model, profiled with its roles"
                     : request.measure == Measure::FurtherSinkMass
                         ? "a run that looked for every sink"
                         : "an encoder, profiled with version 1.2 or later");
            if (request.apart && analysis.parts.empty())
                printNotes(
                    {formatted("{} has neither two kinds of layer nor two sides to draw apart.", file)});
            if (request.fit.range && request.fit.range != analysis.pairs.fit.range)
                printNotes({formatted("{}: the fit range was cut to the distances that it has.", file)});
        }
        for (size_t index = 0; index < analyzers.size(); ++index)
            all.push_back({analyzers[index].profile(), m_analyses[index]});
    }

    std::vector<Analyzer> analyzers;
    std::vector<Compared> all;

private:
    std::vector<Analysis> m_analyses;
};

bool needsIntervals(Measure measure)
{
    return measure == Measure::IntervalWidth || measure == Measure::AnchoredIntervalWidth;
}

ui::FigurePtr orFail(ui::FigurePtr figure, const std::string& subject)
{
    if (!figure)
        fail("{} has no curve to draw. Choose another model or head.", subject);
    return figure;
}

ui::FigurePtr publishedFit(const FigureRequest& request)
{
    std::vector<Measurement> chosen;
    for (const std::string& id : request.models) {
        const AtlasModel* model = findPublishedModel(id);
        const auto before = chosen.size();
        bool known = false;
        for (const Measurement& one : publishedMeasurements()) {
            const bool named = model != nullptr ? one.model.id == model->id : one.name == id;
            known |= named;
            if (named && !one.curve.empty() &&
                (request.corpus.empty() || request.corpus == "both" || request.corpus == nameOf(one.corpus)))
                chosen.push_back(one);
        }
        if (!known)
            fail("the atlas has no model \"{}\". The list command shows those that it has.", id);
        if (chosen.size() == before)
            fail("no such curve of {} is published, only its γ. Profile the model to get one.", id);
    }
    return ui::fitFigure(chosen);
}

ui::FigurePtr compare(const FigureRequest& request)
{
    const Results results(request, false);
    printNotes(comparisonWarnings(results.all, request.curve));
    return orFail(ui::compareFigure(results.all, request.curve), request.files[0]);
}

ui::FigurePtr fit(const FigureRequest& request)
{
    if (request.models.empty() == request.files.empty())
        rejectUsage("the fit figure needs either a profile or --model");
    if (request.files.empty() ? !request.heads.empty() || request.apart || request.fit != FitOptions()
                              : !request.corpus.empty())
        rejectUsage("--corpus goes with --model, and --head, --apart, --fit-range and --every-distance with "
                    "a profile");
    if (request.files.empty())
        return publishedFit(request);
    const Results results(request, request.heads.empty());
    const Analysis& analysis = results.all[0].analysis;
    QList<int> ids;
    for (const auto [layer, head] : request.heads) {
        const HeadResult& first = analysis.heads.front();
        const HeadResult& last = analysis.heads.back();
        if (!analysis.head(layer, head))
            fail("{} has no head {}.{}. Choose one from {}.{} to {}.{}.", request.files[0], layer, head,
                 first.layer, first.head, last.layer, last.head);
        ids << analysis.cellOf(*analysis.head(layer, head));
    }
    return orFail(
        ui::fitFigure(results.analyzers[0], analysis, request.curve, ids, request.fit, request.apart),
        request.files[0]);
}

/// The figure of a lone γ-field file, or null if the request names anything else.
ui::FigurePtr ofImportedField(const FigureRequest& request,
                              ui::FigurePtr (*make)(const Field&, const QString&, const QString&))
{
    const std::filesystem::path file = request.files[0];
    const std::optional<Import> import = request.files.size() == 1 ? importIn(file) : std::nullopt;
    if (!import)
        return nullptr;
    if (!import->field)
        fail("{} has no γ for each head. Give a γ-field file or a profile.", file.string());
    if ((request.measure != Measure::Gamma && request.measure != Measure::AnchoredGamma) ||
        request.fit != FitOptions())
        fail("{} holds only each head's atlas γ. Leave out --measure and the fit's flags.", file.string());
    printNotes(import->notes);
    return make(*import->field, QString::fromStdString(import->title()),
                QString::fromStdString(formatted("Imported from {}.", import->origin)));
}

std::optional<Field> rolesFor(const FigureRequest& request, const Compared& one)
{
    const Profile& profile = one.profile;
    if (request.roles.empty())
        return rolesOf(one.analysis);
    const ExperimentResult result = loadExperiment(request.roles);
    const std::string& name = result.experiment().words().name;
    if ((name != "heads" && name != "context") || !isOfModel(result, profile))
        fail("{}: this is not a result of heads or context on the model of {}. Save one with --out.",
             request.roles, request.files[0]);
    std::optional<Field> marks = result.experiment().headField(result);
    if (const std::optional<Field> own = rolesOf(one.analysis); own && name == "context")
        copyRoles(*own, *marks);
    return marks;
}

ui::FigurePtr field(const FigureRequest& request)
{
    if (!request.roles.empty() && (request.files.size() > 1 || !isProfile(request.files[0])))
        rejectUsage("--roles goes with one profile");
    if (ui::FigurePtr imported = ofImportedField(request, ui::fieldFigure))
        return imported;
    const Results results(request, needsIntervals(request.measure));
    if (results.all.size() == 1) {
        const std::optional<Field> roles = rolesFor(request, results.all[0]);
        return ui::fieldFigure(results.all[0].profile, results.all[0].analysis, request.measure,
                               roles ? &*roles : nullptr);
    }
    printNotes(comparisonWarnings(results.all, quantityOf(request.measure).curve.value_or(CurveKind::Pairs)));
    return ui::differenceFigure(results.all[1], results.all[0], request.measure);
}

ui::FigurePtr examples(const FigureRequest& request)
{
    if (request.heads.size() != 1)
        rejectUsage("the examples figure shows one --head");
    const Results results(request, false);
    const auto& [profile, analysis] = results.all[0];
    ui::FigurePtr figure = ui::examplesFigure(
        profile, checkedHead(profile, analysis, request.heads[0].layer, request.heads[0].head));
    if (!figure)
        fail("{}: {}", request.files[0], remarkOnExamples(profile));
    return figure;
}

ui::FigurePtr headScatter(const FigureRequest& request)
{
    const Results results(request, needsIntervals(request.measure) || needsIntervals(request.against));
    const auto& [profile, analysis] = results.all[0];
    if (!applies(analysis, request.against) ||
        (quantityOf(request.against).curve == CurveKind::Anchored && !analysis.anchored))
        fail("{} has no {}. Choose another measure.", request.files[0], quantityOf(request.against).key);
    const std::optional<Field> roles = rolesOf(analysis);
    return ui::headScatter(profile, analysis, request.against, request.measure, roles ? &*roles : nullptr);
}

ui::FigurePtr depth(const FigureRequest& request)
{
    if (ui::FigurePtr imported = ofImportedField(request, ui::depthFigure))
        return imported;
    const Results results(request, needsIntervals(request.measure));
    if (results.all.size() == 1)
        return ui::depthFigure(results.all[0].profile, results.all[0].analysis, request.measure);
    printNotes(comparisonWarnings(results.all, quantityOf(request.measure).curve.value_or(CurveKind::Pairs)));
    return ui::depthFigure(results.all, request.measure);
}

const FigureKind
    fitKind("fit", "the log-log fit of a profile, of its heads, or of a published --model", {0, 1},
            {"--model", "--corpus", "--head", "--curve", "--fit-range", "--every-distance", "--apart"}, fit);
const FigureKind fieldKind("field", "a number for every head; of two profiles A and B, B − A (see also diff)",
                           {1, 2}, {"--measure", "--fit-range", "--every-distance", "--roles"}, field);
const FigureKind examplesKind("examples", "the passages on which one head is strongest", {1, 1}, {"--head"},
                              examples);
const FigureKind headScatterKind("head-scatter", "every head by two numbers", {1, 1},
                                 {"--measure", "--against", "--fit-range", "--every-distance"}, headScatter);
const FigureKind depthKind("depth", "a number for every head, by layer, of one or more profiles",
                           {.least = 1}, {"--measure", "--fit-range", "--every-distance"}, depth);
const FigureKind compareKind("compare", "the curves of two or more profiles", {.least = 2},
                             {"--curve", "--fit-range", "--every-distance"}, compare);

} // namespace
} // namespace ga::app
