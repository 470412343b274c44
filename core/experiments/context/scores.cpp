#include "core/experiments/context/scores.h"

#include "core/experiments/common/head_list.h"
#include "core/experiments/common/statistics.h"

namespace ga {
namespace {

/// Each of `shares` is of `each` answers, which tend to be right or wrong together. So Wilson's interval
/// takes the number of independent answers that would scatter as much (Korn and Graubard, 1998).
Interval clusteredInterval(std::span<const double> shares, int each)
{
    constexpr double z = 1.96;
    const double rate = std::min(meanOf(shares), 1.0);
    const auto count = static_cast<double>(shares.size());
    const Interval plain = meanInterval(shares);
    const double error = plain.width() / 2 / z;
    const double independent = !plain.valid() ? count
                               : error < 1e-9 ? count * each
                                              : rate * (1 - rate) / (error * error);
    return wilsonInterval(rate, static_cast<int>(std::clamp(independent, count, count * each)));
}

RecallRate rateOf(std::span<const Trial> trials, Skill skill)
{
    RecallRate recall;
    std::vector<double> units; // a haystack's facts, or a passage's tokens
    for (const Trial& trial : trials) {
        const std::vector<double>& scores = skill == Skill::Lookup ? trial.lookups : trial.copies;
        const std::size_t perDepth = scores.size() / Haystack::depths;
        for (std::size_t place = 0; place < scores.size(); ++place)
            recall.byDepth[place / perDepth] += scores[place];
        if (skill == Skill::Lookup)
            units.push_back(meanOf(scores));
        else
            units.insert(units.end(), scores.begin(), scores.end());
    }
    const int asked = skill == Skill::Lookup ? Haystack::facts : Haystack::passages;
    for (double& share : recall.byDepth)
        share /= static_cast<double>(trials.size()) * asked / Haystack::depths;
    recall.rate = std::min(meanOf(units), 1.0);
    recall.ci = clusteredInterval(units, skill == Skill::Lookup ? Haystack::facts : Haystack::copiedTokens);
    return recall;
}

/// The loss scores as the geometric mean of the tokens' probabilities.
RecallRate scoreAt(const AtLength& point, Skill skill)
{
    if (skill == Skill::Loss)
        return {std::exp(-point.loss), {std::exp(-point.lossCi.high), std::exp(-point.lossCi.low)}};
    return skill == Skill::Lookup ? point.lookup : point.copy;
}

} // namespace

AtLength summaryOf(int length, std::span<const Trial> trials, std::span<const Trial> before,
                   double lossBefore)
{
    std::vector<double> losses;
    for (std::size_t index = 0;
         index < (before.empty() ? trials.size() : std::min(trials.size(), before.size())); ++index)
        losses.push_back(trials[index].loss + (before.empty() ? 0 : lossBefore - before[index].loss));
    return {length,
            static_cast<int>(trials.size()),
            rateOf(trials, Skill::Lookup),
            rateOf(trials, Skill::Copy),
            meanOf(losses),
            before.empty() ? Interval() : meanInterval(losses)};
}

bool ContextResult::canDo(Skill skill) const
{
    return skill == Skill::Loss || scoreAt(baseline(), skill).rate >= leastRate;
}

HeldLength ContextResult::held(const ContextCurve& curve, Skill skill) const
{
    const auto longestBy = [&](const auto& valueOf) {
        int longest = 0;
        double own = scoreAt(baseline(), skill).rate;
        for (const AtLength& point : curve.lengths) {
            if (!canDo(skill) ||
                (&point != &baseline() && !(valueOf(scoreAt(point, skill)) >= keptShare * own)))
                break;
            // A short prompt has little text to predict from, so its loss is an easy mark.
            if (skill == Skill::Loss)
                own = std::max(own, scoreAt(point, skill).rate);
            longest = point.length;
        }
        return longest;
    };
    return {longestBy([](const RecallRate& score) { return score.rate; }),
            longestBy([](const RecallRate& score) { return score.ci.low; }),
            longestBy([](const RecallRate& score) { return std::fmax(score.ci.high, score.rate); })};
}

int ContextResult::useful(const ContextCurve& curve) const
{
    return std::max(held(curve, Skill::Lookup).length, held(curve, Skill::Copy).length);
}

const ContextCurve& ContextResult::best() const
{
    return *std::ranges::max_element(curves, {}, [this](const ContextCurve& curve) { return useful(curve); });
}

std::vector<RetrievingHead> ContextResult::retrievers() const
{
    std::vector<RetrievingHead> found = heads;
    std::erase_if(found, [](const RetrievingHead& head) { return head.score < RetrievingHead::threshold; });
    std::ranges::stable_sort(found, std::greater(), &RetrievingHead::score);
    return found;
}

bool isUndecided(const ContextResult& result, const ContextCurve& curve)
{
    const AtLength& last = curve.lengths.back();
    const int before = curve.lengths.size() > 1 ? curve.lengths.end()[-2].length : 0;
    return std::ranges::any_of(std::array{Skill::Lookup, Skill::Copy}, [&](Skill skill) {
        return result.canDo(skill) && result.held(curve, skill).length >= before &&
               scoreAt(last, skill)
                   .ci.spans(ContextResult::keptShare * scoreAt(result.baseline(), skill).rate);
    });
}

bool isGone(const ContextResult& result, const AtLength& point)
{
    constexpr double remnant = 0.2;
    return std::ranges::all_of(std::array{Skill::Lookup, Skill::Copy}, [&](Skill skill) {
        return !result.canDo(skill) ||
               scoreAt(point, skill).rate < remnant * scoreAt(result.baseline(), skill).rate;
    });
}

Field retrievalField(const ContextResult& result)
{
    const Quantity quantity{
        .key = "retrieval",
        .name = "Retrieval score",
        .meaning = formatted(
            "A head's mean weight on the token that is to be recalled next. It retrieves from {:g} on.",
            RetrievingHead::threshold)};
    return fieldOfHeads(quantity, result.layers, result.heads, [](const RetrievingHead& head) {
        return FieldCell{.value = head.score, .retrieves = head.score >= RetrievingHead::threshold};
    });
}

} // namespace ga
