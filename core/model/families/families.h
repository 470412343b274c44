#pragma once

#include "core/checkpoint/checkpoint.h"
#include "core/model/architecture.h"

#include <span>
#include <string_view>

namespace ga {

/// One kind of model: how its config maps onto the forward pass.
struct Family {
    /// Gets the config with the defaults filled in, and an architecture that has the sizes in its `facts`.
    using Map = void (*)(const JsonView& config, Architecture& model);

    std::string_view type;
    Map map;
    /// What transformers takes for an absent key, where that is not in `commonDefaults`: "key=value …", with
    /// each value in JSON.
    std::string_view defaults;
    /// The family's own names for the common keys: "own=common …".
    std::string_view aliases = {};
};

std::span<const Family> gptFamilies();
std::span<const Family> llamaFamilies();
std::span<const Family> encoderFamilies();

/// Fails, naming the setting, on whatever the forward pass cannot follow exactly.
Architecture describeModel(const ConfigFile& config);

} // namespace ga
