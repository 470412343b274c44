#include "core/profile/attention_map.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/corpus/text_sequences.h"
#include "core/model/model.h"
#include "core/source/model_source.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ga {
namespace {

/// The text as a profile would read it: with the template's tokens once, and no longer than a map can be.
TokenIds mapTokens(const TextFormat& format, const std::string& text, const ModelFacts& model, int most,
                   std::vector<std::string>& notes)
{
    if (text.size() > limits::textBytes)
        fail("the text is over the limit of {}.", formatBytes(limits::textBytes));
    TokenIds ids = format.tokenizer->encode(text);
    if (ids.empty())
        fail("there is no text to map. Type or paste some.");
    const auto [prefix, suffix, dropped] = frameOf(format, Bos::Auto, model.encoder, {}, notes);
    if (ids.size() < prefix.size() || !std::equal(prefix.begin(), prefix.end(), ids.begin()))
        ids.insert(ids.begin(), prefix.begin(), prefix.end());

    const std::size_t longest =
        model.position == PositionScheme::Learned ? std::min(most, model.contextLimit) : most;
    if (ids.size() + suffix.size() > longest) {
        notes.push_back(
            formatted("The text has {} tokens, and was cut to {}.", ids.size() + suffix.size(), longest));
        ids.resize(longest - std::min(longest, suffix.size()));
    }
    ids.insert(ids.end(), suffix.begin(), suffix.end());
    return ids;
}

/// Refuses weights other than those that were profiled, and remarks on ones that may be.
std::vector<std::string> checkWeights(const MapRequest& request, ModelSource& source, const Job& job)
{
    const Change change =
        request.profiled ? changeSince(*request.profiled, request.profiledAt, source, job) : Change::None;
    if (change == Change::Certain)
        fail("{}: the model's weights or config have changed since this profile was made, so a map would be "
             "of another model. Profile it again, or put the earlier files back.",
             request.model.model);
    if (change == Change::None)
        return {};
    return {"The weights may have changed since this profile was made: their files are newer, and it has no "
            "fingerprint of all of them to tell by."};
}

/// The weights are those of `shown` already.
void cutTo(AttentionMap& map, const std::vector<int>& shown, const Example& example)
{
    const std::vector<std::string> pieces = std::exchange(map.tokens, {});
    const std::vector<int> sinks = std::exchange(map.sinks, {});
    for (int place = 0; place < std::ssize(shown); ++place) {
        map.tokens.push_back((place > 0 && shown[place - 1] + 1 < shown[place] ? " …" : "") +
                             pieces[shown[place]]);
        if (std::ranges::binary_search(sinks, shown[place]))
            map.sinks.push_back(place);
        if (shown[place] == example.query)
            map.query = place;
    }
    map.notes.push_back(
        formatted("The model read all {} tokens of the sequence. These are the ones around tokens {} and {}.",
                  pieces.size(), example.key, example.query));
}

} // namespace

MapRequest mapRequestFor(const Profile& profile)
{
    return {.model = referenceTo(profile.identity),
            .thetaScale = profile.run.thetaScale,
            .profiled = profile.identity,
            .profiledAt = profile.run.created,
            .sinks = profile.run.sinks};
}

std::vector<Tap> tapsAmong(std::span<const int> positions)
{
    std::vector<Tap> taps;
    for (const int query : positions) {
        for (const int key : positions)
            taps.push_back({query, key});
    }
    return taps;
}

AttentionMap computeAttentionMap(const MapRequest& request, const Job& job)
{
    ModelSource source(request.model, job);
    AttentionMap map{.modelName = source.name(),
                     .layer = request.layer,
                     .head = request.head,
                     .notes = checkWeights(request, source, job)};
    Model model(source.config(), source.tensors(job), request.engine, request.thetaScale);
    map.encoder = model.facts().encoder;
    const bool whole = request.sequence.empty();
    const TokenIds ids =
        whole ? mapTokens(source.textFormat(job), request.text, model.facts(), limits::mapTokens, map.notes)
              : request.sequence;
    map.tokens = source.tokenizer(job).pieces(ids);

    constexpr int reach = 15;
    const std::vector<int> shown =
        whole ? std::vector<int>()
              : positionsAround(request.example, reach, static_cast<int>(ids.size()), map.encoder);
    Pass pass{.sequences = {{ids, tapsAmong(shown)}},
              .map = Pass::Head{request.layer, request.head, whole},
              .reservedBytes = whole ? 2 * sizeof(float) * ids.size() * ids.size() : 0,
              .findsSinks = request.sinks == Sinks::All};
    pass.onAttention = [&](int layer, int /*sequence*/, const AttentionSums& sums) {
        if (layer != request.layer)
            return;
        const std::size_t taps = shown.size() * shown.size();
        const std::span weights =
            whole ? std::span(sums.map) : std::span(sums.taps).subspan(request.head * taps, taps);
        map.weights.assign(weights.begin(), weights.end());
        map.sinks = sums.sinkKeys;
    };
    model.run(pass, job);
    if (source.streams())
        source.identity(job); // which checks what was streamed
    if (!whole)
        cutTo(map, shown, request.example);
    return map;
}

MapThumbnails computeThumbnails(const MapRequest& request, const Job& job)
{
    constexpr int largestSize = 32;
    ModelSource source(request.model, job);
    std::vector<std::string> notes = checkWeights(request, source, job);
    Model model(source.config(), source.tensors(job), request.engine, request.thetaScale);
    const ModelFacts& facts = model.facts();
    const TokenIds ids =
        mapTokens(source.textFormat(job), request.text, facts, MapThumbnails::mostTokens, notes);
    const auto length = static_cast<int>(ids.size());
    const int block = (length + largestSize - 1) / largestSize;
    MapThumbnails all{facts.layers, facts.heads, length, (length + block - 1) / block};
    all.maps.resize(static_cast<std::size_t>(all.layers) * all.heads);
    all.notes = std::move(notes);

    std::vector<int> positions(length);
    std::iota(positions.begin(), positions.end(), 0);
    Pass pass{.sequences = {{ids, tapsAmong(positions)}}, .findsSinks = request.sinks == Sinks::All};
    pass.onAttention = [&](int layer, int /*sequence*/, const AttentionSums& sums) {
        const float* weight = sums.taps.data();
        for (int head = 0; head < facts.layerFacts[layer].heads; ++head) {
            std::vector<float>& map = all.maps[layer * all.heads + head];
            map.resize(static_cast<std::size_t>(all.size) * all.size);
            for (const auto [query, key] : pass.sequences[0].taps) {
                const bool isSink = key == 0 || (facts.encoder && key + 1 == length) ||
                                    std::ranges::binary_search(sums.sinkKeys, key);
                float& cell = map[query / block * all.size + key / block];
                cell = std::max(cell, isSink ? 0 : *weight);
                ++weight;
            }
        }
    };
    model.run(pass, job);
    if (source.streams())
        source.identity(job);
    return all;
}

} // namespace ga
