#include "core/experiments/window_cost/window_cost.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/experiments/common/statistics.h"
#include "core/model/model.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_run.h"

#include "core/experiments/common/timing.h"
#include <algorithm>

namespace ga {
namespace {

constexpr int refinements = 2;

/// Distances 0 … D take a window of D + 1. It is 0 if there is no D_f.
int windowOf(const Prediction& prediction)
{
    return std::isfinite(prediction.window) ? static_cast<int>(prediction.window) + 1 : 0;
}

std::vector<int> doublings(int length)
{
    std::vector<int> windows;
    for (int window = 16; window < length; window *= 2)
        windows.push_back(window);
    return windows;
}

std::vector<double> lossesUnder(const Intervention& intervention, Model& model, const Input& input,
                                const Job& job)
{
    Pass pass{lossSequences(input)};
    for (Sequence& sequence : pass.sequences)
        sequence.intervention = &intervention;
    return sequenceLosses(model.run(pass, job));
}

WindowPoint pointOf(int window, bool keepSink, const std::vector<double>& losses,
                    const std::vector<double>& fullLosses, const Profile& profile)
{
    const auto [rise, ci] = effectOf(fullLosses, losses);
    return {window,
            meanOf(losses),
            std::expm1(rise),
            {std::expm1(ci.low), std::expm1(ci.high)},
            cacheBytes(profile.model, profile.input.length, window, keepSink)};
}

/// Beside full attention and D_f's.
double windowsToTry(const WindowCostRequest& request, int length)
{
    return static_cast<double>(request.windows.empty() ? doublings(length).size() + refinements
                                                       : request.windows.size());
}

/// Halfway from the smallest sufficient window to the next smaller one, or to 0.
int windowToTry(const WindowCostResult& result)
{
    const WindowPoint& enough = result.sufficient();
    const int below = &enough == result.points.data() ? 0 : std::prev(&enough)->window;
    return (below + enough.window + 1) / 2;
}

} // namespace

const WindowPoint& WindowCostResult::sufficient() const
{
    auto point = std::prev(points.end());
    while (point != points.begin() && std::prev(point)->excess <= tolerance)
        --point;
    return *point;
}

const WindowPoint* WindowCostResult::predicted() const
{
    const auto point = std::ranges::find(points, windowOf(prediction), &WindowPoint::window);
    return point == points.end() ? nullptr : &*point;
}

WindowVerdict WindowCostResult::verdict() const
{
    const WindowPoint* point = predicted();
    if (!point)
        return WindowVerdict::None;
    if (point->excess > tolerance)
        return WindowVerdict::TooSmall;
    return 2 * sufficient().window <= point->window ? WindowVerdict::TooLarge : WindowVerdict::Right;
}

std::uint64_t cacheBytes(const ModelFacts& model, int length, int window, bool keepSink)
{
    const int kept = window > 0 ? window + (keepSink ? 1 : 0) : length;
    std::uint64_t bytes = 0;
    for (const AttentionLayer& layer : attentionLayers(model))
        bytes += cachedNumberBytes * std::min({kept, layer.window > 0 ? layer.window : length, length}) *
                 layer.kvHeads * layer.cachedSize;
    return bytes;
}

double windowCostSeconds(const WindowCostRequest& request, const Job& job)
{
    const Timing timing(request.profile.model, request.profile.engine, job);
    const InputShape shape = plannedShape(request.profile.input, timing.facts());
    return (2 + windowsToTry(request, shape.length)) * timing.pass(shape, shape.length);
}

WindowCostResult runWindowCost(const WindowCostRequest& request, const Job& job)
{
    const std::vector<int> asked = checkedSettings(request.windows, "window", 1, limits::sequenceLength);
    if (!(request.tolerance > 0 && request.tolerance <= 1 && request.share > 0 && request.share <= 1))
        fail("the tolerance and the share of D_f must each be above 0 and at most 1.");
    ModelSource source(request.profile.model, job);
    causalModelFacts(source);
    ProfileRequest unscaled = request.profile;
    unscaled.thetaScale = 1;
    unscaled.curvesOnly = true;
    ProfileRun run(source, unscaled, job);
    const double passes = 2 + windowsToTry(request, run.shape().length);

    const ProfileWithNextTokens whole =
        run.measure(1, nextTokenRequests, job.step(0, 1 / passes, "Full attention: "));
    const Profile& profile = whole.profile;
    const int length = profile.input.length;
    const std::vector<double> fullLosses = sequenceLosses(whole.nextTokens);
    WindowCostResult result{.provenance = provenanceOf(profile),
                            .keepSink = request.keepSink,
                            .tolerance = request.tolerance,
                            .points = {pointOf(length, false, fullLosses, fullLosses, profile)}};
    if (const std::optional<Decay> anchored = modelAnchoredDecay(profile);
        anchored && anchored->fit.valid()) {
        result.anchored = static_cast<const PowerLaw&>(anchored->fit);
        result.prediction =
            predict(noValue, profile.anchors().distances.back(), request.share, anchored->fit.gamma);
    }
    if (!asked.empty() && asked.back() >= length)
        result.provenance.notes.push_back(
            formatted("On {} tokens, a window of {} or more is full attention.", length, length));

    Model model(source.config(), source.tensors(job), unscaled.engine);
    const auto measure = [&](int window) {
        const auto place = std::ranges::lower_bound(result.points, window, {}, &WindowPoint::window);
        if (window < 1 || window >= length || place->window == window)
            return;
        const auto done = static_cast<double>(result.points.size());
        const Job progress = job.step(done / passes, (done + 1) / passes, formatted("Window {}: ", window));
        const Intervention narrow = uniformWindow(model.facts(), window, request.keepSink);
        result.points.insert(place, pointOf(window, request.keepSink,
                                            lossesUnder(narrow, model, profile.input, progress), fullLosses,
                                            profile));
    };
    for (const int window : asked.empty() ? doublings(length) : asked)
        measure(window);
    measure(windowOf(result.prediction));
    for (int step = 0; asked.empty() && step < refinements; ++step)
        measure(windowToTry(result));
    return result;
}

} // namespace ga
