#include "core/profile/extension.h"

#include "core/base/error.h"
#include "core/corpus/built_in.h"
#include "core/corpus/sequences.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_file.h"
#include "core/profile/role_scorer.h"
#include "core/profile/same_input.h"
#include "core/source/model_source.h"

namespace ga {
namespace {

/// Whatever was asked for stands, so that a difference is refused and not passed over.
InputRequest inputToExtend(const Profile& earlier, const InputRequest& asked)
{
    const Input& had = earlier.input;
    std::optional<InputRequest> input = requestOf(earlier, asked);
    if (!input)
        fail({had.kind == InputKind::TokenIds ? Remedy::Setting::TokenIds : Remedy::Setting::Text,
              "that input"},
             "{} was measured on {}, which its file does not hold the rest of.", earlier.title(),
             had.description);
    if (asked.kind != InputKind::Text || !asked.files.empty()) {
        input->kind = asked.kind;
        input->files = asked.files;
    }
    input->seed = asked.seed != 0 ? asked.seed : input->seed;
    input->bos = asked.bos != Bos::Auto ? asked.bos : input->bos;
    input->perDocument |= asked.perDocument;
    input->plainChat |= asked.plainChat;
    if (asked.preset != Preset::Standard) {
        input->preset = asked.preset;
        input->length = asked.length;
        input->sequences = asked.sequences;
        return *input;
    }
    input->sequences = asked.sequences.value_or(usualExtension(had));
    input->length = asked.length.value_or(had.length);
    if (had.kind != InputKind::TokenIds && input->length == plannedShape({}, earlier.model).length)
        input->length.reset();
    if (!input->length && input->sequences == builtInDocumentCount && !earlier.run.protocol.empty() &&
        input->files.empty()) {
        input->preset = Preset::Atlas;
        input->sequences.reset();
    }
    return *input;
}

} // namespace

std::string obstacleToExtending(const Profile& profile, const std::filesystem::path& file)
{
    if (isLightPath(file))
        return "a light profile has rounded curves";
    if (profile.identity.source == liveSource)
        return "it was measured in a running Python program";
    if (profile.identity.fingerprint.empty() || profile.layers[0].sequenceSink.empty())
        return "it is from before version 1.2";
    return {};
}

int usualExtension(const Input& input)
{
    return input.sequences < builtInDocumentCount ? builtInDocumentCount : 2 * input.sequences;
}

ProfileRequest extensionOf(const std::filesystem::path& file, const ProfileRequest& asked)
{
    const auto earlier = std::make_shared<const Profile>(loadProfile(file));
    if (const std::string obstacle = obstacleToExtending(*earlier, file); !obstacle.empty())
        fail("{}: this cannot be extended, as {}. Profile the model again.", file.string(), obstacle);
    const RunFacts& run = earlier->run;
    const ProfileRequest usual;
    ProfileRequest request = asked;
    request.earlier = earlier;
    request.input = inputToExtend(*earlier, asked.input);
    request.curvesOnly = earlier->layers[0].examples.empty();
    if (asked.model.model.empty())
        request.model = referenceTo(earlier->identity);
    if (asked.thetaScale == usual.thetaScale)
        request.thetaScale = run.thetaScale;
    if (asked.anchorWidth == usual.anchorWidth)
        request.anchorWidth = run.anchorWidth;
    if (asked.sinks == usual.sinks)
        request.sinks = run.sinks;
    if (!asked.fitRange)
        request.fitRange = earlier->fitRange;
    for (const Precision precision : {Precision::Bf16, Precision::Int8}) {
        if (asked.engine.precision == usual.engine.precision && run.precision == nameOf(precision))
            request.engine.precision = precision;
    }
    if (!run.series.empty())
        request.roleSequences = mostRoleSequences;
    return request;
}

void checkExtension(const Profile& earlier, const Profile& outline, ModelSource& source, const Job& job)
{
    const Input& had = earlier.input;
    const Input& input = outline.input;
    const auto refuseIf = [&](bool differs, std::string_view what) {
        if (differs)
            fail("{} cannot be extended, as it was measured {}. It is left as it is.", earlier.title(), what);
    };
    refuseIf(outline.model.layerFacts != earlier.model.layerFacts ||
                 outline.model.encoder != earlier.model.encoder ||
                 changeSince(earlier.identity, earlier.run.created, source, job) != Change::None,
             "on other weights");
    refuseIf(input.length != had.length,
             formatted("on sequences of {} tokens, and not {}", had.length, input.length));
    if (input.sequences <= had.sequences)
        fail("{} has {} already, and this input has {}. Ask for a larger total, on enough text.",
             earlier.title(), counted(had.sequences, "sequence"), input.sequences);
    Input start = partOf(input, 0, had.sequences);
    start.spelling = spellingOf(start, source.tokenizerIfAny(job));
    refuseIf(input.kind != had.kind || !sameTokens(start, had),
             "on other tokens than this input starts with");
    refuseIf(outline.run.precision != earlier.run.precision, "in " + earlier.run.precision);
    refuseIf(outline.run.thetaScale != earlier.run.thetaScale, "with another scale of θ");
    refuseIf(outline.run.anchorWidth != earlier.run.anchorWidth, "with another anchor width");
    refuseIf(outline.run.sinks != earlier.run.sinks, "with another rule for sinks");
}

} // namespace ga
