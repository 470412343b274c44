#include "core/profile/output.h"

#include "core/base/format.h"
#include "core/io/files.h"
#include "core/profile/curves.h"
#include "core/profile/field.h"
#include "core/profile/loss_check.h"
#include "core/profile/sinks.h"
#include "core/profile/wording.h"

namespace ga {
namespace {

/// Of this object, which has only ever gained keys. The file has a number of its own.
constexpr int reportFormat = 1;

json::value wholeJson(double value)
{
    return std::isfinite(value) ? json::value(std::llround(value)) : json::value();
}

json::object pairsJson(const Analysis& analysis)
{
    const Quartiles& heads = analysis.headGammas;
    json::object pairs = fitJson(analysis.pairs);
    pairs["binned"] = analysis.pairs.sampling == Sampling::Binned;
    pairs["trusted_heads"] = {{"count", heads.count},
                              {"median", heads.median},
                              {"quartiles", intervalJson({heads.lower, heads.upper})}};
    return pairs;
}

json::value anchoredJson(const Profile& profile, const Analysis& analysis)
{
    if (!analysis.anchored)
        return nullptr;
    // Unlike the drawn curve, this one keeps the distances that have no attention.
    json::array distances;
    json::array attention;
    for (const CurvePoint& point : anchoredCurve(profile, meanAnchored(profile))) {
        distances.emplace_back(static_cast<int>(point.distance));
        attention.emplace_back(point.attention);
    }
    json::object anchored = fitJson(*analysis.anchored);
    anchored["phase"] = phaseJson(phaseOf(*analysis.anchored));
    anchored["width"] = profile.run.anchorWidth;
    anchored["distances"] = std::move(distances);
    anchored["attention"] = std::move(attention);
    return anchored;
}

json::object headJson(const HeadResult& head)
{
    return {{"layer", head.layer},
            {"head", head.head},
            {"gamma", head.pairs.gamma},
            {"r2", head.pairs.r2},
            {"ci", intervalJson(head.ci)},
            {"anchored_gamma", head.anchored.gamma},
            {"anchored_r2", head.anchored.r2},
            {"anchored_ci", intervalJson(head.anchoredCi)},
            {"sink_mass", head.sinkMass},
            {"tail_mass", head.tailMass},
            {"mean_distance", head.meanDistance},
            {"span90", wholeJson(head.span90)},
            {"peak_distance", wholeJson(head.peakDistance)},
            {"entropy", head.entropy},
            {"further_sink_mass", head.furtherSinkMass},
            {"learned_sink_mass", head.learnedSinkMass},
            {"last_token_mass", head.lastTokenMass},
            {"previous_token", head.previousToken},
            {"next_token", head.nextToken},
            {"left_gamma", head.left.gamma},
            {"left_r2", head.left.r2},
            {"right_gamma", head.right.gamma},
            {"right_r2", head.right.r2},
            {"role", textOrNull(keyOf(roleOf(head)))},
            {"previous_score", head.roleScores[0]},
            {"duplicate_score", head.roleScores[1]},
            {"induction_score", head.roleScores[2]}};
}

json::object partsJson(const Analysis& analysis)
{
    json::object parts;
    for (const Part part : {Part::Windowed, Part::Full, Part::Left, Part::Right})
        parts[keyOf(part)] = nullptr;
    for (const auto& [part, heads, pairs, anchored] : analysis.parts)
        parts[keyOf(part)] = {{"heads", heads},
                              {"pairs", fitJson(pairs)},
                              {"anchored", anchored ? fitJson(*anchored) : json::value()}};
    return parts;
}

json::object sinksJson(const Profile& profile, const Analysis& analysis)
{
    json::array tokens;
    for (const SinkToken& token : sinkTokensOf(profile))
        tokens.emplace_back(json::object{{"id", token.id},
                                         {"text", textOrNull(token.text)},
                                         {"mass", token.mass},
                                         {"places", token.places},
                                         {"layers", json::array(token.layers.begin(), token.layers.end())}});
    json::array found;
    for (const auto& [layer, sequence, position, mass] : profile.sinks)
        found.emplace_back(
            json::object{{"layer", layer}, {"sequence", sequence}, {"position", position}, {"mass", mass}});
    return {{"rule", nameOf(profile.run.sinks)},
            {"mass", meanOf(analysis, Measure::SinkMass)},
            {"further", meanOf(analysis, Measure::FurtherSinkMass)},
            {"last_token", meanOf(analysis, Measure::LastTokenMass)},
            {"learned", meanOf(analysis, Measure::LearnedSinkMass)},
            {"tokens", std::move(tokens)},
            {"found", std::move(found)}};
}

json::value lossJson(const Profile& profile)
{
    if (!profile.loss)
        return nullptr;
    return {{"nats", profile.loss->nats},
            {"tokens", profile.loss->tokens},
            {"guessing", guessingLoss(profile.model)},
            {"near_guessing", isGuessing(profile)}};
}

json::array layersJson(const ModelFacts& model)
{
    json::array layers;
    for (const LayerFacts& layer : model.layerFacts) {
        layers.emplace_back(
            json::object{{"kind", nameOf(layer.mixer)},
                         {"heads", layer.heads},
                         {"window", layer.window > 0 ? json::value(layer.window) : json::value()}});
    }
    return layers;
}

} // namespace

json::object profileJson(const Profile& profile, const Analysis& analysis)
{
    const ModelFacts& model = profile.model;
    const Input& input = profile.input;
    const Prediction& prediction = analysis.prediction;
    json::array heads;
    for (const HeadResult& head : analysis.heads)
        heads.emplace_back(headJson(head));
    return {{"format", reportFormat},
            {"model",
             {{"name", profile.identity.name},
              {"type", model.type},
              {"layers", model.layers},
              {"heads", model.heads},
              {"theta", prediction.theta},
              {"training_length", model.contextLimit > 0 ? json::value(model.contextLimit) : json::value()},
              {"quantisation", textOrNull(model.quantisation)},
              {"base", textOrNull(profile.identity.base)},
              {"fingerprint", textOrNull(profile.identity.fingerprint)}}},
            {"title", profile.title()},
            {"input",
             {{"kind", nameOf(input.kind)},
              {"length", input.length},
              {"sequences", input.sequences},
              {"seed", input.seed},
              {"digest", input.digest}}},
            {"run",
             {{"device", profile.run.device},
              {"precision", profile.run.precision},
              {"protocol", textOrNull(profile.run.protocol)},
              {"theta_scale", profile.run.thetaScale}}},
            {"pairs", pairsJson(analysis)},
            {"anchored", anchoredJson(profile, analysis)},
            {"parts", partsJson(analysis)},
            {"sinks", sinksJson(profile, analysis)},
            {"loss", lossJson(profile)},
            {"layers", layersJson(model)},
            {"pade", {{"gamma", prediction.gammaPade}, {"length", prediction.length}}},
            {"unvalidated", unvalidatedJson(prediction)},
            {"meaning", explain(profile, analysis)},
            {"notes", json::array(profile.notes.begin(), profile.notes.end())},
            {"heads", std::move(heads)},
            {"seconds", {{"load", profile.run.loadSeconds}, {"measure", profile.run.measureSeconds}}}};
}

json::object fitJson(const Decay& decay)
{
    const Fit& fit = decay.fit;
    return {{"gamma", fit.gamma},
            {"r2", fit.r2},
            {"grade", gradeJson(decay.grade())},
            {"delta_r2", fit.deltaR2},
            {"ci", intervalJson(decay.ci)},
            {"ci_fit", intervalJson(decay.ciFit)},
            {"range", json::array{fit.range.low, fit.range.high}},
            {"uniform_gamma", decay.uniformGamma}};
}

json::value intervalJson(Interval interval)
{
    return interval.valid() ? json::value(json::array{interval.low, interval.high}) : json::value();
}

json::value gradeJson(Grade grade)
{
    return grade == Grade::None ? json::value() : json::value(nameOf(grade));
}

json::value phaseJson(Phase phase)
{
    constexpr std::string_view names[] = {"A", "B", "undecided"};
    return json::value(names[static_cast<int>(phase)]);
}

json::object unvalidatedJson(const Prediction& prediction)
{
    return {{"horizon", prediction.horizon},
            {"window", wholeJson(prediction.window)},
            {"share", prediction.share}};
}

void writeCurves(const Profile& profile, const std::filesystem::path& path)
{
    const std::vector<AttentionLayer> layers = measuredLayers(profile);
    writeAtomically(path, [&](const Append& append) {
        append(curvesHeader);
        for (std::size_t place = 0; place < layers.size(); ++place) {
            for (int head = 0; head < layers[place].heads; ++head) {
                std::string rows;
                for (int distance = 0;
                     const float attention : headSlice(layers[place], profile.layers[place].pairs, head))
                    rows += formatted("{},{},{},{:.9g}\n", layers[place].number, head, distance++, attention);
                append(rows);
            }
        }
    });
}

} // namespace ga
