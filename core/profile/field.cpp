#include "core/profile/field.h"

#include "core/base/error.h"
#include "core/profile/analysis.h"

#include <algorithm>
#include <array>

namespace ga {
namespace {

constexpr std::array measures{Measure::Gamma,
                              Measure::IntervalWidth,
                              Measure::R2,
                              Measure::AnchoredGamma,
                              Measure::AnchoredIntervalWidth,
                              Measure::AnchoredR2,
                              Measure::SinkMass,
                              Measure::TailMass,
                              Measure::MeanDistance,
                              Measure::Span,
                              Measure::PeakDistance,
                              Measure::Entropy,
                              Measure::LearnedSinkMass,
                              Measure::LastTokenMass,
                              Measure::PreviousToken,
                              Measure::NextToken,
                              Measure::LeftGamma,
                              Measure::RightGamma,
                              Measure::FurtherSinkMass,
                              Measure::PreviousScore,
                              Measure::DuplicateScore,
                              Measure::InductionScore};

std::array<Quantity, measures.size()> describeMeasures()
{
    constexpr auto pairs = CurveKind::Pairs;
    constexpr auto anchored = CurveKind::Anchored;
    return {{
        {"gamma", "γ", "How fast attention falls off with distance, over all pairs of tokens.", 2, 1, false,
         pairs},
        {"interval_width",
         "Interval width",
         "The width of γ's 95% interval: how much other sequences could change it.",
         3,
         {},
         false,
         pairs},
        {"r2",
         "R²",
         "How well a power law fits: good above 0.95, coarse from 0.85, poor below.",
         3,
         {},
         false,
         pairs},
        {"anchored_gamma", "Atlas γ",
         "How fast attention to one early place in the sequence falls off, as the atlas measures it.", 2, 1,
         false, anchored},
        {"anchored_interval_width",
         "Interval width (atlas γ)",
         "The width of the atlas γ's 95% interval: how much other sequences could change it.",
         3,
         {},
         false,
         anchored},
        {"anchored_r2",
         "R² (atlas γ)",
         "How well a power law fits the anchored curve.",
         3,
         {},
         false,
         anchored},
        {"sink_mass", "Sink mass",
         "The mean weight on the sinks, where heads park unused attention: the first token, and any that the "
         "run found.",
         2},
        {"tail_mass", "Tail mass", "The share of the weight outside the sinks that lies in the fit range.",
         3},
        {"mean_distance",
         "Mean distance",
         "How many tokens away the head looks on average, the sinks left out.",
         1,
         {},
         true},
        {"span90", "Span (90%)", "The distance that holds 90% of the weight outside the sinks.", 0, {}, true},
        {"peak_distance",
         "Peak distance",
         "The median distance to the strongest key other than a sink.",
         0,
         {},
         true},
        {"entropy", "Entropy", "How widely a query spreads its attention, in nats.", 2},
        {"learned_sink_mass", "Learned sink mass",
         "The mean weight on the head's learned sink, which is no token.", 2},
        {"last_token_mass", "Last token mass", "The mean weight on the last token, such as [SEP].", 2},
        {"previous_token", "Previous token", "The mean weight on the token before the query.", 2},
        {"next_token", "Next token", "The mean weight on the token after the query.", 2},
        {"left_gamma", "γ (to the left)", "How fast attention to earlier tokens falls off.", 2, 1, false,
         pairs},
        {"right_gamma", "γ (to the right)", "How fast attention to later tokens falls off.", 2, 1, false,
         pairs},
        {"further_sink_mass", "Further sink mass",
         "The mean weight on sinks inside the text, such as a first full stop.", 2},
        {"previous_score", "Previous-token score",
         "On random tokens, the mean weight on the token before the query.", 2},
        {"duplicate_score", "Duplicate score",
         "On repeated random tokens, the mean weight on the query's earlier copy.", 2},
        {"induction_score", "Induction score",
         "On repeated random tokens, the mean weight on what followed the earlier copy.", 2},
    }};
}

} // namespace

std::string_view keyOf(Role role)
{
    constexpr std::array keys{"", "previous", "duplicate", "induction", "sink"};
    return keys[static_cast<int>(role)];
}

std::string_view nameOf(Role role)
{
    constexpr std::array names{"", "previous token", "duplicate token", "induction", "sink"};
    return names[static_cast<int>(role)];
}

Role roleOf(std::span<const double, 3> scores, double sink, double threshold)
{
    const auto best = std::ranges::max_element(scores);
    if (*best >= threshold)
        return std::array{Role::Previous, Role::Duplicate, Role::Induction}[best - scores.begin()];
    return std::isfinite(*best) && sink >= threshold ? Role::Sink : Role::None;
}

Role roleOf(const HeadResult& head)
{
    return roleOf(head.roleScores, head.sinkMass + std::fmax(head.learnedSinkMass, 0));
}

std::span<const Measure> allMeasures()
{
    return measures;
}

const Quantity& quantityOf(Measure measure)
{
    static const auto quantities = describeMeasures();
    return quantities[static_cast<int>(measure)];
}

Measure measureNamed(std::string_view key)
{
    std::string wanted(key);
    std::ranges::replace(wanted, '-', '_');
    std::string known;
    for (const Measure measure : measures) {
        if (quantityOf(measure).key == wanted)
            return measure;
        known += (known.empty() ? "" : ", ") + quantityOf(measure).key;
    }
    fail("\"{}\" is not a measure. Choose one of {}.", key, known);
}

double valueOf(const HeadResult& head, Measure measure)
{
    const std::array<double, measures.size()> values{
        head.pairs.gamma,        head.ci.width(),    head.pairs.r2,        head.anchored.gamma,
        head.anchoredCi.width(), head.anchored.r2,   head.sinkMass,        head.tailMass,
        head.meanDistance,       head.span90,        head.peakDistance,    head.entropy,
        head.learnedSinkMass,    head.lastTokenMass, head.previousToken,   head.nextToken,
        head.left.gamma,         head.right.gamma,   head.furtherSinkMass, head.roleScores[0],
        head.roleScores[1],      head.roleScores[2]};
    return values[static_cast<int>(measure)];
}

double meanOf(const Analysis& analysis, Measure measure)
{
    double sum = 0;
    for (const HeadResult& head : analysis.heads)
        sum += valueOf(head, measure);
    return sum / static_cast<double>(analysis.heads.size());
}

bool applies(const Analysis& analysis, Measure measure)
{
    return measure < Measure::LearnedSinkMass ||
           std::isfinite(meanOf(analysis, measure >= Measure::FurtherSinkMass
                                              ? measure
                                              : std::min(measure, Measure::PreviousToken)));
}

Field fieldOf(const Analysis& analysis, Measure measure)
{
    Field field{.quantity = quantityOf(measure),
                .layers = analysis.layers,
                .heads = analysis.headsPerLayer,
                .headsByLayer = analysis.headsByLayer};
    for (const Mixer mixer : analysis.mixers)
        field.gaps.emplace_back(mixer == Mixer::Attention ? "" : nameOf(mixer));
    field.cells.resize(static_cast<std::size_t>(field.layers) * field.heads);
    field.layersDone = analysis.heads.empty() ? 0 : analysis.heads.back().layer + 1;
    while (field.layersDone < field.layers && field.headsIn(field.layersDone) == 0)
        ++field.layersDone;
    const std::optional<CurveKind> kind = field.quantity.curve;
    if (kind == CurveKind::Pairs || measure == Measure::TailMass)
        field.range = analysis.pairs.fit.range;
    else if (kind == CurveKind::Anchored && analysis.anchored)
        field.range = analysis.anchored->fit.range;

    // In a short sequence, even a head that favours nothing has most of its weight within a few tokens.
    const int nearby = std::min(32, analysis.pairs.fit.range.high / 8);
    for (const HeadResult& head : analysis.heads) {
        FieldCell& cell = field.cells[analysis.cellOf(head)];
        cell.value = valueOf(head, measure);
        cell.staysNear = field.quantity.centre == 1 && cell.value < farLookingGamma && head.span90 < nearby;
        if (kind)
            cell.r2 = kind == CurveKind::Pairs ? head.pairs.r2 : head.anchored.r2;
        if (measure == Measure::LeftGamma || measure == Measure::RightGamma) {
            cell.r2 = (measure == Measure::LeftGamma ? head.left : head.right).r2;
            continue;
        }
        cell.thinTail = kind == CurveKind::Pairs && head.thinTail();
        if (kind == CurveKind::Pairs)
            cell.habit = habitOf(head);
    }
    return field;
}

std::optional<Field> rolesOf(const Analysis& analysis)
{
    if (!applies(analysis, Measure::InductionScore))
        return {};
    Field field = fieldOf(analysis, Measure::InductionScore);
    for (const HeadResult& head : analysis.heads)
        field.cells[analysis.cellOf(head)].role = roleOf(head);
    return field;
}

bool hasRoles(const Field& field)
{
    return std::ranges::any_of(field.cells, [](const FieldCell& cell) { return cell.role != Role::None; });
}

void copyRoles(const Field& roles, Field& field)
{
    if (roles.layers != field.layers || roles.heads != field.heads)
        fail("the roles are of {} × {} heads, and the field has {} × {}. Use those of the same model.",
             roles.layers, roles.heads, field.layers, field.heads);
    for (std::size_t cell = 0; cell < field.cells.size(); ++cell) {
        if (roles.cells[cell].role != Role::None)
            field.cells[cell].role = roles.cells[cell].role;
        field.cells[cell].retrieves |= roles.cells[cell].retrieves;
    }
}

std::string habitOf(const HeadResult& head)
{
    if ((head.pairs.grade() != Grade::Poor && !head.thinTail()) || !std::isfinite(head.span90))
        return {};
    constexpr double mostlySink = 0.3;
    constexpr double flat = 0.3;
    const bool encoder = std::isfinite(head.nextToken);
    const std::string where =
        head.span90 == 0 ? "looks at its own token"
        : std::abs(head.pairs.gamma) < flat
            ? "looks near and far alike"
            : formatted("looks within {:.0f}{}", head.span90, encoder ? " either way" : " back");
    const double parked = head.sinkMass + std::fmax(head.learnedSinkMass, 0);
    return parked < mostlySink ? where : formatted("parks {:.0f}% on the sink, else {}", 100 * parked, where);
}

std::vector<Quartiles> depthOf(const Field& field)
{

    std::vector<Quartiles> depth;
    for (int layer = 0; layer < field.layers; ++layer) {
        std::vector<double> values(field.heads);
        for (int head = 0; head < field.heads; ++head)
            values[head] = field.at(layer, head).shown();
        depth.push_back(quartilesOf(std::move(values)));
    }
    return depth;
}

Field difference(const Field& first, const Field& second)
{
    if (first.quantity.key != second.quantity.key)
        fail("{} and {} are different quantities, so one cannot be subtracted from the other.",
             first.quantity.name, second.quantity.name);
    if (first.layers != second.layers || first.heads != second.heads)
        fail("a field of {} × {} heads cannot be subtracted from one of {} × {}. Choose models of one shape.",
             second.layers, second.heads, first.layers, first.heads);
    if (first.headsByLayer != second.headsByLayer)
        fail("these models have their heads in different layers, so one field cannot be subtracted from the "
             "other. Choose models of one shape.");

    Field result = first;
    result.quantity.key = "delta_" + first.quantity.key;
    result.quantity.name = "Δ " + first.quantity.name;
    result.quantity.centre = 0;
    result.quantity.logarithmic = false;
    result.layersDone = std::min(first.layersDone, second.layersDone);
    if (first.range != second.range)
        result.range.reset();
    for (std::size_t i = 0; i < result.cells.size(); ++i) {
        const FieldCell& one = first.cells[i];
        const FieldCell& other = second.cells[i];
        result.cells[i] = {one.value - other.value, std::fmin(one.r2, other.r2),
                           one.thinTail || other.thinTail};
    }
    return result;
}

} // namespace ga
