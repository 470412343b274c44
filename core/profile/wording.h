#pragma once

#include "core/profile/analysis.h"

/// What the program says about results, in plain text.
namespace ga {

/// The answer: γ with its interval, what it means, and its grade. A model that only guesses is said to,
/// first.
std::string answerOf(const Profile& profile, const Analysis& analysis);
/// One paragraph: the answer, how far γ is from the uniform baseline, the sinks, and what is special to the
/// model.
std::string explain(const Profile& profile, const Analysis& analysis);
/// For those who ask: the atlas γ with its grade and phase, and how it stands to γ_Padé. Empty if there is
/// none.
std::string explainAtlasGamma(const Analysis& analysis);

/// Such as "31% is on the first token and 22% on further sinks: “.” and “↵”, in layers 2 to 11".
std::string describeSinks(const Profile& profile, const Analysis& analysis);
/// Such as "3.12 nats on 128 tokens; guessing gives 10.82". Empty if there is no loss.
std::string describeLoss(const Profile& profile);

/// What marks a result that keeps no further sinks apart, in a list and in a sentence.
constexpr std::string_view firstSinkLabel = "first token only";
constexpr std::string_view firstSinkSentence =
    "Only the first token is kept apart as a sink here, so γ may be too low, and is not ranked.";

/// Why a model's γ and atlas γ differ.
std::string_view explainTwoGammas();

/// Such as "text, 4 × 2065 tokens".
std::string describeInput(const Input& input);

struct Compared {
    const Profile& profile;
    const Analysis& analysis;
};

/// A label for each, lengthened where different models would share one.
std::vector<std::string> toldApart(const std::vector<Compared>& results,
                                   std::string (*labelOf)(const Profile&));
/// Names that tell these profiles apart, even where they are of one model.
std::vector<std::string> distinctNames(const std::vector<Compared>& results);

/// Of one family and shape, as a base and its fine-tune are. Otherwise their heads cannot be matched.
bool sameDesign(const ModelFacts& one, const ModelFacts& other);
/// One sentence. It names neither if the gap between their γ's is within its own interval.
std::string whichLooksFarther(const Compared& one, const Compared& other);

/// What makes these results unfit to set side by side, on curves of `kind`: inputs or ranges that differ, or
/// models of another architecture or θ. One sentence each.
std::vector<std::string> comparisonWarnings(const std::vector<Compared>& results, CurveKind kind);

} // namespace ga
