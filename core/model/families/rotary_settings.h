#pragma once

#include "core/base/json.h"
#include "core/model/architecture.h"

namespace ga {

/// Reads one set of rotary parameters. `theta` is the setting that holds θ if they do not.
Rotary readRotary(const JsonView& config, const JsonView& parameters, const JsonView& theta, int headSize);

/// The same for a model with one set, in either dialect: "rope_scaling" and "rope_theta", or since
/// transformers 5 "rope_parameters".
Rotary readRotary(const JsonView& config, int headSize);
JsonView rotaryParameters(const JsonView& config);

/// One set for the global layers and one for those with a window. "rope_scaling" is for the first, or for
/// both.
void readTwoRotaries(const JsonView& config, const JsonView& globalTheta, const JsonView& localTheta,
                     bool scalesBoth, Architecture& model);

/// By how much YaRN sharpens queries and keys, at a `weight` that is usually 1.
double yarnGain(const Rotary& rotary, double weight);

/// Says what was made of a key on which runtimes disagree.
void noteIgnoredScaling(const JsonView& config, std::vector<std::string>& notes);

/// People add "rope_scaling" or "rope_theta" by hand beside "rope_parameters". This gives the first what only
/// the last states, and fails where they contradict each other.
void reconcileRotary(json::object& settings, const std::string& source);

} // namespace ga
