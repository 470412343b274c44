#include "core/profile/example_storage.h"

#include <QString>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace ga {
namespace {

constexpr std::array exampleLists{&HeadExamples::strongest, &HeadExamples::far, &HeadExamples::from,
                                  &HeadExamples::at};

} // namespace

std::vector<std::int32_t> storedExamples(const Profile& profile)
{
    std::vector<std::int32_t> stored;
    const std::vector<AttentionLayer> layers = attentionLayers(profile.model);
    for (std::size_t place = 0; place < std::min(layers.size(), profile.layers.size()); ++place) {
        for (int head = 0; const HeadExamples& examples : profile.layers[place].examples) {
            for (int list = 0; list < std::ssize(exampleLists); ++list) {
                for (const auto& [sequence, query, key, weight] : examples.*exampleLists[list])
                    stored.insert(stored.end(), {layers[place].number, head, list, sequence, query, key,
                                                 static_cast<std::int32_t>(std::lround(1e6 * weight))});
            }
            ++head;
        }
    }
    return stored;
}

bool restoreExamples(Profile& profile, std::span<const std::int32_t> stored)
{
    constexpr std::size_t longestList = 64;
    const std::vector<AttentionLayer> layers = attentionLayers(profile.model);
    for (std::size_t place = 0; place < layers.size(); ++place)
        profile.layers[place].examples.assign(layers[place].heads, {});
    const auto below = [](std::int32_t value, std::int64_t end) { return value >= 0 && value < end; };
    for (; stored.size() >= storedExampleColumns; stored = stored.subspan(storedExampleColumns)) {
        const auto layer = std::ranges::find(layers, stored[0], &AttentionLayer::number);
        if (layer == layers.end() || !below(stored[1], layer->heads) ||
            !below(stored[2], exampleLists.size()) || !below(stored[3], profile.input.sequences) ||
            !below(stored[4], profile.input.length) || !below(stored[5], profile.input.length) ||
            stored[6] < 0)
            return false;
        std::vector<Example>& list =
            profile.layers[layer - layers.begin()].examples[stored[1]].*exampleLists[stored[2]];
        if (list.size() == longestList)
            return false;
        list.push_back({stored[3], stored[4], stored[5], static_cast<float>(stored[6] * 1e-6)});
    }
    return stored.empty();
}

std::vector<std::int32_t> storedExcerpts(const Profile& profile)
{
    std::vector<std::int32_t> stored;
    for (int last = -1; const auto& [place, text] : profile.excerpts.pieces) {
        const int token = place.first * profile.input.length + place.second;
        stored.push_back(std::exchange(last, token) - token);
        for (const char32_t letter : QString::fromStdString(text).toStdU32String())
            stored.push_back(static_cast<std::int32_t>(letter));
    }
    return stored;
}

bool restoreExcerpts(Profile& profile, std::span<const std::int32_t> stored)
{
    const std::int64_t length = profile.input.length;
    auto& pieces = profile.excerpts.pieces;
    for (std::int64_t token = -1; !stored.empty();) {
        token -= stored[0];
        if (stored[0] >= 0 || token >= length * profile.input.sequences)
            return false;
        const auto end =
            std::find_if(stored.begin() + 1, stored.end(), [](std::int32_t value) { return value < 0; });
        pieces.emplace_hint(pieces.end(),
                            std::pair(static_cast<int>(token / length), static_cast<int>(token % length)),
                            QString::fromStdU32String({stored.begin() + 1, end}).toStdString());
        stored = {end, stored.end()};
    }
    return true;
}

} // namespace ga
