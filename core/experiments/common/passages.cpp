#include "core/experiments/common/passages.h"

#include "core/base/error.h"
#include "core/corpus/sequences.h"

#include <algorithm>

namespace ga {

void checkRoomForPassages(int length, int sink)
{
    if (const int least = PassageLayout::shortestSequence + std::max(sink, 1) - 1; length < least)
        fail("sequences of {} tokens are too short for a test of recall. Use at least {}.", length, least);
}

PassageLayout::PassageLayout(int length, int sink, int count, double nearest)
{
    constexpr int longest = 24;
    constexpr double farthest = 0.9;
    checkRoomForPassages(length, sink);
    const int room = length - std::max(sink, 1);
    tokens = std::min(longest, room / (5 * count + 1));
    for (int index = 0; index < count; ++index) {
        const int repeat = length - (count - index) * tokens;
        const double depth = std::lerp(nearest, farthest, index / (count - 1.0));
        passages.push_back({repeat - static_cast<int>(depth * room), repeat});
    }
}

std::vector<int> PassageLayout::queries() const
{
    std::vector<int> positions;
    for (const Passage& passage : passages) {
        for (int token = tokens - scored(); token < tokens; ++token)
            positions.push_back(passage.repeat + token - 1);
    }
    return positions;
}

PlantedText::PlantedText(Input text, PassageLayout layout, const ModelFacts& model, ModelSource& source,
                         std::uint64_t seed, const Job& job)
    : m_text(std::move(text)), m_layout(std::move(layout))
{
    std::vector<std::string> notes;
    const Input random = sequencesFor(
        {.kind = InputKind::Random, .length = m_text.length, .sequences = m_text.sequences, .seed = ~seed},
        model, source, notes, job);
    for (std::size_t start = 0; start < m_text.ids.size(); start += m_text.length) {
        for (const auto& [first, repeat] : m_layout.passages) {
            for (const int place : {first, repeat})
                std::copy_n(&random.ids[start + first], m_layout.tokens, &m_text.ids[start + place]);
        }
    }
}

std::vector<Sequence> PlantedText::sequences() const
{
    std::vector<Sequence> sequences;
    for (std::size_t start = 0; start < m_text.ids.size(); start += m_text.length) {
        Sequence& sequence = sequences.emplace_back(std::span(m_text.ids).subspan(start, m_text.length));
        for (const int query : m_layout.queries())
            sequence.logitRequests.push_back({query});
    }
    return sequences;
}

std::vector<std::vector<double>> PlantedText::recall(const NextTokens& nextTokens) const
{
    const std::vector<int> queries = m_layout.queries();
    std::vector<std::vector<double>> shares;
    for (const std::vector<NextToken>& answers : nextTokens) {
        const std::int32_t* ids = &m_text.ids[shares.size() * m_text.length];
        std::vector<double>& hits = shares.emplace_back(m_layout.passages.size());
        for (std::size_t index = 0; index < queries.size(); ++index)
            hits[index / m_layout.scored()] += answers[index].likeliest == ids[queries[index] + 1] ? 1 : 0;
        for (double& share : hits)
            share /= m_layout.scored();
    }
    return shares;
}

} // namespace ga
