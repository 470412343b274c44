#include "core/experiments/plan/evidence.h"

#include "core/base/format.h"
#include "core/corpus/sequences.h"
#include "core/decay/jackknife.h"
#include "core/experiments/common/passages.h"
#include "core/experiments/common/table.h"
#include "core/experiments/common/timing.h"
#include "core/experiments/plan/planner.h"
#include "core/model/model.h"
#include "core/profile/analysis.h"
#include "core/profile/curves.h"
#include "core/profile/sinks.h"

#include <algorithm>

namespace ga {
namespace {

/// Below this there is no recall to keep.
constexpr double leastRecall = 0.1;

/// How the search spends the time of two profiles. A pass with its logits costs about 1.4 of a profile's.
struct Effort {
    explicit Effort(int sequences)
    {
        constexpr int fewestSteps = 3;
        constexpr int mostSteps = 5;
        const int passes = static_cast<int>(1.4 * sequences);
        steps = std::clamp(passes - 1, fewestSteps, mostSteps);
        sequencesPerStep = std::max(1, passes / (steps + 1));
    }

    int steps;
    int sequencesPerStep;
};

/// Every passage lies more than half of the length back.
PassageLayout farPassages(int length, int sink)
{
    return {length, sink, length - sink >= 256 ? 8 : 4, 0.55};
}

double recallOf(const PlantedText& planted, const NextTokens& nextTokens)
{
    std::vector<double> shares;
    for (const std::vector<double>& passages : planted.recall(nextTokens))
        shares.push_back(meanOf(passages));
    return meanOf(shares);
}

/// Runs with full attention, and returns the recall.
double addPassageAttention(Evidence& evidence, const PlantedText& planted, Pass pass, Model& model,
                           const Job& job)
{
    const PassageLayout& layout = planted.layout();
    std::vector<Tap> taps;
    // Both the earlier copy and what followed it count: GPT-2 loses a third of its recall without the heads
    // that only mark the copy.
    for (int index = 0; const int query : layout.queries()) {
        const int copy = query - layout.passages[index++ / layout.scored()].distance();
        taps.insert(taps.end(), {{query, copy}, {query, copy + 1}});
    }
    for (Sequence& sequence : pass.sequences)
        sequence.taps = taps;
    const auto count = static_cast<double>(layout.queries().size() * pass.sequences.size());
    pass.onAttention = [&](int layer, int /*sequence*/, const AttentionSums& sums) {
        const int source = evidence.model.layerFacts[layer].keysFrom;
        std::vector<HeadEvidence>& heads = evidence.heads[source < 0 ? layer : source];
        for (std::size_t tap = 0; tap < sums.taps.size(); ++tap)
            heads[tap * heads.size() / sums.taps.size()].passage += sums.taps[tap] / count;
    };
    return recallOf(planted, model.run(pass, job));
}

/// By distance: the share of a layer's attention to further sinks that comes from so far or farther. A sink
/// is taken to get as much from every later query.
std::vector<double> furtherSinksBeyond(const Profile& profile, int layer)
{
    std::vector<double> beyond(profile.distances());
    double total = 0;
    for (const FoundSink& sink : sinksIn(profile, layer))
        total += sink.mass;
    for (const FoundSink& sink : total > 0 ? sinksIn(profile, layer) : std::span<const FoundSink>()) {
        const int queries = profile.input.length - sink.position;
        for (int distance = 0; distance < queries; ++distance)
            beyond[distance] += sink.mass / total * (queries - distance) / queries;
    }
    return beyond;
}

} // namespace

Evidence blankEvidence(const ModelFacts& model, int length)
{
    Evidence evidence{model, length, std::vector<std::vector<HeadEvidence>>(model.layers)};
    for (const AttentionLayer& layer : attentionLayers(model))
        evidence.heads[layer.number].assign(layer.kvHeads, {std::vector<float>(length)});
    return evidence;
}

Evidence evidenceOf(const Profile& profile)
{
    Evidence evidence = blankEvidence(profile.model, profile.input.length);
    const int distances = profile.distances();
    for (auto curves = profile.layers.begin(); const AttentionLayer& layer : measuredLayers(profile)) {
        // No runtime keeps a sink that it would have to find, so a window loses those like any other key.
        const std::vector<double> sinksBeyond = furtherSinksBeyond(profile, layer.number);
        for (int head = 0; head < layer.heads; ++head) {
            std::vector<HeadEvidence>& cached = evidence.heads[layer.keysFrom];
            HeadEvidence& shared = cached.at(head * cached.size() / layer.heads);
            const double further = curves->furtherSinkMass.empty() ? 0 : curves->furtherSinkMass[head];
            shared.sink += curves->sinkMass[head] - further;
            const std::span<const float> attention = headSlice(layer, curves->pairs, head);
            double beyond = 0;
            for (int distance = distances - 1; distance >= 0; --distance) {
                // A(d) is a mean over the queries that have a key so far back.
                beyond += 1.0 * attention[distance] * (distances - distance) / distances;
                shared.beyond[distance] += static_cast<float>(beyond + further * sinksBeyond[distance]);
            }
        }
        ++curves;
    }
    const double rows = 1.0 * headCount(profile.model) * profile.input.sequences;
    for (const FoundSink& sink : profile.sinks) {
        if (sink.position < openingTokens)
            evidence.openingSinks += sink.mass / rows * profile.model.layerFacts[sink.layer].heads;
    }
    if (const std::optional<Decay> anchored = modelAnchoredDecay(profile);
        anchored && anchored->fit.valid()) {
        const double distance =
            predict(noValue, profile.anchors().distances.back(), defaultWindowShare, anchored->fit.gamma)
                .window;
        evidence.predictedWindow = std::isfinite(distance) ? static_cast<int>(distance) + 1 : 0;
    }
    return evidence;
}

void addRecall(Evidence& evidence, const RecallSearch& search, const Input& text, Model& model,
               ModelSource& source, const Job& job)
{
    const Effort effort(search.sequences);
    const int sink = std::max(search.sink, 1);
    const PlantedText planted(partOf(text, 0, std::min(effort.sequencesPerStep, text.sequences)),
                              farPassages(text.length, sink), model.facts(), source, text.seed + 1, job);
    const auto progress = [&](int pass) {
        return job.step(pass / (effort.steps + 1.0), (pass + 1) / (effort.steps + 1.0),
                        formatted("Recall, try {} of {}: ", pass + 1, effort.steps + 1));
    };
    Pass pass{.sequences = planted.sequences(), .reservedBytes = source.streamBytes()};
    const double full = addPassageAttention(evidence, planted, pass, model, progress(0));
    if (full < leastRecall) {
        evidence.notes.push_back(
            formatted("Even with full attention the model recalls {} of a passage from far "
                      "back, so the windows were chosen by the text alone.",
                      percentText(full)));
        return;
    }

    // Each try lets the strongest heads see everything, and keeps all others just short of the passages.
    Intervention blinded{.keptFirst = sink};
    for (Sequence& sequence : pass.sequences)
        sequence.intervention = &blinded;
    double tooFew = 0;
    double enough = 1;
    for (int step = 1; step <= effort.steps; ++step) {
        const double share = (tooFew + enough) / 2;
        blinded.windows = uniformPlan(evidence, (text.length - sink) / 2, sink).windows;
        for (const auto [layer, head] : retrievalHeads(evidence, search.byLayer, share))
            blinded.windows[layer][head] = text.length;
        const double recall = recallOf(planted, model.run(pass, progress(step)));
        (recall >= search.goal * full ? enough : tooFew) = share;
    }
    evidence.neededShare = enough < 1 ? enough : tooFew;
    if (enough == 1)
        evidence.notes.push_back(
            formatted("No set of heads that was tried kept {} of full recall, so the largest was taken.",
                      percentText(search.goal)));
}

double recallSeconds(const Timing& timing, InputShape shape)
{
    const Effort effort(shape.sequences);
    return (effort.steps + 1) *
           timing.pass({shape.length, effort.sequencesPerStep},
                       static_cast<double>(farPassages(shape.length, 1).queries().size()));
}

} // namespace ga
