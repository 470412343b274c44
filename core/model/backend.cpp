#include "core/model/backend.h"

#include "core/base/error.h"
#include "core/model/self_check.h"
#include "core/model/torch_plugin.h"

namespace ga {
namespace {

std::unique_ptr<Backend> onCpu(Precision precision)
{
#ifdef GAMMA_ATLAS_CPU_KERNEL
    return makeCpuBackend(precision);
#else
    return makeTorchBackend(Device::Reference, precision);
#endif
}

std::unique_ptr<Backend> onGpu(Precision precision)
{
    return hasNvidiaGpu() ? makeTorchBackend(Device::Cuda, precision) : nullptr;
}

} // namespace

std::unique_ptr<Backend> chooseBackend(const BackendMaker& makeGpu, Precision precision,
                                       std::vector<std::string>& notes)
{
    try {
        if (const std::unique_ptr<Backend> gpu = makeGpu(Precision::Fp32)) {
            selfCheck(*gpu, *onCpu(Precision::Fp32));
            return makeGpu(precision);
        }
    } catch (const std::exception& failure) {
        const std::string_view cause = failure.what(); // libtorch's go on with a stack trace
        notes.push_back(
            formatted("The GPU could not be used, so the CPU was: {}", cause.substr(0, cause.find('\n'))));
    }
    return onCpu(precision);
}

std::unique_ptr<Backend> makeBackend(const EngineOptions& options, std::vector<std::string>& notes)
{
    if (options.device == Device::Auto)
        return chooseBackend(onGpu, options.precision, notes);
    if (options.device == Device::Cpu)
        return onCpu(options.precision);
    std::unique_ptr<Backend> backend = options.device == Device::Cuda
                                           ? onGpu(options.precision)
                                           : makeTorchBackend(options.device, options.precision);
    if (!backend)
        fail("no CUDA device can be used: either there is no NVIDIA GPU and driver, or this libtorch was "
             "built without CUDA. Run on the CPU instead.");
    return backend;
}

} // namespace ga
