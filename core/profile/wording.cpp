#include "core/profile/wording.h"

#include "core/base/format.h"
#include "core/profile/field.h"
#include "core/profile/loss_check.h"
#include "core/profile/sinks.h"

#include <algorithm>
#include <set>

namespace ga {
namespace {

/// Nearer than this, two γ's are not worth telling apart.
constexpr double sameGamma = 0.02;

std::string gradeSentence(const Decay& decay)
{
    const Fit& fit = decay.fit;
    if (fit.grade() == Grade::None)
        return formatted("The curve is flat on distances {} to {}.", fit.range.low, fit.range.high);
    return formatted("A power law is a {} fit on distances {} to {} (R² = {:.3f}){}.", nameOf(fit.grade()),
                     fit.range.low, fit.range.high, fit.r2,
                     fit.grade() == Grade::Poor ? ", so γ describes this model only loosely" : "");
}

/// "0.97 (95%: 0.93 to 1.01)".
std::string withInterval(const Decay& decay)
{
    const Interval ends = shownInterval(decay.ci, decay.ciFit).ends;
    return formatted("{:.2f}{}", decay.fit.gamma,
                     ends.valid() ? formatted(" (95%: {:.2f} to {:.2f})", ends.low, ends.high) : "");
}

std::string_view phaseClause(Phase phase)
{
    if (phase == Phase::A)
        return "so the model is in Phase A: its attention has a heavy tail and looks far";
    return phase == Phase::B ? "so the model is in Phase B: its attention concentrates nearby"
                             : "which takes in 1, so the phase is undecided";
}

/// "layer 3", "layers 2 to 11", or "8 layers from 2 to 27".
std::string layersText(const std::set<int>& layers)
{
    const int low = *layers.begin();
    const int high = *layers.rbegin();
    if (low == high)
        return formatted("layer {}", low);
    return high - low + 1 == std::ssize(layers)
               ? formatted("layers {} to {}", low, high)
               : formatted("{} layers from {} to {}", layers.size(), low, high);
}

std::string tokenText(const SinkToken& token)
{
    constexpr int longest = 16;
    std::string text;
    for (const char letter : token.text)
        text += letter == '\n'   ? "↵"
                : letter == '\t' ? "⇥"
                                 : std::string(1, letter >= 0 && letter < ' ' ? ' ' : letter);
    if (const std::size_t start = text.find_first_not_of(' '); start != std::string::npos)
        text.erase(0, start);
    else if (!text.empty())
        return "a space";
    return text.empty() ? formatted("id {}", token.id) : formatted("“{:.{}}”", text, longest);
}

std::string furtherSinksText(const Profile& profile)
{
    constexpr std::size_t mostNamed = 2;
    const std::vector<SinkToken> tokens = sinkTokensOf(profile);
    std::set<int> layers;
    for (const FoundSink& sink : profile.sinks)
        layers.insert(sink.layer);
    std::string names;
    for (const SinkToken& token : std::span(tokens).first(std::min(mostNamed, tokens.size())))
        names += (names.empty() ? "" : " and ") + tokenText(token);
    return formatted("further sinks{}{}, in {}",
                     names.empty()               ? ""
                     : tokens.size() > mostNamed ? ", chiefly "
                                                 : ", ",
                     names, layersText(layers));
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
            text += formatted(" γ is {} to the left and {} to the right.", gammaOf(first), gammaOf(second));
        else
            text += formatted(" The whole mixes two kinds of layer: γ is {} in those with a window of {}, "
                              "and {} in the full ones.",
                              gammaOf(first), widestWindow(model), gammaOf(second));
    }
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

std::string designOf(const ModelFacts& model)
{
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

std::string answerOf(const Profile& profile, const Analysis& analysis)
{
    const Decay& decay = analysis.pairs;
    if (isGuessing(profile))
        return formatted("The model does little better on this text than by guessing: it is untrained, its "
                         "tokenizer is the "
                         "wrong one, or its weights were misread.{}",
                         decay.fit.valid() ? formatted(" Its γ of {} gets no grade.", withInterval(decay))
                                           : "");
    if (!decay.fit.valid())
        return "Too few distances carry any attention for a fit. Widen the fit range or use longer input.";
    return formatted("γ is {}: a token twice as far back gets {:.0f}% as much attention. {}",
                     withInterval(decay), 100 * std::exp2(-decay.fit.gamma), gradeSentence(decay));
}

std::string explain(const Profile& profile, const Analysis& analysis)
{
    std::string text = answerOf(profile, analysis);
    if (profile.firstSinkOnly())
        text += formatted(" {}", firstSinkSentence);
    if (analysis.pairs.fit.valid() && std::isfinite(analysis.pairs.uniformGamma))
        text += ' ' + baselineSentence(analysis.pairs);
    if (!analysis.heads.empty())
        text += formatted(" Of all attention, {}.", describeSinks(profile, analysis));
    text += designSentences(profile.model, analysis);
    if (const std::size_t all = attentionLayers(profile.model).size(); profile.layers.size() < all)
        text += formatted(" Only {} of {} layers are measured so far.", profile.layers.size(), all);
    return text;
}

std::string explainAtlasGamma(const Analysis& analysis)
{
    if (!analysis.anchored || !analysis.anchored->fit.valid())
        return {};
    const Decay& decay = *analysis.anchored;
    std::string text = formatted("The atlas γ is {}, {}.", withInterval(decay), phaseClause(phaseOf(decay)));
    if (decay.graded)
        text += ' ' + gradeSentence(decay);
    text += ' ' + padeSentence(decay.fit.gamma, analysis.prediction);
    if (decay.fit.range != atlasRange)
        text += formatted(" The atlas fits distances {} to {}, and a shorter range can move it.",
                          atlasRange.low, atlasRange.high);
    return text;
}

std::string describeSinks(const Profile& profile, const Analysis& analysis)
{
    const auto meanIfAny = [&](Measure measure) {
        return applies(analysis, measure) ? meanOf(analysis, measure) : 0;
    };
    const auto percent = [](double share) {
        return formatted("{:.{}f}%", 100 * std::max(share, 0.0), share > 0 && share < 0.0095 ? 1 : 0);
    };
    const double last = meanIfAny(Measure::LastTokenMass);
    const double further = meanIfAny(Measure::FurtherSinkMass);
    // An encoder's profile from version 1.0 does not tell its two outer sinks apart.
    const bool together = profile.model.encoder && !applies(analysis, Measure::LastTokenMass);
    std::vector<std::string> parts{formatted("{} is on the first token{}",
                                             percent(meanIfAny(Measure::SinkMass) - last - further),
                                             together ? " and the last" : "")};
    if (applies(analysis, Measure::LastTokenMass))
        parts.push_back(percent(last) + " on the last");
    if (applies(analysis, Measure::LearnedSinkMass))
        parts.push_back(percent(meanIfAny(Measure::LearnedSinkMass)) + " on the learned sinks");
    constexpr double worthNaming = 0.001;
    if (further >= worthNaming && !profile.sinks.empty())
        parts.push_back(formatted("{} on {}", percent(further), furtherSinksText(profile)));
    std::string text = parts[0];
    for (std::size_t index = 1; index < parts.size(); ++index)
        text += (index + 1 < parts.size() ? ", " : " and ") + parts[index];
    if (further >= worthNaming || profile.firstSinkOnly())
        return text;
    return text + (profile.sinks.empty() ? "; no further sink was found" : "; further sinks hold under 0.1%");
}

std::string describeLoss(const Profile& profile)
{
    return profile.loss ? formatted("{:.2f} nats on {} tokens; guessing gives {:.2f}", profile.loss->nats,
                                    profile.loss->tokens, guessingLoss(profile.model))
                        : "";
}

std::string_view explainTwoGammas()
{
    return "γ averages over every pair of tokens at a distance, in rows of every length. The atlas γ follows "
           "one early "
           "place from ever later queries, whose rows share their weight among more and more keys, which "
           "adds a "
           "decay of its own. So the two differ, and only the atlas γ can stand beside the published ones.";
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
    refine([&](std::size_t index) {
        return std::string(results[index].profile.firstSinkOnly() ? firstSinkLabel : "all sinks");
    });
    refine([&](std::size_t index) { return formatted("θ × {:g}", results[index].profile.run.thetaScale); });
    refine([&](std::size_t index) { return formatted("{} tokens", results[index].profile.input.length); });
    refine([&](std::size_t index) { return formatted("no. {}", index + 1); });
    return names;
}

bool sameDesign(const ModelFacts& one, const ModelFacts& other)
{
    return designOf(one) == designOf(other);
}

std::string whichLooksFarther(const Compared& one, const Compared& other)
{
    const std::vector<std::string> names = distinctNames({one, other});
    const std::array<const Decay*, 2> decays{&one.analysis.pairs, &other.analysis.pairs};
    for (const int side : {0, 1}) {
        if (!decays[side]->fit.valid() || !decays[side]->graded)
            return formatted("{} has no γ to go by, as it only guesses or its input is too short.",
                             names[side]);
    }
    const int far = decays[0]->fit.gamma <= decays[1]->fit.gamma ? 0 : 1;
    const Decay& low = *decays[far];
    const Decay& high = *decays[1 - far];
    const double gap = high.fit.gamma - low.fit.gamma;
    const bool clear = gap >= sameGamma && !(gap <= std::hypot(low.ci.width(), high.ci.width()) / 2);
    return formatted("{} {} {}: its γ is {}, against {}.", names[far],
                     clear ? "looks farther than" : "looks about as far as", names[1 - far],
                     withInterval(low), withInterval(high));
}

std::vector<std::string> comparisonWarnings(const std::vector<Compared>& results, CurveKind kind)
{
    std::vector<std::string> warnings;
    // A base and its fine-tune, or one model at two θ's, differ in just what the user wants to compare.
    const bool oneModel = std::ranges::all_of(results, [&](const Compared& one) {
        return sameWeights(one.profile.identity, results[0].profile.identity);
    });
    const bool oneDesign =
        differences(results, [](const Compared& one) { return designOf(one.profile.model); }).empty();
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

    if (!differences(results, [](const Compared& one) {
             return std::string(nameOf(one.profile.run.sinks));
         }).empty())
        warnings.emplace_back("Some keep only the first token apart as a sink, and cannot be compared with "
                              "the others. Measure those again.");

    const std::string precisions =
        differences(results, [](const Compared& one) { return one.profile.run.precision; });
    if (!precisions.empty())
        warnings.push_back(formatted("The precisions differ ({}), which alone can move γ.", precisions));
    return warnings;
}

} // namespace ga
