#pragma once

#include "core/base/json.h"
#include "core/profile/profile.h"

/// The JSON part of a profile file: everything but the curves and the token ids.
namespace ga {

json::object metadataOf(const Profile& profile);
/// Checks every value against the limits.
Profile profileFrom(const JsonView& metadata);
/// Without its config.
ModelIdentity identityFrom(const JsonView& model);
/// What was stored before version 1.3 has no such key, and keeps the first token alone apart.
Sinks sinksFrom(const JsonView& view);

/// The text in which our files store JSON. A byte that is not UTF-8, as a folder's name may hold, is
/// replaced: it would keep the file from loading.
std::string storedJsonText(const json::value& value);
/// Fails if the "format" of a stored file is later than `known`, and says to upgrade.
void checkFormat(const JsonView& root, int known);

/// A double cannot hold every seed, so this does not go through JsonView::number().
template <typename Whole>
Whole exactly(const JsonView& view)
{
    boost::system::error_code problem;
    const auto value = view.raw().to_number<Whole>(problem);
    if (problem)
        view.reject("must be a whole number");
    return value;
}

std::vector<std::string> textsOf(const JsonView& list);
/// [low, high] of distances, or null.
json::value rangeJson(const std::optional<Range>& range);
std::optional<Range> rangeFrom(const JsonView& pair);

} // namespace ga
