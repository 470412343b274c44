#include "ui/report/section.h"

#include "core/base/format.h"
#include "core/experiments/diff/report.h"
#include "core/experiments/series/report.h"
#include "core/profile/command.h"
#include "core/profile/curves.h"
#include "core/profile/head_table.h"
#include "core/profile/head_words.h"
#include "ui/figures/diff/diff_figures.h"
#include "ui/figures/examples/examples_figure.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/series/series_figures.h"
#include "ui/figures/words.h"

namespace ga::ui {
namespace {

const Axis gammaColors{.title = "γ", .low = 0, .high = 3};
const Axis distanceAxis{.title = "Distance d (tokens)", .log = true};
const Axis attentionAxis{.title = "Attention A(d)", .log = true};

ClickableField::Trace traceOf(const QString& name, const Curve& points)
{
    ClickableField::Trace trace{name, {}, PowerLaw(fitPoints(points, {0, std::numeric_limits<int>::max()}))};
    for (const auto [distance, attention] : points)
        trace.points.emplace_back(distance, attention);
    return trace;
}

QString passagesText(const Profile& profile, const HeadResult& head)
{
    constexpr std::size_t quoted = 3;
    constexpr std::size_t width = 30;
    const HeadExamples* examples = profile.excerpts.pieces.empty() ? nullptr : examplesOf(profile, head);
    std::string text;
    for (std::size_t index = 0; examples && index < std::min(quoted, examples->strongest.size()); ++index) {
        const auto [sequence, query, key, weight] = examples->strongest[index];
        text +=
            formatted("\n{:.2f}  {}  →  {}", weight, excerptText(profile.excerpts.at(sequence, query), width),
                      excerptText(profile.excerpts.at(sequence, key), width));
    }
    return textOf(text);
}

/// Of the strongest head of each role.
std::vector<FigurePtr> roleExamples(const Profile& profile, const Analysis& analysis)
{
    std::vector<FigurePtr> figures;
    for (const auto& [role, score] :
         {std::pair(Role::Induction, Measure::InductionScore), {Role::Previous, Measure::PreviousScore}}) {
        const HeadResult& head = *std::ranges::max_element(
            analysis.heads, {}, [score](const HeadResult& one) { return valueOf(one, score); });
        if (roleOf(head) == role && !profile.excerpts.pieces.empty())
            figures.push_back(examplesFigure(profile, head));
    }
    return figures;
}

ClickableField fieldOfProfile(const Profile& profile, const Analysis& analysis)
{
    ClickableField shown{.field = fieldOf(analysis, Measure::Gamma),
                         .colors = gammaColors,
                         .legend = "Blue heads look far, and red ones stay near. Hatched: a power law fits "
                                   "poorly. A dot: it has a role.",
                         .x = distanceAxis,
                         .y = attentionAxis,
                         .first = analysis.cellOf(analysis.heads.front())};
    shown.cells.resize(shown.field.cells.size());
    for (auto curves = profile.layers.begin(); const AttentionLayer& layer : measuredLayers(profile)) {
        Range range = analysis.pairs.fit.range;
        range.high = layer.window > 0 ? std::min(range.high, layer.window - 1) : range.high;
        for (int index = 0; index < layer.heads; ++index) {
            const HeadResult& head = *analysis.head(layer.number, index);
            const std::span pairs = headSlice(layer, curves->pairs, index);
            const Role role = roleOf(head);
            shown.cells[analysis.cellOf(head)] = {
                QString("Layer %1, head %2%3\n%4\n%5\n95% over sequences: %6%7")
                    .arg(QString::number(head.layer), QString::number(head.head),
                         role == Role::None ? "" : ": " + textOf(nameOf(role)), textOf(describeHead(head)),
                         gammaText(head.pairs.gamma, head.pairs.r2), intervalText(head.ci),
                         passagesText(profile, head)),
                head.pairs.grade() == Grade::Poor || head.thinTail(),
                role != Role::None && role != Role::Sink,
                {traceOf({}, samplePoints(std::vector<double>(pairs.begin(), pairs.end()), range,
                                          Sampling::Binned))}};
        }
        ++curves;
    }
    return shown;
}

void fillDiff(Section& section, const DiffResult& result)
{
    section.title = QString("From %1 to %2").arg(textOf(result.a.name), textOf(result.b.name));
    section.method =
        "γ says how fast attention falls off with distance: the higher, the nearer a head looks. " +
        textOf(methodOf(result));
    section.figures = {diffRankFigure(result)};
    const Diff& diff = result.diff;
    if (diff.heads.empty())
        return;
    for (const Measure measure : {Measure::SinkMass, Measure::Span}) {
        if (diff.changedHeads(measure) > 0)
            section.figures.push_back(diffFigure(result, measure));
    }
    if (!result.explained.empty()) {
        const MovedHead& head = result.explained[0];
        section.figures.insert(section.figures.begin(),
                               {movedFigure(result), gainsFigure(result, head), mapsFigure(result, head)});
    }
    if (diff.hasMovement())
        section.tables[1] = sortable("Heads, by how much moved", printedMovement(result, diff.heads.size()));
    else
        section.tables.pop_back();
    section.tables.push_back(
        sortable("Heads, by γ (†: a poor fit)", printedDiff(result, Measure::Gamma, diff.heads.size())));
    const double reach = diffReach(diff, Measure::Gamma);
    ClickableField shown{
        .field = diffField(result, Measure::Gamma),
        .colors = {.title = "Δγ, B − A", .low = -reach, .high = reach},
        .legend =
            "Red heads stay nearer in B, and blue ones look farther. A dot: changed. Hatched: may be chance.",
        .x = distanceAxis,
        .y = attentionAxis};
    shown.cells.resize(shown.field.cells.size());
    const auto cellOf = [&](const HeadDiff& head) { return head.layer * shown.field.heads + head.head; };
    for (const HeadDiff& head : diff.heads) {
        const Shift& shift = head.shifts[Measure::Gamma];
        shown.cells[cellOf(head)] = {textOf(diffTip(head, Measure::Gamma)),
                                     shift.undecided(),
                                     shift.changed(),
                                     {traceOf("A", head.a), traceOf("B", head.b)}};
    }
    shown.first = cellOf(*diff.leading().front());
    section.field = std::move(shown);
}

void fillSeries(Section& section, const SeriesResult& result)
{
    section.title = textOf(result.name);
    section.method = textOf(methodOf(result));
    section.figures = {seriesFigure(result), layerPathsFigure(result),
                       headPathsFigure(result, result.headsToFollow())};
    const SeriesPoint& last = result.points.back();
    ClickableField shown{
        .field = seriesField(result, result.points.size() - 1),
        .colors = gammaColors,
        .legend = "At " + textOf(stepText(result, last)) +
                  ". A dot: an induction head. Hatched: a power law fits poorly.",
        .x = {.title = result.stepsKnown ? "Step" : "Checkpoint", .log = suitsLogAxis(result)},
        .y = {.title = "γ"}};
    shown.cells.resize(shown.field.cells.size());
    const auto cellOf = [&](std::size_t place) {
        return result.heads[place].layer * shown.field.heads + result.heads[place].head;
    };
    for (std::size_t place = 0; place < result.heads.size(); ++place) {
        const FieldCell& cell = shown.field.cells[cellOf(place)];
        ClickableField::Trace path;
        for (const SeriesPoint& point : result.points)
            path.points.emplace_back(static_cast<double>(point.step), point.heads[place].gamma);
        shown.cells[cellOf(place)] = {QString("Layer %1, head %2\nAt the end, %3")
                                          .arg(QString::number(result.heads[place].layer),
                                               QString::number(result.heads[place].head),
                                               gammaText(cell.value, cell.r2)),
                                      cell.poor() || cell.thinTail,
                                      cell.role == Role::Induction,
                                      {path}};
    }
    shown.first = cellOf(result.headsToFollow().front());
    section.field = std::move(shown);
}

} // namespace

Section sectionOf(const Profile& profile, const Job& job)
{
    const Analyzer analyzer(std::shared_ptr<const Profile>(std::shared_ptr<const Profile>(), &profile));
    const Analysis analysis = analyzer.fitWithIntervals({}, job);
    const PrintedTable heads = printedHeads(profile, analysis, analysis.heads);
    Section section{.kind = "Profile",
                    .title = textOf(profile.title()),
                    .summary = "Attention falls off with distance d roughly as d to the power −γ. " +
                               textOf(explain(profile, analysis)),
                    .notes = profile.notes,
                    .field = fieldOfProfile(profile, analysis),
                    .figures = {fitFigure(analyzer, analysis, CurveKind::Pairs, {}, {}, true),
                                depthFigure(profile, analysis, Measure::Gamma)},
                    .tables = {sortable("Heads", heads)},
                    .method =
                        modelText(profile.model) + ". " + protocolOf(CurveKind::Pairs, profile) + ' ' +
                        textOf(heads.caption) +
                        textOf(formatted(" Input: {}; the SHA-256 of its tokens starts with {:.12}.",
                                         profile.input.description, profile.input.digest)) +
                        (profile.identity.fingerprint.empty()
                             ? ""
                             : " The model's fingerprint is " + textOf(profile.identity.fingerprint) + '.'),
                    .command = textOf(commandOf(profile))};
    std::ranges::move(roleExamples(profile, analysis), std::back_inserter(section.figures));
    std::erase(section.figures, nullptr);
    return section;
}

Section sectionOf(const ExperimentResult& result)
{
    const Experiment& experiment = result.experiment();
    const Provenance& provenance = result.provenance();
    const ExperimentWords& words = experiment.words();
    Section section{.kind = textOf(words.title),
                    .title = textOf(subjectOf(provenance)),
                    .summary = textOf(experiment.explain(result)),
                    .notes = provenance.notes,
                    .tables = experiment.tables(result),
                    .method = textOf(words.method + ' ' + captionOf(provenance)),
                    .command = textOf(provenance.command),
                    .lines = experiment.lines(result)};
    if (section.command.isEmpty() && !words.compares()) {
        const ModelReference model = referenceTo(provenance.model);
        section.command =
            textOf(formatted("gamma-atlas {}{}{} --seed {}  # and the settings above", words.name,
                             operandWords({model.model}), modelFlags(model), provenance.seed));
    }
    if (experiment.resultType() == typeid(DiffResult)) {
        fillDiff(section, result.as<DiffResult>());
    } else if (experiment.resultType() == typeid(SeriesResult)) {
        fillSeries(section, result.as<SeriesResult>());
    } else {
        for (const auto& figure : figuresOf(experiment))
            section.figures.push_back(figure.draw(result));
    }
    return section;
}

} // namespace ga::ui
