#include "core/profile/role_scorer.h"

#include "core/corpus/sequences.h"

#include <algorithm>

namespace ga {

InputShape repeatsFor(const ModelFacts& model, int sequences)
{
    // A duplicate-token head may also prefer what is near, and a long run would hide it.
    constexpr int run = 24;
    const bool limited = model.position == PositionScheme::Learned;
    return {1 + 2 * (limited ? std::min(run, (model.contextLimit - 1) / 2) : run), sequences};
}

Input repeatedTokens(const ModelFacts& model, int sequences, ModelSource& source, std::uint64_t seed,
                     const Job& job)
{
    constexpr int leastDrawn = 16;
    const int length = repeatsFor(model, sequences).length;
    if (length < leastDrawn)
        return {};
    std::vector<std::string> notes;
    return repeated(
        sequencesFor({.kind = InputKind::Random, .length = length, .sequences = sequences, .seed = seed},
                     model, source, notes, job),
        model, source.tokenizerIfAny(job));
}

int usualRoleSequences(const Input& input)
{
    constexpr int tokensForEach = 1200;
    return std::clamp(static_cast<int>(input.ids.size() / tokensForEach), 4, mostRoleSequences);
}

Input repeated(Input input, const ModelFacts& model, const Tokenizer* tokenizer)
{
    const int length = input.length;
    for (auto ids = input.ids.begin(); ids != input.ids.end(); ids += length) {
        std::copy_n(ids + 1, length / 2, ids + 1 + length / 2);
        if (tokenizer && !tokenizer->prefix().empty() && tokenizer->prefix().front() < model.vocabulary)
            *ids = tokenizer->prefix().front();
    }
    return input;
}

RoleScorer::RoleScorer(Input repeats) : m_repeats(std::move(repeats))
{
    const int run = m_repeats.length / 2;
    const auto read = [&](int score, int query, int key) {
        m_taps.push_back({query, key});
        m_scoreOf.push_back(score);
        ++m_counts[score];
    };
    for (int query = 2; query < m_repeats.length; ++query) { // the token before position 1 is the sink
        read(0, query, query - 1);
        if (query > run) {
            read(1, query, query - run);
            read(2, query, query - run + 1);
        }
    }
}

std::vector<Sequence> RoleScorer::sequences() const
{
    std::vector<Sequence> sequences;
    for (std::size_t first = 0; first < m_repeats.ids.size(); first += m_repeats.length)
        sequences.push_back({std::span(m_repeats.ids).subspan(first, m_repeats.length), m_taps});
    return sequences;
}

void RoleScorer::add(int layer, const AttentionSums& sums)
{
    auto& [scores, sequences] = m_sums[layer];
    ++sequences;
    scores.resize(sums.taps.size() / m_taps.size() * m_counts.size());
    for (std::size_t at = 0; at < sums.taps.size(); ++at) {
        const int score = m_scoreOf[at % m_taps.size()];
        scores[at / m_taps.size() * m_counts.size() + score] += sums.taps[at] / m_counts[score];
    }
}

void RoleScorer::addTo(Profile& profile) const
{
    for (auto curves = profile.layers.begin(); const auto& [layer, sums] : m_sums) {
        for (const double score : sums.scores)
            curves->roleScores.push_back(static_cast<float>(score / sums.sequences));
        ++curves;
    }
}

} // namespace ga
