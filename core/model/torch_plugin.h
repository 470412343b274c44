#pragma once

#include "core/model/backend.h"

/// libtorch takes longer to load than most commands take to run, so torch/ is a plugin, loaded on first use.
namespace ga {

/// On the GPU, or for Device::Reference on the CPU, where bf16 is had by rounding. Null if there is no GPU.
std::unique_ptr<Backend> makeTorchBackend(Device device, Precision precision);

/// Asks NVIDIA's driver, if there is one. It does not load libtorch.
bool hasNvidiaGpu();

/// The plugin's one entry. The caller owns the result.
extern "C" Backend* gammaAtlasTorchBackend(Device device, Precision precision);

} // namespace ga
