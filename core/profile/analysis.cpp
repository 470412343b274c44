#include "core/profile/analysis.h"

#include "core/profile/curves.h"
#include "core/profile/head_sums.h"
#include "core/profile/loss_check.h"
#include "core/profile/parts.h"

#include <algorithm>
#include <map>

namespace ga {
namespace {

constexpr int defaultFitStart = 8;

/// The farthest distance at which any of these layers can attend.
int reachOf(const Profile& profile, std::span<const AttentionLayer> layers)
{
    const int last = profile.distances() - 1;
    int reach = layers.empty() ? last : 0;
    for (const AttentionLayer& layer : layers)
        reach = std::max(reach, layer.window > 0 ? std::min(last, layer.window - 1) : last);
    return reach;
}

Range insideWindow(const Profile& profile, std::span<const AttentionLayer> layers, Range range)
{
    return {range.low, std::min(range.high, reachOf(profile, layers))};
}

Range insideWindow(const Profile& profile, const AttentionLayer& layer, Range range)
{
    return insideWindow(profile, {&layer, 1}, range);
}

/// Layers with the same window share a plan.
class FitPlans {
public:
    FitPlans(const Profile& profile, const FitOptions& options)
    {
        const Range range = fitRangeOf(profile, options);
        for (const AttentionLayer& layer : measuredLayers(profile)) {
            const Range own = insideWindow(profile, layer, range);
            m_ofLayer.push_back(&m_plans.try_emplace(own.high, profile, own, options.sampling).first->second);
        }
    }

