#pragma once

#include "core/corpus/input.h"

/// A profile names its text's files without their folders, and may not hold its tokens. So that another model
/// can read the same text, the user's cache remembers where it came from.
namespace ga {

void rememberOrigin(const Input& input, const InputRequest& request);
/// Gives the request the files and the field. False if they are not known, or have since changed.
bool recallOrigin(const Input& input, InputRequest& request);

} // namespace ga
