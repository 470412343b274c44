#include "core/model/backend.h"

#include "core/base/error.h"

namespace ga {

std::unique_ptr<Backend> makeBackend(const EngineOptions& options)
{
    if (options.device == Device::Cuda && !cudaIsAvailable())
        fail("no CUDA device can be used: either there is no NVIDIA GPU and driver, or this libtorch was "
             "built "
             "without CUDA. Run on the CPU instead.");
    if (options.device == Device::Cuda || (options.device == Device::Auto && cudaIsAvailable()))
        return makeTorchBackend(true, options.precision);
#ifdef GAMMA_ATLAS_CPU_KERNEL
    if (options.device != Device::Reference)
        return makeCpuBackend(options.precision);
#endif
    return makeTorchBackend(false, options.precision);
}

} // namespace ga