    /// By a layer's place in the profile's `layers`.
    const FitPlan& operator[](std::size_t place) const { return *m_ofLayer[place]; }

private:
    std::map<int, FitPlan> m_plans;
    std::vector<const FitPlan*> m_ofLayer;
};

std::optional<Decay> fitAnchored(const Profile& profile, std::span<const float> values,
                                 std::span<const AttentionLayer> layers)
{
    if (values.empty())
        return {};
    Decay decay = anchoredDecay(anchoredCurve(profile, values), profile.run.anchorWidth, {});
    decay.uniform = uniformAnchoredOf(profile, layers);
    decay.uniformGamma = fitPoints(decay.uniform, atlasRange).gamma;
    decay.graded = !isGuessing(profile);
    return decay;
}

std::optional<Decay> fitAnchoredWithIntervals(const Profile& profile, std::span<const float> values,
                                              std::span<const AttentionLayer> layers)
{
    std::optional<Decay> decay = fitAnchored(profile, values, layers);
    if (decay) {
        decay->ci = anchoredInterval(profile, SequenceJackknife(profile.input.sequences), decay->fit, values);
        decay->ciFit = pointInterval(decay->fit);
    }
    return decay;
}

Prediction predictionOf(const Profile& profile, const std::optional<Decay>& anchored)
{
    const bool rotary = profile.model.position == PositionScheme::Rotary;
    const double theta = rotary ? profile.model.theta.value_or(noValue) : noValue;
    const int length = anchored ? profile.anchors().distances.back() : defaultPadeLength;
    if (anchored && anchored->fit.valid())
        return predict(theta, length, defaultWindowShare, anchored->fit.gamma);
    return {.theta = theta, .length = length, .gammaPade = padeGamma(theta, length)};
}

void addIntervals(Decay& pairs, const Profile& profile, std::span<const float> binned)
{
    pairs.ci = pairsInterval(SequenceJackknife(profile.input.sequences), pairs.fit, binned);
    pairs.ciFit = pointInterval(pairs.fit);
}

std::vector<double> headCurve(const AttentionLayer& layer, const LayerCurves& curves, int head, Part part)
{
    const std::span stored = headSlice(layer, pairsOf(curves, part), head);
    return {stored.begin(), stored.end()};
}

std::shared_ptr<const Profile> borrowed(const Profile& profile)
{
    return {std::shared_ptr<const Profile>(), &profile};
}

} // namespace

Range defaultFitRange(const Profile& profile)
{
    return {defaultFitStart, std::min(profile.input.length / 2, widestFitRange(profile).high)};
}

Range widestFitRange(const Profile& profile)
{
    return {1, reachOf(profile, attentionLayers(profile.model))};
}

Range fitRangeOf(const Profile& profile, const FitOptions& options)
{
    const Range asked = options.range.value_or(profile.fitRange.value_or(defaultFitRange(profile)));
    const Range widest = widestFitRange(profile);
    return {std::max(asked.low, widest.low), std::min(asked.high, widest.high)};
}

const HeadResult* Analysis::head(int layer, int head) const
{
    const auto placeOf = [](const HeadResult& one) { return std::pair(one.layer, one.head); };
    const auto found = std::ranges::lower_bound(heads, std::pair(layer, head), {}, placeOf);
    return found != heads.end() && placeOf(*found) == std::pair(layer, head) ? &*found : nullptr;
}

/// What no fit range changes.
struct Analyzer::Sums {
    std::vector<AttentionLayer> layers; ///< as far as they are measured
    std::vector<HeadSums> heads;
    std::vector<std::size_t> placeOf; ///< for each head, its layer's place in `layers`
    std::vector<double> meanCurve;
    std::vector<double> uniform;
    std::optional<Decay> anchored;
    Prediction prediction;
    std::vector<PartCurves> parts;
};

Analyzer::Analyzer(std::shared_ptr<const Profile> profile)
    : Analyzer(std::move(profile), Sampling::EveryDistance)
{
}

Analyzer::Analyzer(std::shared_ptr<const Profile> profile, Sampling finest) : m_profile(std::move(profile))
{
    const Profile& measured = *m_profile;
    const FitPlan all(measured, {1, measured.distances() - 1}, finest);
    Sums sums{.layers = measuredLayers(measured), .meanCurve = std::vector<double>(measured.distances())};
    for (std::size_t place = 0; place < sums.layers.size(); ++place)
        sums.placeOf.insert(sums.placeOf.end(), sums.layers[place].heads, place);
    const double share = 1 / std::max(1.0, static_cast<double>(sums.placeOf.size()));
    for (std::size_t place = 0; place < sums.layers.size(); ++place) {
        const AttentionLayer& layer = sums.layers[place];
        for (int head = 0; head < layer.heads; ++head) {
            sums.heads.emplace_back(measured, all, layer, measured.layers[place], head);
            const std::span curve = headSlice(layer, measured.layers[place].pairs, head);
            for (std::size_t distance = 0; distance < curve.size(); ++distance)
                sums.meanCurve[distance] += share * curve[distance];
        }
    }
    sums.uniform = uniformPairsOf(measured, sums.layers);
    sums.anchored = fitAnchored(measured, meanAnchored(measured), sums.layers);
    sums.prediction = predictionOf(measured, sums.anchored);
    sums.parts = partsOf(measured);
    m_sums = std::make_shared<const Sums>(std::move(sums));
}

Analysis Analyzer::fit(const FitOptions& options) const
{
    const ModelFacts& model = profile().model;
    Analysis analysis{.layers = model.layers,
                      .headsPerLayer = model.heads,
                      .pairs = pairsDecay(m_sums->meanCurve, m_sums->uniform, fitRangeOf(profile(), options),
                                          options.sampling),
                      .anchored = m_sums->anchored,
                      .prediction = m_sums->prediction,
                      .headsByLayer = headsByLayer(model)};
    analysis.pairs.graded = !isGuessing(profile());

    if (!analysis.headsByLayer.empty())
        std::ranges::transform(model.layerFacts, std::back_inserter(analysis.mixers), &LayerFacts::mixer);
    const Range range = fitRangeOf(profile(), options);
    for (const PartCurves& part : m_sums->parts)
        analysis.parts.push_back({part.part, part.heads,
                                  pairsDecay(part.pairs, part.uniform,
                                             insideWindow(profile(), part.layers, range), options.sampling),
                                  fitAnchored(profile(), part.anchored, part.layers)});

    const FitPlans plans(profile(), options);
    std::vector<double> trusted;
    analysis.heads.reserve(m_sums->heads.size());
    for (std::size_t i = 0; i < m_sums->heads.size(); ++i) {
        const std::size_t place = m_sums->placeOf[i];
        HeadResult& head = analysis.heads.emplace_back(m_sums->heads[i].fit(plans[place]));
        if (const LayerCurves& curves = profile().layers[place]; hasSides(curves)) {
            const AttentionLayer& layer = m_sums->layers[place];
            for (const auto& [side, law] : {std::pair(Part::Left, &head.left), {Part::Right, &head.right}})
                *law = static_cast<const PowerLaw&>(fitCurve(headCurve(layer, curves, head.head, side),
                                                             insideWindow(profile(), layer, range),
                                                             options.sampling));
        }
        if (head.pairs.grade() >= Grade::Coarse)
            trusted.push_back(head.pairs.gamma);
    }
    analysis.headGammas = quartilesOf(std::move(trusted));
    return analysis;
}

Analysis Analyzer::fitWithIntervals(const FitOptions& options, const Job& job) const
{
    Analysis analysis = fit(options);
    const SequenceJackknife jackknife(profile().input.sequences);
    addIntervals(analysis.pairs, profile(), meanBinned(profile(), analysis.pairs.fit.range));
    analysis.anchored = modelAnchoredDecay(profile());
    for (auto result = analysis.parts.begin(); const PartCurves& part : m_sums->parts) {
        addIntervals(result->pairs, profile(), part.binned);
        (result++)->anchored = fitAnchoredWithIntervals(profile(), part.anchored, part.layers);
    }

    const FitPlans plans(profile(), options);
    for (std::size_t i = 0; i < analysis.heads.size(); ++i) {
        job.report("Intervals", static_cast<double>(i) / static_cast<double>(analysis.heads.size()));
        HeadResult& head = analysis.heads[i];
        const std::size_t place = m_sums->placeOf[i];
        const AttentionLayer& layer = m_sums->layers[place];
        const LayerCurves& curves = profile().layers[place];
        Fit fit{head.pairs};
        m_sums->heads[i].fit(plans[place], &fit.points);
        head.ci = pairsInterval(jackknife, fit, headSlice(layer, curves.binned, head.head));
        const std::span anchored = headSlice(layer, curves.anchored, head.head);
        head.anchoredCi =
            anchoredInterval(profile(), jackknife, fitPoints(anchoredCurve(profile(), anchored)), anchored);
    }
    return analysis;
}

Decay Analyzer::headDecay(int layer, int head, CurveKind kind, const FitOptions& options) const
{
    const auto own = std::ranges::find(m_sums->layers, layer, &AttentionLayer::number);
    if (own == m_sums->layers.end() || head < 0 || head >= own->heads)
        return {.kind = kind};
    const LayerCurves& curves = profile().layers[own - m_sums->layers.begin()];
    if (kind == CurveKind::Pairs)
        return headDecay(layer, head, Part::Full, options);
    return fitAnchoredWithIntervals(profile(), headSlice(*own, curves.anchored, head), {&*own, 1})
        .value_or(Decay{.kind = kind});
}

Decay Analyzer::headDecay(int layer, int head, Part side, const FitOptions& options) const
{
    const auto own = std::ranges::find(m_sums->layers, layer, &AttentionLayer::number);
    if (own == m_sums->layers.end() || head < 0 || head >= own->heads)
        return {};
    const LayerCurves& curves = profile().layers[own - m_sums->layers.begin()];
    if (pairsOf(curves, side).empty())
        return {};
    Decay decay = pairsDecay(headCurve(*own, curves, head, side), uniformPairsOf(profile(), {&*own, 1}),
                             insideWindow(profile(), *own, fitRangeOf(profile(), options)), options.sampling);
    addIntervals(decay, profile(), headSlice(*own, binnedOf(curves, side), head));
    return decay;
}

Analysis analyse(const Profile& profile, const FitOptions& options, const Job& job)
{
    return Analyzer(borrowed(profile)).fitWithIntervals(options, job);
}

Analysis analyseBriefly(const Profile& profile, std::optional<Range> range)
{
    Analysis analysis = Analyzer(borrowed(profile), Sampling::Binned).fit({range});
    const SequenceJackknife jackknife(profile.input.sequences);
    Decay& pairs = analysis.pairs;
    pairs.ci = pairsInterval(jackknife, pairs.fit, meanBinned(profile, pairs.fit.range));
    if (analysis.anchored)
        analysis.anchored->ci =
            anchoredInterval(profile, jackknife, analysis.anchored->fit, meanAnchored(profile));
    return analysis;
}

std::optional<Decay> modelAnchoredDecay(const Profile& profile)
{
    return fitAnchoredWithIntervals(profile, meanAnchored(profile), measuredLayers(profile));
}

} // namespace ga
