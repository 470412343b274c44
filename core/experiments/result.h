#pragma once

#include "core/experiments/probe.h"
#include "core/experiments/reach.h"
#include "core/experiments/sweep.h"
#include "core/experiments/window_cost.h"

#include <array>
#include <variant>

namespace ga {

using ExperimentResult = std::variant<SweepResult, ReachResult, WindowCostResult, ProbeResult>;

/// The command of each alternative, which is also its name in a saved result.
constexpr std::array<std::string_view, 4> experimentNames{"sweep", "reach", "window-cost", "probe"};

inline const Provenance& provenanceOf(const ExperimentResult& result)
{
    return std::visit([](const auto& one) -> const Provenance& { return one.provenance; }, result);
}

} // namespace ga
