#include "core/profile/sinks.h"

#include "core/base/error.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace ga {
namespace {

constexpr double massUnit = 1e-6;

} // namespace

std::string_view nameOf(Sinks sinks)
{
    return sinks == Sinks::All ? "all" : "first";
}

std::span<const FoundSink> sinksIn(const Profile& profile, int layer)
{
    return std::ranges::equal_range(profile.sinks, layer, {}, &FoundSink::layer);
}

std::vector<std::vector<int>> sinkKeysIn(const Profile& profile, int layer)
{
    std::vector<std::vector<int>> keys(profile.input.sequences);
    for (const FoundSink& sink : sinksIn(profile, layer))
        keys[sink.sequence].push_back(sink.position);
    return keys;
}

std::vector<SinkToken> sinkTokensOf(const Profile& profile)
{
    const Input& input = profile.input;
    if (input.ids.empty())
        return {};
    const double rows = 1.0 * headCount(profile.model) * input.sequences;
    std::map<std::int32_t, SinkToken> byId;
    std::set<std::size_t> places;
    for (const FoundSink& sink : profile.sinks) {
        const std::size_t place = static_cast<std::size_t>(sink.sequence) * input.length + sink.position;
        SinkToken& token = byId[input.ids[place]];
        token.id = input.ids[place];
        token.mass += sink.mass / rows * profile.model.layerFacts[sink.layer].heads;
        token.places += places.insert(place).second ? 1 : 0;
        if (token.layers.empty() || token.layers.back() != sink.layer)
            token.layers.push_back(sink.layer);
    }
    std::vector<SinkToken> tokens;
    for (auto& [id, token] : byId) {
        if (const auto text = profile.tokenTexts.find(id); text != profile.tokenTexts.end())
            token.text = text->second;
        tokens.push_back(std::move(token));
    }
    std::ranges::stable_sort(tokens, std::greater(), &SinkToken::mass);
    return tokens;
}

void checkSameSinks(const Profile& one, const Profile& other)
{
    if (one.run.sinks != other.run.sinks)
        fail("{} keeps only the first token apart as a sink, and {} every sink, so their γ's cannot be set "
             "against "
             "each other. Measure the former again.",
             (one.firstSinkOnly() ? one : other).title(), (one.firstSinkOnly() ? other : one).title());
}

std::vector<std::int32_t> storedSinks(const Profile& profile)
{
    std::vector<std::int32_t> stored;
    for (const auto& [layer, sequence, position, mass] : profile.sinks)
        stored.insert(stored.end(),
                      {layer, sequence, position, static_cast<std::int32_t>(std::lround(mass / massUnit))});
    return stored;
}

bool restoreSinks(Profile& profile, std::span<const std::int32_t> stored)
{
    const auto within = [](int value, int low, int high) { return value >= low && value <= high; };
    const auto placeOf = [](const FoundSink& sink) {
        return std::tuple(sink.layer, sink.sequence, sink.position);
    };
    profile.sinks.clear();
    for (; stored.size() >= storedSinkColumns; stored = stored.subspan(storedSinkColumns)) {
        const FoundSink sink{stored[0], stored[1], stored[2], static_cast<float>(stored[3] * massUnit)};
        if (!within(sink.layer, 0, profile.model.layers - 1) ||
            profile.model.layerFacts[sink.layer].heads == 0 ||
            !within(sink.sequence, 0, profile.input.sequences - 1) ||
            !within(sink.position, 1, profile.distances()) || sink.mass < 0 || sink.mass > 1.001F ||
            (!profile.sinks.empty() && placeOf(sink) <= placeOf(profile.sinks.back())))
            return false;
        profile.sinks.push_back(sink);
    }
    return stored.empty();
}

} // namespace ga
