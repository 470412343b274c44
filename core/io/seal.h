#pragma once

#include "core/base/json.h"

/// A checksum inside a JSON file. It is of the values, so spaces, line ends and the order of keys may change.
namespace ga {

/// As it will read once it is stored, with the key "checksum".
json::object sealed(const json::object& root);
/// Fails if there is a checksum, and it does not match.
void checkSeal(const JsonView& root);

} // namespace ga
