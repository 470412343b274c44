#include "core/profile/precision_trial.h"

#include "core/base/format.h"
#include "core/model/backend.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_run.h"
#include "core/source/model_source.h"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

constexpr int trialLength = 256;

/// The 95th percentile of how far the well-fitted heads' γ's move.
double headShift(const Analysis& exact, const Analysis& rounded)
{
    std::vector<double> shifts{0};
    for (auto other = rounded.heads.begin(); const HeadResult& head : exact.heads) {
        const double shift = std::abs(head.pairs.gamma - (other++)->pairs.gamma);
        if (gradeOf(head.pairs.r2) >= Grade::Coarse && !head.thinTail())
            shifts.push_back(std::isnan(shift) ? INFINITY : shift);
    }
    std::ranges::sort(shifts);
    return shifts[shifts.size() * 95 / 100];
}

} // namespace

double trialSeconds(const ProfilePlan& plan)
{
    // Two or three runs, in which reading the weights takes about as long as the tokens do.
    return std::max(1.0,
                    3.0 * trialLength / plan.shape.length / plan.shape.sequences * plan.estimate.seconds);
}

PrecisionTrial tryPrecisions(const ProfileRequest& request, const Job& job)
{
    // Half of what γ may move by in the whole run, as the trial is short.
    constexpr double safeShift = 0.005;
    constexpr double safeHeadShift = 0.05;
    constexpr double worthwhile = 0.9;
    ModelSource source(request.model, job);
    const auto inPrecision = [&](Precision precision) {
        ProfileRequest changed = request;
        changed.engine.precision = precision;
        return changed;
    };
    const auto secondsIn = [&](Precision precision) {
        return ProfileRun(source, inPrecision(precision), job).plan().estimate.seconds;
    };
    const double exactSeconds = secondsIn(Precision::Fp32);
    std::vector<std::pair<double, Precision>> faster;
    for (const Precision precision : {Precision::Bf16, Precision::Int8}) {
        std::vector<std::string> notes;
        if (makeBackend(inPrecision(precision).engine, notes)->precision() != precision)
            continue;
        if (const double seconds = secondsIn(precision); seconds < worthwhile * exactSeconds)
            faster.emplace_back(seconds, precision);
    }
    std::ranges::sort(faster);
    if (faster.empty())
        return {.sentence = "No other precision is much faster on this machine."};

    const int length = std::min(trialLength, ProfileRun(source, request, job).shape().length);
    double step = 0;
    const auto trialIn = [&](Precision precision) {
        ProfileRequest trial = inPrecision(precision);
        trial.input.length = length;
        trial.input.sequences = 1;
        trial.fitRange.reset();
        trial.curvesOnly = true;
        const double steps = static_cast<double>(faster.size()) + 1;
        const Job part = job.step(step / steps, (step + 1) / steps, formatted("{}: ", nameOf(precision)));
        ++step;
        return analyseBriefly(ProfileRun(source, trial, job).profile(part));
    };
    const Analysis exact = trialIn(Precision::Fp32);
    PrecisionTrial result;
    for (const auto& [seconds, precision] : faster) {
        const Analysis rounded = trialIn(precision);
        const double heads = headShift(exact, rounded);
        const double shift = std::abs(rounded.pairs.fit.gamma - exact.pairs.fit.gamma);
        if (shift <= safeShift && heads <= safeHeadShift)
            return {
                precision,
                formatted("{} is safe for this model: in a trial γ moved by {:.3f}. It saves about {} of {}.",
                          nameOf(precision), shift, formatSeconds(exactSeconds - seconds),
                          formatSeconds(exactSeconds))};
        result.sentence =
            formatted("Keep fp32 for this model: in {} γ moved by {:.3f}, and some heads' by {:.2f}.",
                      nameOf(precision), shift, heads);
    }
    return result;
}

} // namespace ga
