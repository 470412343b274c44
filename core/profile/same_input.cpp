#include "core/profile/same_input.h"

#include "core/base/error.h"
#include "core/corpus/built_in.h"
#include "core/corpus/origins.h"
#include "core/corpus/sequences.h"
#include "core/model/families/families.h"

#include <algorithm>

namespace ga {
namespace {

bool canTake(const ModelFacts& model, const Input& input)
{
    return !input.ids.empty() && std::ranges::max(input.ids) < model.vocabulary &&
           (model.position != PositionScheme::Learned || input.length <= model.contextLimit);
}

/// A profile from before version 1.3 does not keep it, but its model may still be there.
std::string spellingByItsModel(const Profile& profile, const Job& job)
try {
    return spellingOf(profile.input, textFormatOf(referenceTo(profile.identity), job).tokenizer.get());
} catch (const Error&) {
    return {};
}

} // namespace

std::optional<InputRequest> requestOf(const Profile& saved, const InputRequest& asked)
{
    const Input& input = saved.input;
    const auto had = [&](std::string_view flag) {
        return saved.run.inputFlags.find(flag) != std::string::npos;
    };
    InputRequest request{.kind = input.kind,
                         .files = asked.files,
                         .length = input.length,
                         .sequences = input.sequences,
                         .seed = input.seed,
                         .textField = asked.textField,
                         .perDocument = had(" --per-document"),
                         .bos = had(" --bos on")    ? Bos::On
                                : had(" --bos off") ? Bos::Off
                                                    : Bos::Auto,
                         .plainChat = had(" --plain-chat")};
    if (isPrivate(input)) {
        const bool given = asked.kind == input.kind && !asked.files.empty();
        return given || recallOrigin(input, request) ? std::optional(request) : std::nullopt;
    }
    request.files.clear();
    request.textField.clear();
    return input.kind == InputKind::Random || input.description == builtInDescription ? std::optional(request)
                                                                                      : std::nullopt;
}

Reading readLike(const Profile& first, const std::optional<InputRequest>& request, ModelSource& source,
                 const Job& job)
{
    const ModelFacts model = describeModel(source.config()).facts;
    const Input& input = first.input;
    if (canTake(model, input)) {
        const bool needsOne = input.kind == InputKind::Text;
        const std::string own =
            spellingOf(input, needsOne ? &source.tokenizer(job) : source.tokenizerIfAny(job));
        // Ids that never were text stay bare numbers to two models without a tokenizer.
        if (own == (input.spelling.empty() && !request ? spellingByItsModel(first, job) : input.spelling))
            return {input, true};
    }
    if (!request)
        fail({input.kind == InputKind::TokenIds ? Remedy::Setting::TokenIds : Remedy::Setting::Text,
              "that input"},
             "{} was measured on {}, and {}.", first.title(), input.description,
             input.ids.empty() ? "its file does not hold the tokens"
                               : formatted("its tokens are not known to mean the same to {}", source.name()));
    Reading reading;
    reading.input = sequencesFor(*request, model, source, reading.notes, job);
    reading.input.spelling = spellingOf(reading.input, source.tokenizerIfAny(job));
    return reading;
}

} // namespace ga
