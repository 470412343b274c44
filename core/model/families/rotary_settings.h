#pragma once

#include "core/base/json.h"
#include "core/model/rotary.h"

namespace ga {

/// Reads one set of rotary parameters. `theta` is the setting that holds θ if they do not.
Rotary readRotary(const JsonView& config, const JsonView& parameters, const JsonView& theta, int headSize);

/// The same for a model with one set, in either dialect: "rope_scaling" and "rope_theta", or since
/// transformers 5 "rope_parameters".
Rotary readRotary(const JsonView& config, int headSize);

} // namespace ga
