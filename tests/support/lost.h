#pragma once

#include "core/base/json.h"

namespace ga::test {

/// The first place where `now` lacks or changes something of `then`; empty if there is none. New keys are no
/// loss.
std::string lost(const json::value& then, const json::value& now, const std::string& place = {});

} // namespace ga::test
