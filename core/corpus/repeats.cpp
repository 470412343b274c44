#include "core/corpus/repeats.h"

#include "core/base/format.h"

#include <algorithm>
#include <span>

namespace ga {
namespace {

constexpr std::size_t phraseTokens = 8;
constexpr std::size_t fewestTokens = 12;

template <typename Value>
std::size_t countDistinct(std::vector<Value> values)
{
    std::ranges::sort(values);
    return std::unique(values.begin(), values.end()) - values.begin();
}

/// The share of a sequence's runs of `phraseTokens` tokens that occur earlier in it.
double repeatedShare(std::span<const std::int32_t> ids)
{
    const std::string_view bytes(reinterpret_cast<const char*>(ids.data()), ids.size_bytes());
    std::vector<std::size_t> phrases;
    for (std::size_t first = 0; first + phraseTokens <= ids.size(); ++first)
        phrases.push_back(std::hash<std::string_view>()(
            bytes.substr(first * sizeof(std::int32_t), phraseTokens * sizeof(std::int32_t))));
    const auto count = static_cast<double>(phrases.size());
    return phrases.empty() ? 0 : 1 - static_cast<double>(countDistinct(std::move(phrases))) / count;
}

} // namespace

std::string remarkOnRepeats(const Input& input)
{
    if (input.kind == InputKind::Random || input.ids.empty())
        return {};
    double repeated = 0;
    std::size_t variety = 0;
    for (std::size_t first = 0; first + input.length <= input.ids.size(); first += input.length) {
        const auto ids = std::span(input.ids).subspan(first, input.length);
        repeated += repeatedShare(ids) / input.sequences;
        if (variety < fewestTokens)
            variety = std::max(variety, countDistinct(std::vector(ids.begin(), ids.end())));
    }
    constexpr std::string_view upshot = "so its γ says little about the model on real text.";
    if (repeated > 0.5)
        return formatted("The input repeats itself: {:.0f}% of its runs of {} tokens occur earlier in their "
                         "sequence, {}",
                         100 * repeated, phraseTokens, upshot);
    if (variety < fewestTokens)
        return formatted("The input repeats itself: no sequence has more than {} different tokens, {}",
                         variety, upshot);
    return {};
}

} // namespace ga
