#include "core/profile/attention_map.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/corpus/text_sequences.h"
#include "core/model/model.h"
#include "core/source/model_source.h"

#include <algorithm>

namespace ga {
namespace {

/// The text as a profile would read it: with the template's tokens once, and no longer than a map can be.
TokenIds mapTokens(const TextFormat& format, const std::string& text, const ModelFacts& model,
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

    const std::size_t longest = model.position == PositionScheme::Learned
                                    ? std::min(limits::mapTokens, model.contextLimit)
                                    : limits::mapTokens;
    if (ids.size() + suffix.size() > longest) {
        notes.push_back(
            formatted("The text has {} tokens, and was cut to {}.", ids.size() + suffix.size(), longest));
        ids.resize(longest - std::min(longest, suffix.size()));
    }
    ids.insert(ids.end(), suffix.begin(), suffix.end());
    return ids;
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

AttentionMap computeAttentionMap(const MapRequest& request, const Job& job)
{
    ModelSource source(request.model, job);
    const Change change =
        request.profiled ? changeSince(*request.profiled, request.profiledAt, source, job) : Change::None;
    if (change == Change::Certain)
        fail("{}: the model's weights or config have changed since this profile was made, so a map would be "
             "of another model. Profile it again, or put the earlier files back.",
             request.model.model);

    Model model(source.config(), source.tensors(job), request.engine, request.thetaScale);
    AttentionMap map{source.name(), request.layer, request.head, model.facts().encoder};
    if (change == Change::Possible)
        map.notes.emplace_back(
            "The weights may have changed since this profile was made: their files are newer, "
            "and it has no fingerprint of all of them to tell by.");
    const TokenIds ids = mapTokens(source.textFormat(job), request.text, model.facts(), map.notes);
    map.tokens = source.tokenizer(job).pieces(ids);

    Pass pass{.sequences = {{ids}},
              .map = Pass::Head{request.layer, request.head},
              .findsSinks = request.sinks == Sinks::All};
    pass.reservedBytes = 2 * sizeof(float) * ids.size() * ids.size();
    pass.onAttention = [&](int /*layer*/, int /*sequence*/, const AttentionSums& sums) {
        map.weights = sums.map;
        map.sinks = sums.sinkKeys;
    };
    model.run(pass, job);
    if (source.streams())
        source.identity(job); // which checks what was streamed
    return map;
}

} // namespace ga
