#pragma once

#include "core/profile/analysis.h"

/// What the program says about results, in plain text.
namespace ga {

/// One paragraph: the grade, then the phase, then how far γ is from the uniform baseline and from γ_Padé.
std::string explain(const Profile& profile, const Analysis& analysis);

/// Such as "9% is on the first token and 31% on the last". Empty where the first token is the only sink.
std::string describeSinks(const Analysis& analysis);

/// Why a model's pairs γ and anchored γ differ.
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

/// What makes these results unfit to set side by side, on curves of `kind`: inputs or ranges that differ, or
/// models of another architecture or θ. One sentence each.
std::vector<std::string> comparisonWarnings(const std::vector<Compared>& results, CurveKind kind);

} // namespace ga
