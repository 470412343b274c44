#pragma once

#include "core/base/json_fwd.h"
#include "core/profile/analysis.h"

/// What one head does, in words and examples.
namespace ga {

/// Reads "4.11" or "L4H11" as a layer and a head.
std::optional<std::pair<int, int>> headNamed(std::string_view word);
/// Fails, saying what the model has, if there is no such head.
const HeadResult& checkedHead(const Profile& profile, const Analysis& analysis, int layer, int head);

/// One or two plain sentences.
std::string describeHead(const HeadResult& head);
/// Null if the profile has none.
const HeadExamples* examplesOf(const Profile& profile, const HeadResult& head);
/// Why the profile has no examples, or no text for them; empty if it has both.
std::string remarkOnExamples(const Profile& profile);

/// With their `query_text` and `key_text`, and the passages around those.
json::array examplesJson(std::span<const Example> examples, const Excerpts& excerpts);
/// The role, the sentence and the four lists.
json::object headStoryJson(const Profile& profile, const HeadResult& head);

} // namespace ga
