#pragma once

#include "core/experiments/cache/cache.h"
#include "core/model/architecture.h"
#include "core/model/pass.h"

/// How llama.cpp and vLLM store keys and values.
namespace ga {

/// Why no runtime would take these types for this model; empty if one would.
std::string obstacleTo(const CacheTypes& types, const Architecture& model);

/// Of one sequence's keys and values, as llama.cpp allots them.
std::uint64_t bytesOf(const CacheTypes& types, const ModelFacts& model, int length);
/// llama.cpp rounds a context up to a multiple of this.
constexpr int cacheCellStep = 256;

/// Takes what is cached through those types and back. The layers outside `first` … `last` stay in f16.
/// `architecture` must outlive it.
decltype(Intervention::store) roundTrip(const CacheTypes& types, const Architecture& architecture,
                                        bool rotation, int first = 0,
                                        int last = std::numeric_limits<int>::max());

} // namespace ga
