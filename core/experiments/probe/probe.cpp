#include "core/experiments/probe/probe.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/random.h"
#include "core/corpus/sequences.h"
#include "core/experiments/common/statistics.h"
#include "core/model/model.h"
#include "core/tokenizer/tokenizer.h"

#include "core/experiments/common/head_list.h"
#include "core/experiments/common/timing.h"
#include <algorithm>
#include <set>

namespace ga {
namespace {

constexpr int pairsPerSequence = 4; ///< at each distance
/// A trial takes four positions. Twice that keeps free ones easy to find.
constexpr int roomPerTrial = 8;
/// Tokens beyond the largest distance.
constexpr int margin = 64;
constexpr int fewTrials = 16;

std::vector<int> distancesFor(const ProbeRequest& request, const ModelFacts& model)
{
    const int most = (model.contextLimit > 0 ? model.contextLimit : limits::sequenceLength) - margin;
    std::vector<int> distances = request.distances;
    for (int distance = 4; request.distances.empty() && distance <= 2048; distance *= 2)
        distances.push_back(std::min(distance, std::max(most, 2)));
    return checkedSettings(distances, "distance", 2,
                           model.position == PositionScheme::Learned ? most
                                                                     : limits::sequenceLength - margin);
}

InputRequest backgroundFor(const ProbeRequest& request, const std::vector<int>& distances)
{
    const int room = roomPerTrial * pairsPerSequence * static_cast<int>(distances.size());
    return {.kind = InputKind::Random,
            .length = std::max(distances.back() + margin, room),
            .sequences = (request.trials + pairsPerSequence - 1) / pairsPerSequence,
            .seed = request.seed};
}

/// Where the trials go. Every distance is asked about at the end of the sequence, so that all have about as
/// much context.
std::vector<ProbeTrial> placeTrials(int length, int first, std::span<const int> distances, int pairs,
                                    Random& random)
{
    constexpr int attempts = 10'000;
    const int zone = length - roomPerTrial * pairs * static_cast<int>(distances.size());
    std::vector<ProbeTrial> trials;
    std::set<int> taken;
    for (int index = static_cast<int>(distances.size()) - 1; index >= 0; --index) {
        const int distance = distances[index];
        const int earliest = std::max(zone, first + distance + 1);
        for (int placed = 0, attempt = 0; placed < pairs; ++attempt) {
            if (attempt == attempts || earliest >= length)
                fail("{} distances do not fit into sequences of {} tokens. Use fewer, or spread them out.",
                     distances.size(), length);
            const int query = earliest + random.below(length - earliest);
            const std::initializer_list<int> places{query - distance - 1, query - distance, query - 1, query};
            if (std::ranges::none_of(places, [&](int place) { return taken.contains(place); })) {
                taken.insert(places);
                trials.push_back({query, index});
                ++placed;
            }
        }
    }
    std::ranges::sort(trials, {}, &ProbeTrial::query);
    return trials;
}

/// Each trial has two taps and two requests for logits: the control's, then its own.
Sequence sequenceOf(std::span<const std::int32_t> ids, std::span<const ProbeTrial> trials,
                    std::span<const int> distances)
{
    Sequence sequence{ids};
    for (const ProbeTrial& trial : trials) {
        const int key = trial.query - distances[trial.distance];
        for (const int back : {1, 0}) {
            sequence.taps.push_back({trial.query - back, key - back});
            sequence.logitRequests.push_back({trial.query - back, {ids[key]}});
        }
    }
    return sequence;
}

void addAttention(ProbeResult& result, int layer, std::span<const ProbeTrial> trials, const float* tap)
{
    for (ProbedHead& head : std::ranges::equal_range(result.heads, layer, {}, &ProbedHead::layer)) {
        for (const ProbeTrial& trial : trials) {
            head.control[trial.distance] += static_cast<double>(*tap++) / result.trials;
            head.attention[trial.distance] += static_cast<double>(*tap++) / result.trials;
        }
    }
}

void addPredictions(ProbeResult& result, const Sequence& sequence, std::span<const ProbeTrial> trials,
                    std::span<const NextToken> answers)
{
    for (std::size_t index = 0; index < trials.size(); ++index) {
        ProbePrediction& prediction = result.predictions[trials[index].distance];
        const NextToken& answer = answers[2 * index + 1];
        prediction.hit += answer.likeliest == sequence.logitRequests[2 * index].tokens[0] ? 1 : 0;
        prediction.logProbability += logProbability(answer) / result.trials;
        prediction.controlLogProbability += logProbability(answers[2 * index]) / result.trials;
    }
}

} // namespace

double ProbedHead::meanLift() const
{
    return meanOf(attention) - meanOf(control);
}

int ProbeResult::reach(const ProbedHead& head) const
{
    int reach = 0;
    for (std::size_t index = 0; index < distances.size(); ++index)
        reach = head.lift(index) >= ProbedHead::threshold ? distances[index] : reach;
    return reach;
}

std::vector<const ProbedHead*> ProbeResult::retrievers() const
{
    std::vector<const ProbedHead*> found;
    for (const ProbedHead& head : heads) {
        if (reach(head) > 0)
            found.push_back(&head);
    }
    std::ranges::stable_sort(found, std::greater(), &ProbedHead::meanLift);
    return found;
}

const ProbedHead* ProbeResult::strongest(int layer, std::size_t distance) const
{
    const auto row = std::ranges::equal_range(heads, layer, {}, &ProbedHead::layer);
    const auto liftOf = [&](const ProbedHead& head) { return head.lift(distance); };
    return row.empty() ? nullptr : &*std::ranges::max_element(row, {}, liftOf);
}

std::vector<ProbeTrial> plantPairs(std::span<std::int32_t> ids, int first, std::span<const int> distances,
                                   int pairs, std::uint64_t seed)
{
    Random random(seed);
    const std::vector<ProbeTrial> trials =
        placeTrials(static_cast<int>(ids.size()), first, distances, pairs, random);

    // The pairs take the first tokens that the sequence has, and the others stand in for those.
    std::set<std::int32_t> planted;
    TokenIds pairTokens;
    TokenIds others;
    for (const std::int32_t id : ids.subspan(first)) {
        if (planted.size() < 2 * trials.size() && planted.insert(id).second)
            pairTokens.push_back(id);
        else if (!planted.contains(id))
            others.push_back(id);
    }
    if (others.empty())
        fail("the model's vocabulary is too small for {} distances. Use fewer.", distances.size());
    for (std::int32_t& id : ids.subspan(first)) {
        if (planted.contains(id))
            id = others[random.below(static_cast<int>(others.size()))];
    }
    auto token = pairTokens.begin();
    for (const ProbeTrial& trial : trials) {
        const int key = trial.query - distances[trial.distance];
        ids[key - 1] = ids[trial.query] = *token++;
        ids[key] = *token++;
    }
    return trials;
}

double probeSeconds(const ProbeRequest& request, const Job& job)
{
    const Timing timing(request.model, request.engine, job);
    const std::vector<int> distances = distancesFor(request, timing.facts());
    return timing.pass(plannedShape(backgroundFor(request, distances), timing.facts()),
                       2.0 * pairsPerSequence * static_cast<double>(distances.size()));
}

ProbeResult runProbe(const ProbeRequest& request, const Job& job)
{
    if (request.trials < 1 || request.trials > limits::sequences)
        fail("{} trials cannot be used. Choose from 1 to {}.", request.trials, limits::sequences);
    ModelSource source(request.model, job);
    const ModelFacts facts = causalModelFacts(source);
    const std::vector<int> distances = distancesFor(request, facts);
    const InputRequest background = backgroundFor(request, distances);
    plannedShape(background, facts);

    Model model(source.config(), source.tensors(job), request.engine);
    ProbeResult result{.layers = facts.layers,
                       .headsPerLayer = facts.heads,
                       .trials = request.trials,
                       .distances = distances,
                       .predictions = std::vector<ProbePrediction>(distances.size())};
    const std::vector<double> zeros(distances.size());
    for (const AttentionLayer& layer : attentionLayers(facts)) {
        for (int head = 0; head < layer.heads; ++head)
            result.heads.push_back({layer.number, head, zeros, zeros});
    }
    std::vector<std::string> notes;
    Input input = sequencesFor(background, facts, source, notes, job);
    if (request.trials < fewTrials)
        notes.push_back(formatted("With under {} trials, a head can seem to retrieve by chance.", fewTrials));

    // Some models do not work without their BOS. A missing tokenizer has been remarked on with the input.
    const Tokenizer* tokenizer = source.tokenizerIfAny(job);
    const TokenIds prefix = tokenizer ? tokenizer->prefix() : TokenIds();
    Random seeds(~request.seed);
    std::vector<std::vector<ProbeTrial>> trials;
    Pass pass;
    for (int index = 0; index < input.sequences; ++index) {
        job.check();
        const auto ids = std::span(input.ids).subspan(std::size_t(index) * input.length, input.length);
        const int pairs = std::min(pairsPerSequence, request.trials - index * pairsPerSequence);
        const int first = std::max(1, static_cast<int>(prefix.size())); // no pair may lie on the sink
        trials.push_back(plantPairs(ids, first, distances, pairs, seeds.next()));
        std::ranges::copy(prefix, ids.begin());
        pass.sequences.push_back(sequenceOf(ids, trials.back(), distances));
    }
    pass.onAttention = [&](int layer, int sequence, const AttentionSums& sums) {
        addAttention(result, layer, trials[sequence], sums.taps.data());
    };
    const NextTokens nextTokens = model.run(pass, job);
    for (std::size_t index = 0; index < trials.size(); ++index)
        addPredictions(result, pass.sequences[index], trials[index], nextTokens[index]);
    for (ProbePrediction& prediction : result.predictions)
        prediction.hit /= request.trials;
    result.provenance = provenanceOf(model, source.identity(job), request.seed);
    result.provenance.input = formatted("{} pairs at each distance, in {} × {} random tokens", request.trials,
                                        input.sequences, input.length);
    std::ranges::copy(notes, std::back_inserter(result.provenance.notes));
    return result;
}

Field reachField(const ProbeResult& result)
{
    const Quantity quantity{.key = "reach",
                            .name = "Reach (probe)",
                            .meaning =
                                formatted("The largest distance, of those tried up to {}, at which the "
                                          "head finds what followed a repeated token.",
                                          result.distances.back()),
                            .decimals = 0,
                            .logarithmic = true};
    return fieldOfHeads(quantity, result.layers, result.heads,
                        [&](const ProbedHead& head) { return FieldCell{1.0 * result.reach(head)}; });
}

} // namespace ga
