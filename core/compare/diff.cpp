#include "core/compare/diff.h"

#include "core/base/error.h"
#include "core/profile/sinks.h"
#include "core/profile/wording.h"

#include <algorithm>

namespace ga {
namespace {

Range overlap(Range one, Range other)
{
    return {std::max(one.low, other.low), std::min(one.high, other.high)};
}

Range sharedRange(const Profile& a, const Profile& b, std::optional<Range> asked)
{
    const auto own = [&](const Profile& profile) {
        return overlap(asked.value_or(profile.fitRange.value_or(defaultFitRange(profile))),
                       widestFitRange(profile));
    };
    const Range range = overlap(own(a), own(b));
    if (range.high <= range.low)
        fail("the fit ranges of {} and {} share no distances. Use longer input, or another fit range.",
             a.title(), b.title());
    return range;
}

std::optional<Range> sharedAnchors(const Compared& a, const Compared& b)
{
    const auto fits = [](const Compared& one) {
        return one.analysis.anchored && one.analysis.anchored->fit.valid();
    };
    if (!fits(a) || !fits(b) || a.profile.run.anchorWidth != b.profile.run.anchorWidth)
        return {};
    return overlap(a.analysis.anchored->fit.range, b.analysis.anchored->fit.range);
}

/// Two runs of one model differ by less than `rounding`, which for a span is relative.
Shifts shiftsOf(const Estimates& a, const Estimates& b, bool paired, double rounding)
{
    Shifts shifts;
    for (std::size_t index = 0; index < comparedMeasures.size(); ++index) {
        const bool isSpan = comparedMeasures[index] == Measure::Span;
        const double scale = isSpan ? 10 * std::fmax(1.0, std::fmax(a[index].value, b[index].value)) : 1;
        shifts.all[index] = shiftOf(a[index], b[index], paired, rounding * scale);
    }
    return shifts;
}

bool isDoubtful(const HeadResult& head)
{
    return head.pairs.grade() == Grade::Poor || head.thinTail();
}

/// By the median of the heads that are left undecided.
std::optional<int> sequencesNeeded(const Diff& diff)
{
    constexpr int usual = 8; // one sequence shows no spread to go by
    if (diff.sequences < 2)
        return usual;
    std::vector<const Shift*> open;
    for (const HeadDiff& head : diff.heads) {
        if (const Shift& shift = head.shifts[Measure::Gamma]; shift.undecided() && shift.ci.valid())
            open.push_back(&shift);
    }
    if (const Shift& whole = diff.model[Measure::Gamma];
        diff.heads.empty() && whole.undecided() && whole.ci.valid())
        open.push_back(&whole);
    if (open.empty())
        return {};
    std::ranges::sort(open, {}, [](const Shift* shift) {
        return shift->error / std::max(std::abs(shift->delta()), Diff::notableGamma);
    });
    const auto tests = std::ranges::count_if(
        diff.heads, [](const HeadDiff& head) { return !head.shifts[Measure::Gamma].identical(); });
    const int needed = sequencesToShow(*open[open.size() / 2], Diff::notableGamma, diff.sequences,
                                       std::max(1, static_cast<int>(tests)));
    return needed > diff.sequences ? std::optional(needed) : std::nullopt;
}

void addNotes(Diff& diff, const Compared& a, const Compared& b)
{
    diff.notes = comparisonWarnings({a, b}, CurveKind::Pairs);
    if (diff.heads.empty())
        diff.notes.push_back(formatted("A has {} and B has {}, so their heads cannot be matched.",
                                       describeLayers(a.profile.model), describeLayers(b.profile.model)));
    if (a.analysis.anchored && b.analysis.anchored && a.profile.run.anchorWidth != b.profile.run.anchorWidth)
        diff.notes.emplace_back("The anchor widths differ, so the atlas γ's are not compared.");
    if (a.profile.model.quantisation != b.profile.model.quantisation)
        diff.notes.emplace_back("The weights are not quantised alike, and what that does counts as change.");
    if ((a.profile.run.precision != "fp32" || b.profile.run.precision != "fp32") && diff.changedHeads() > 0)
        diff.notes.emplace_back(
            "Outside fp32, rounding alone moves some models' heads by more than this test "
            "allows for. Confirm a small change in fp32.");
    if (a.profile.layers[0].sequenceSink.empty() || b.profile.layers[0].sequenceSink.empty())
        diff.notes.emplace_back("A profile from before version 1.2 gives no interval for sink mass, or for a "
                                "head's span. Profile its model again to get them.");
}

} // namespace

const Shift& Shifts::operator[](Measure measure) const
{
    return all.at(std::ranges::find(comparedMeasures, measure) - comparedMeasures.begin());
}

std::vector<const HeadDiff*> Diff::ranked(Measure measure) const
{
    std::vector<const HeadDiff*> order;
    order.reserve(heads.size());
    for (const HeadDiff& head : heads)
        order.push_back(&head);
    std::ranges::stable_sort(order, {}, [measure](const HeadDiff* head) {
        const Shift& shift = head->shifts[measure];
        const double size = std::isnan(shift.delta()) ? -1
                            : shift.withinRounding()  ? 0
                                                      : std::abs(shift.delta());
        return std::tuple(size <= 0, head->doubtful && quantityOf(measure).curve,
                          std::isnan(shift.p) ? 1 : shift.p, -size);
    });
    return order;
}

std::vector<const HeadDiff*> Diff::leading() const
{
    std::vector<const HeadDiff*> order = ranked();
    if (hasMovement())
        std::ranges::stable_sort(order, std::greater(), &HeadDiff::moved);
    return order;
}

int Diff::changedHeads(Measure measure) const
{
    return static_cast<int>(std::ranges::count_if(
        heads, [measure](const HeadDiff& head) { return head.shifts[measure].changed(); }));
}

Diff diffProfiles(const Profile& a, const Profile& b, std::optional<Range> range, const Job& job)
{
    if (a.model.encoder != b.model.encoder)
        fail("only one of {} and {} is an encoder, and a curve in both directions cannot be set against one "
             "that looks back. Choose two of a kind.",
             a.title(), b.title());
    checkSameSinks(a, b);
    Diff diff{.paired = sameTokens(a.input, b.input),
              .sequences = std::min(a.input.sequences, b.input.sequences),
              .ranges = {sharedRange(a, b, range)},
              .layers = b.model.layers};
    const Analysis first = analyseBriefly(a, diff.ranges.pairs);
    const Analysis second = analyseBriefly(b, diff.ranges.pairs);
    diff.ranges.anchored = sharedAnchors({a, first}, {b, second});
    const auto roundingOf = [](const RunFacts& run) {
        return run.precision == "fp32" ? 1e-4 : run.precision == "bf16" ? 1e-2 : 3e-2;
    };
    const double rounding = std::max(roundingOf(a.run), roundingOf(b.run));
    diff.model = shiftsOf(estimateModel(a, diff.ranges).numbers, estimateModel(b, diff.ranges).numbers,
                          diff.paired, rounding);

    if (a.model.layers == b.model.layers && a.model.heads == b.model.heads &&
        first.headsByLayer == second.headsByLayer) {
        std::vector<Estimated> before = estimateHeads(a, diff.ranges, job.step(0, 0.5));
        std::vector<Estimated> after = estimateHeads(b, diff.ranges, job.step(0.5, 1));
        for (std::size_t index = 0; index < before.size(); ++index)
            diff.heads.push_back(
                {first.heads[index].layer, first.heads[index].head,
                 shiftsOf(before[index].numbers, after[index].numbers, diff.paired, rounding),
                 isDoubtful(first.heads[index]) || isDoubtful(second.heads[index]),
                 std::move(before[index].points), std::move(after[index].points)});
    }
    for (std::size_t index = 0; index < comparedMeasures.size(); ++index) {
        std::vector<Shift*> family;
        family.reserve(diff.heads.size());
        for (HeadDiff& head : diff.heads)
            family.push_back(&head.shifts.all[index]);
        controlDiscoveries(std::move(family));
    }
    diff.sequencesNeeded = sequencesNeeded(diff);
    addNotes(diff, {a, first}, {b, second});
    return diff;
}

} // namespace ga
