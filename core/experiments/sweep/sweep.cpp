#include "core/experiments/sweep/sweep.h"

#include "core/base/error.h"
#include "core/experiments/common/statistics.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_run.h"

#include "core/experiments/common/timing.h"
#include <algorithm>

namespace ga {
namespace {

SweepPoint pointOf(const ProfileWithNextTokens& run, const Job& job)
{
    const Profile& profile = run.profile;
    const Analysis analysis = analyse(profile, {}, job);
    const std::vector<double> losses = sequenceLosses(run.nextTokens);
    SweepPoint point{.scale = profile.run.thetaScale,
                     .theta = analysis.prediction.theta,
                     .pairs = analysis.pairs,
                     .anchored = analysis.anchored,
                     .gammaPade = analysis.prediction.gammaPade,
                     .padeLength = analysis.prediction.length,
                     .loss = meanOf(losses),
                     .lossCi = meanInterval(losses)};
    if (const int trained = profile.model.contextLimit; trained > 1 && profile.input.length > trained) {
        NextTokens within;
        for (const std::vector<NextToken>& answers : run.nextTokens)
            within.emplace_back(answers.begin(), answers.begin() + trained - 1);
        point.trainedLoss = meanOf(sequenceLosses(within));
    }
    for (const HeadResult& head : analysis.heads)
        point.sinkMass += head.sinkMass / static_cast<double>(analysis.heads.size());
    return point;
}

void checkRotary(const ModelFacts& model, const SweepRequest& request)
{
    if (!model.theta)
        fail("{}: the model has no rotary positions, and so no θ to sweep. Use a rotary model.",
             request.profile.model.model);
}

} // namespace

const SweepPoint& SweepResult::baseline() const
{
    const auto own = std::ranges::find(points, 1.0, &SweepPoint::scale);
    return own != points.end() ? *own : *std::ranges::min_element(points, {}, &SweepPoint::loss);
}

double sweepSeconds(const SweepRequest& request, const Job& job)
{
    const Timing timing(request.profile.model, request.profile.engine, job);
    checkRotary(timing.facts(), request);
    const InputShape shape = plannedShape(request.profile.input, timing.facts());
    return static_cast<double>(request.scales.size()) * timing.pass(shape, shape.length);
}

SweepResult runSweep(const SweepRequest& request, const Job& job)
{
    const std::vector<double> scales = checkedSettings(request.scales, "θ scale", 1e-6, 1e6);
    if (scales.empty())
        fail("a sweep needs at least one θ scale.");
    ModelSource source(request.profile.model, job);
    checkRotary(causalModelFacts(source), request);
    ProfileRequest unscaled = request.profile;
    unscaled.thetaScale = 1;
    unscaled.curvesOnly = true;
    ProfileRun profiles(source, unscaled, job);

    SweepResult result;
    const auto count = static_cast<double>(scales.size());
    for (const double scale : scales) {
        const auto done = static_cast<double>(result.points.size());
        const Job progress = job.step(done / count, (done + 1) / count, formatted("θ × {}: ", scale));
        const ProfileWithNextTokens run = profiles.measure(scale, nextTokenRequests, progress.step(0, 0.98));
        if (result.points.empty())
            result.provenance = provenanceOf(run.profile);
        result.points.push_back(pointOf(run, progress.step(0.98, 1)));
    }
    return result;
}

} // namespace ga
