#include "core/profile/wording.h"

#include "core/base/format.h"
#include "core/profile/field.h"

#include <algorithm>
#include <numeric>

namespace ga {
namespace {

/// Nearer than this, two γ's are not worth telling apart.
constexpr double sameGamma = 0.02;

std::string gradeSentence(const Decay& decay)
{
    const Fit& fit = decay.fit;
    if (fit.grade() == Grade::None)
        return formatted("The {} curve is flat on distances {} to {}.", nameOf(decay.kind), fit.range.low,
                         fit.range.high);
    return formatted("A power law is a {} fit to the {} curve on distances {} to {} (R² = {:.3f}){}.",
                     nameOf(fit.grade()), nameOf(decay.kind), fit.range.low, fit.range.high, fit.r2,
                     fit.grade() == Grade::Poor ? ", so γ describes this model only loosely" : "");
}

std::string phaseSentence(const Decay& decay)
{
    const double gamma = decay.fit.gamma;
    if (decay.kind == CurveKind::Pairs)
        return formatted("Its γ is {:.2f}. There is no anchored γ, so the model has no phase and no place in "
                         "the atlas.",
                         gamma);
    if (phaseOf(decay) == Phase::A)
        return formatted(
            "With γ = {:.2f} the model is in Phase A: its attention has a heavy tail and looks far.", gamma);
    if (phaseOf(decay) == Phase::B)
        return formatted("With γ = {:.2f} the model is in Phase B: its attention concentrates nearby.",
                         gamma);
    const auto [interval, over] = shownInterval(decay.ci.spans(1) ? decay.ci : Interval(), decay.ciFit);
    if (!interval.valid())
        return "With γ = 1 the model is on the boundary, so its phase is undecided.";
    return formatted(
        "γ is {:.2f}, but its interval over the {} ({:.2f} to {:.2f}) spans 1, so the phase is undecided.",
        gamma, over, interval.low, interval.high);
}

std::string baselineSentence(const Decay& decay)
{
    const double gap = decay.fit.gamma - decay.uniformGamma;
    // Adding 0 turns −0 into 0.
    const double uniform = std::round(decay.uniformGamma * 100) / 100 + 0.0;
    if (std::abs(gap) < sameGamma || decay.ci.spans(decay.uniformGamma))
        return formatted(
            "Evenly spread attention gives about the same, {:.2f}, as an untrained model does, so "
            "this γ alone shows nothing learned.",
            uniform);
    return formatted(
        "This γ is {:.2f} {} the {:.2f} of evenly spread attention, so attention falls off {} than an "
        "untrained model's.",
        std::abs(gap), gap > 0 ? "above" : "below", uniform, gap > 0 ? "faster" : "more slowly");
}

std::string padeSentence(double gamma, const Prediction& prediction)
{
    if (std::isnan(prediction.gammaPade))
        return "γ_Padé is not applicable without rotary positions.";
    const double gap = gamma - prediction.gammaPade;
    return formatted("It lies {:.2f} {} γ_Padé ({:.2f} at T = {}), which {}.", std::abs(gap),
                     gap > 0 ? "above" : "below", prediction.gammaPade, prediction.length, standing::pade);
}

/// Empty unless one of several sequences has most of the anchored attention at the last distance.
std::string outlierSentence(const Profile& profile)
{
    const std::vector<int> distances = profile.anchors().distances;
    std::vector<double> far(profile.input.sequences);
    for (const LayerCurves& layer : profile.layers) {
        for (std::size_t row = 0; row < layer.anchored.size() / distances.size(); ++row)
            far[row % far.size()] += layer.anchored[(row + 1) * distances.size() - 1];
    }
    const auto most = std::ranges::max_element(far);
    const double share = *most / std::reduce(far.begin(), far.end());
    if (far.size() < 4 || !(share > 0.5))
        return {};
    return formatted(
        " Sequence {} of {} alone has {:.0f}% of the anchored attention at distance {}. That lowers γ. "
        "The cause may be a second sink among the anchored keys, or a phrase that recurs there.",
        most - far.begin() + 1, far.size(), 100 * share, distances.back());
}

/// Each starts with a space.
std::string designSentences(const ModelFacts& model, const Analysis& analysis)
{
    std::string text;
    const auto gammaOf = [](const PartResult& one) {
        return one.pairs.fit.valid() ? formatted("{:.2f}", one.pairs.fit.gamma) : "unknown";
    };
    for (std::size_t at = 0; at + 1 < analysis.parts.size(); at += 2) {
        const PartResult& first = analysis.parts[at];
        const PartResult& second = analysis.parts[at + 1];
        if (first.part == Part::Left)
            text += formatted(" The pairs γ is {} to the left and {} to the right.", gammaOf(first),
                              gammaOf(second));
        else
            text += formatted(
                " The whole mixes two kinds of layer: the pairs γ is {} in those with a window of {}, "
                "and {} in the full ones.",
                gammaOf(first), widestWindow(model), gammaOf(second));
    }
    if (const std::string sinks = describeSinks(analysis); !sinks.empty())
        text += formatted(" Of all attention, {}.", sinks);
    if (const auto without = model.layers - std::ssize(attentionLayers(model)); without > 0)
        text += formatted(" No mean counts the layers without attention, {} of {}.", without, model.layers);
    return text;
}

Range fittedRange(const Analysis& analysis, CurveKind kind)
{
    if (kind == CurveKind::Pairs)
        return analysis.pairs.fit.range;
    return analysis.anchored ? analysis.anchored->fit.range : Range{};
}

std::string designOf(const Compared& result)
{
    const ModelFacts& model = result.profile.model;
    std::string design = formatted("{} {} {} {} {} {} {}", model.type, model.layers, model.heads,
                                   model.kvHeads, model.headSize, model.hiddenSize, model.experts);
    for (const AttentionLayer& layer : attentionLayers(model))
        design += formatted(" {}/{}", layer.heads, layer.window);
    return design;
}

/// "a, b": the different values that `describe` gives; empty if they all agree.
template <typename Describe>
std::string differences(const std::vector<Compared>& results, const Describe& describe)
{
    std::vector<std::string> seen;
    std::string list;
    for (const Compared& result : results) {
        const std::string text = describe(result);
        if (std::ranges::find(seen, text) != seen.end())
            continue;
        list += (seen.empty() ? "" : "; ") + text;
        seen.push_back(text);
    }
    return seen.size() > 1 ? list : "";
}

} // namespace

std::string explain(const Profile& profile, const Analysis& analysis)
{
    const bool anchored = analysis.anchored && analysis.anchored->fit.valid();
    const Decay& decay = anchored ? *analysis.anchored : analysis.pairs;
    if (!decay.fit.valid())
        return "Too few distances carry any attention for a fit. Widen the fit range or use longer input.";

    std::string text = gradeSentence(decay) + ' ' + phaseSentence(decay);
    if (std::isfinite(decay.uniformGamma))
        text += ' ' + baselineSentence(decay);
    if (anchored)
        text += ' ' + padeSentence(decay.fit.gamma, analysis.prediction);
    if (anchored && decay.fit.range != atlasRange)
        text += formatted(" The atlas fits distances {} to {}, and a shorter range can move γ.",
                          atlasRange.low, atlasRange.high);
    if (anchored)
        text += outlierSentence(profile);
    text += designSentences(profile.model, analysis);
    if (const std::size_t all = attentionLayers(profile.model).size(); profile.layers.size() < all)
        text += formatted(" Only {} of {} layers are measured so far.", profile.layers.size(), all);
    return text;
}

std::string describeSinks(const Analysis& analysis)
{
    const auto percent = [&](Measure measure) { return 100 * meanOf(analysis, measure); };
    if (applies(analysis, Measure::LastTokenMass))
        return formatted("{:.0f}% is on the first token and {:.0f}% on the last",
                         std::max(0.0, percent(Measure::SinkMass) - percent(Measure::LastTokenMass)),
                         percent(Measure::LastTokenMass));
    if (applies(analysis, Measure::LearnedSinkMass))
        return formatted("{:.0f}% is on the first token and {:.0f}% on the learned sinks",
                         percent(Measure::SinkMass), percent(Measure::LearnedSinkMass));
    return {};
}

std::string_view explainTwoGammas()
{
    return "The pairs γ averages over every pair of tokens at a distance, in rows of every length. The "
           "anchored γ follows one early place from ever later queries, whose rows share their weight among "
           "more and more keys, which adds a decay of its own. So the two differ, and only the anchored one "
           "can stand in the atlas.";
}

std::string describeInput(const Input& input)
{
    return formatted("{}, {} × {} tokens", nameOf(input.kind), input.sequences, input.length);
}

std::vector<std::string> toldApart(const std::vector<Compared>& results,
                                   std::string (*labelOf)(const Profile&))
{
    std::vector<std::string> labels;
    std::vector<const ModelIdentity*> identities;
    for (const Compared& result : results) {
        labels.push_back(labelOf(result.profile));
        identities.push_back(&result.profile.identity);
    }
    tellApart(labels, identities);
    return labels;
}

std::vector<std::string> distinctNames(const std::vector<Compared>& results)
{
    std::vector<std::string> names = toldApart(results, [](const Profile& profile) {
        const ModelIdentity& model = profile.identity;
        const std::string revision = model.revision.empty() ? "" : '@' + model.revision;
        return profile.label.empty() ? shortName(model.name) + revision : profile.label;
    });
    // Each detail is added only to names that it tells apart.
    const auto refine = [&](const std::function<std::string(std::size_t)>& detail) {
        const std::vector<std::string> before = names;
        for (std::size_t index = 0; index < before.size(); ++index) {
            bool helps = false;
            for (std::size_t other = 0; other < before.size(); ++other)
                helps |= before[other] == before[index] && detail(other) != detail(index);
            if (helps)
                names[index] += ", " + detail(index);
        }
    };
    refine([&](std::size_t index) { return std::string(nameOf(results[index].profile.input.kind)); });
    refine([&](std::size_t index) { return formatted("θ × {:g}", results[index].profile.run.thetaScale); });
    refine([&](std::size_t index) { return formatted("{} tokens", results[index].profile.input.length); });
    refine([&](std::size_t index) { return formatted("no. {}", index + 1); });
    return names;
}

std::vector<std::string> comparisonWarnings(const std::vector<Compared>& results, CurveKind kind)
{
    std::vector<std::string> warnings;
    // A base and its fine-tune, or one model at two θ's, differ in just what the user wants to compare.
    const bool oneModel = std::ranges::all_of(results, [&](const Compared& one) {
        return sameWeights(one.profile.identity, results[0].profile.identity);
    });
    const bool oneDesign = differences(results, designOf).empty();
    const bool oneTheta =
        differences(results, [](const Compared& one) {
            return formatted("{:.6g}", one.profile.model.theta.value_or(0) / one.profile.run.thetaScale);
        }).empty();
    if (!oneModel && !(oneDesign && oneTheta))
        warnings.push_back(formatted("These are different models, and raw γ across models mixes their "
                                     "training with their {}. The clean "
                                     "control changes one thing within one model.",
                                     oneDesign  ? "θ"
                                     : oneTheta ? "architecture"
                                                : "θ and architecture"));

    const std::string inputs =
        differences(results, [](const Compared& one) { return describeInput(one.profile.input); });
    // Two tokenizers turn one text into different ids, so across models only the description tells.
    const std::string contents = differences(results, [&](const Compared& one) {
        return oneDesign ? one.profile.input.digest : one.profile.input.description;
    });
    if (!inputs.empty())
        warnings.push_back(formatted("The inputs differ ({}).", inputs));
    else if (!contents.empty())
        warnings.emplace_back("The inputs are of one kind and size, but their tokens differ.");

    const std::string ranges = differences(results, [&](const Compared& one) {
        const Range range = fittedRange(one.analysis, kind);
        return range == Range{} ? "none" : formatted("{} to {}", range.low, range.high);
    });
    if (!ranges.empty())
        warnings.push_back(formatted("The fit ranges differ ({}), which alone can move γ.", ranges));

    const std::string protocols = differences(results, [&](const Compared& one) {
        if (kind == CurveKind::Anchored)
            return formatted("anchor width {}", one.profile.run.anchorWidth);
        return std::string(one.analysis.pairs.sampling == Sampling::Binned ? "binned" : "every distance");
    });
    if (!protocols.empty())
        warnings.push_back(formatted("The protocols differ ({}).", protocols));

    const std::string precisions =
        differences(results, [](const Compared& one) { return one.profile.run.precision; });
    if (!precisions.empty())
        warnings.push_back(formatted("The precisions differ ({}), which alone can move γ.", precisions));
    return warnings;
}

} // namespace ga
