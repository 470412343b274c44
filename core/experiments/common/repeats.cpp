#include "core/experiments/common/repeats.h"

#include "core/corpus/sequences.h"
#include "core/model/model.h"

#include <algorithm>

namespace ga {

Input repeatedTokens(const ModelFacts& model, ModelSource& source, std::uint64_t seed, const Job& job)
{
    const auto [length, sequences] = repeatsFor(model);
    std::vector<std::string> notes;
    Input input =
        sequencesFor({.kind = InputKind::Random, .length = length, .sequences = sequences, .seed = seed},
                     model, source, notes, job);
    const Tokenizer* tokenizer = source.tokenizerIfAny(job);
    for (auto ids = input.ids.begin(); ids != input.ids.end(); ids += length) {
        std::copy_n(ids + 1, length / 2, ids + 1 + length / 2);
        if (tokenizer && !tokenizer->prefix().empty())
            *ids = tokenizer->prefix().front();
    }
    return input;
}

InputShape repeatsFor(const ModelFacts& model)
{
    // A duplicate-token head may also prefer what is near, and a long run would hide it.
    constexpr int run = 24;
    constexpr int sequences = 40;
    const bool limited = model.position == PositionScheme::Learned;
    return {1 + 2 * (limited ? std::min(run, (model.contextLimit - 1) / 2) : run), sequences};
}

std::vector<RepeatScores> scoreRepeats(ModelSource& source, const ProfileRequest& request, const Job& job)
{
    const Checkpoint& tensors = source.tensors(job);
    Model model(source.config(), tensors, request.engine);
    const Input repeats = repeatedTokens(model.facts(), source, request.input.seed, job);
    const int run = repeats.length / 2;
    std::vector<Tap> taps;
    std::vector<int> scoreOf; // by tap
    std::array<double, 3> counts{};
    const auto read = [&](int score, int query, int key) {
        taps.push_back({query, key});
        scoreOf.push_back(score);
        counts[score] += repeats.sequences;
    };
    for (int query = 2; query < repeats.length; ++query) { // the token before position 1 is the sink
        read(0, query, query - 1);
        if (query > run) {
            read(1, query, query - run);
            read(2, query, query - run + 1);
        }
    }
    Pass pass{.reservedBytes = source.streamBytes()};
    for (std::size_t first = 0; first < repeats.ids.size(); first += repeats.length)
        pass.sequences.push_back({std::span(repeats.ids).subspan(first, repeats.length), taps});
    std::vector<RepeatScores> heads;
    std::vector<std::size_t> firstOf; // by layer, and one more
    for (int layer = 0; layer < model.facts().layers; ++layer) {
        firstOf.push_back(heads.size());
        heads.resize(heads.size() + model.facts().layerFacts[layer].heads);
    }
    firstOf.push_back(heads.size());
    pass.onAttention = [&](int layer, int /*sequence*/, const AttentionSums& sums) {
        const float* weight = sums.taps.data();
        for (std::size_t head = firstOf[layer]; head < firstOf[layer + 1]; ++head) {
            for (const int score : scoreOf)
                heads[head][score] += *weight++ / counts[score];
        }
    };
    model.run(pass, job);
    return heads;
}

} // namespace ga
