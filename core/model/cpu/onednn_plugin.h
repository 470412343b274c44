#pragma once

#include "core/model/backend.h"

/// A linear map on oneDNN, which alone uses AMX's tiles. The library is 74 MB, so it is a plugin. The weights
/// must have their data, and the caller owns the result.
extern "C" ga::Linear* gammaAtlasOneDnnLinear(const ga::LinearWeights& weights, ga::Precision precision);
