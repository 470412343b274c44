#include "core/profile/example_picker.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace ga {
namespace {

constexpr std::size_t strongestKept = 8;
constexpr std::size_t farKept = 4;
constexpr std::size_t tokensKept = 6;
constexpr int queriesApart = 32;
constexpr float unseen = 6;

/// As it is stored, so that a profile is the same after it was saved.
float inMillionths(float weight)
{
    return static_cast<float>(std::round(1e6 * weight) * 1e-6);
}

/// By the mean for each time that a token comes. A few more times are counted, or the rarest would lead by
/// chance.
std::vector<Example> leadingTokens(const std::vector<float>& sums, const TokenKinds& kinds)
{
    constexpr float largest = 1000;
    std::vector<std::pair<float, int>> means(kinds.counts.size());
    for (int kind = 0; kind < std::ssize(means); ++kind)
        means[kind] = {-sums[kind] / (static_cast<float>(kinds.counts[kind]) + unseen),
                       kinds.firstPlaces[kind]};
    const auto leading = std::span(means).first(std::min(tokensKept, means.size()));
    std::ranges::partial_sort(means, means.begin() + std::ssize(leading));
    std::vector<Example> tokens;
    for (const auto& [mean, place] : leading) {
        if (const int position = place % kinds.length; inMillionths(-mean) > 0)
            tokens.push_back(
                {place / kinds.length, position, position, inMillionths(std::min(-mean, largest))});
    }
    return tokens;
}

} // namespace

TokenKinds::TokenKinds(const Input& input) : length(input.length)
{
    std::unordered_map<std::int32_t, int> kindOf;
    kindAt.reserve(input.ids.size());
    for (const std::int32_t id : input.ids) {
        const auto [found, isNew] = kindOf.try_emplace(id, static_cast<int>(counts.size()));
        if (isNew) {
            counts.push_back(0);
            firstPlaces.push_back(static_cast<int>(kindAt.size()));
        }
        ++counts[found->second];
        kindAt.push_back(found->second);
    }
}

ExamplePicker::ExamplePicker(const TokenKinds& kinds)
    : m_kinds(&kinds), m_from(kinds.counts.size()), m_at(kinds.counts.size())
{
}

int ExamplePicker::kindAt(int sequence, int position) const
{
    return m_kinds->kindAt[static_cast<std::size_t>(sequence) * m_kinds->length + position];
}

void ExamplePicker::add(int sequence, std::span<const Glance> any, std::span<const Glance> far, int end)
{
    for (int query = 1; query < end; ++query) {
        m_from[kindAt(sequence, query)] += any[query].weight;
        m_at[kindAt(sequence, any[query].key)] += any[query].weight;
    }
    merge(m_strongest, strongestKept, sequence, any.first(end));
    if (!far.empty())
        merge(m_far, farKept, sequence, far.first(end));
}

void ExamplePicker::merge(std::vector<Example>& kept, std::size_t most, int sequence,
                          std::span<const Glance> glances) const
{
    std::vector<Example> candidates = std::move(kept);
    for (std::size_t first = 1; first < glances.size(); first += queriesApart) {
        const auto part = glances.subspan(first, std::min<std::size_t>(queriesApart, glances.size() - first));
        if (const Glance& best = *std::ranges::max_element(part, {}, &Glance::weight);
            inMillionths(best.weight) > 0)
            candidates.push_back(
                {sequence, static_cast<int>(&best - glances.data()), best.key, inMillionths(best.weight)});
    }
    std::ranges::stable_sort(candidates, std::greater(), &Example::weight);
    kept.clear();
    for (const Example& one : candidates) {
        const auto isLike = [&](const Example& other) {
            return (one.sequence == other.sequence && std::abs(one.query - other.query) < queriesApart) ||
                   (kindAt(one.sequence, one.query) == kindAt(other.sequence, other.query) &&
                    kindAt(one.sequence, one.key) == kindAt(other.sequence, other.key));
        };
        if (kept.size() < most && std::ranges::none_of(kept, isLike))
            kept.push_back(one);
    }
}

void ExamplePicker::resume(const HeadExamples& earlier, const TokenKinds& seen)
{
    m_strongest = earlier.strongest;
    m_far = earlier.far;
    for (const auto& [tokens, sums] : {std::pair(&earlier.from, &m_from), {&earlier.at, &m_at}}) {
        for (const Example& token : *tokens) {
            const int kind = kindAt(token.sequence, token.key);
            (*sums)[kind] = token.weight * (static_cast<float>(seen.counts[kind]) + unseen);
        }
    }
}

HeadExamples ExamplePicker::picked(const TokenKinds& seen) const
{
    return {m_strongest, m_far, leadingTokens(m_from, seen), leadingTokens(m_at, seen)};
}

} // namespace ga
