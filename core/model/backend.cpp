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
    if (!hasNvidiaGpu())
        return nullptr;
    std::unique_ptr<Backend> gpu = makeTorchBackend(Device::Cuda, precision);
    if (!gpu)
        fail("this libtorch was built without CUDA, or for a newer driver.");
    return gpu;
}

std::unique_ptr<Backend> checkedGpu(const BackendMaker& makeGpu, Precision precision)
{
    const std::unique_ptr<Backend> exact = makeGpu(Precision::Fp32);
    if (!exact)
        return nullptr;
    const std::unique_ptr<Backend> cpu = onCpu(Precision::Fp32);
    selfCheck(*exact, *cpu);
    std::unique_ptr<Backend> gpu = makeGpu(precision);
    checkRounding(*gpu, *cpu);
    return gpu;
}

} // namespace

std::string noteOnGpuFailure(Device asked, const std::exception& failure)
{
    std::string_view cause = failure.what();
    cause = cause.substr(0, cause.find('\n')); // libtorch's go on with a stack trace
    if (asked != Device::Auto)
        fail("the GPU cannot be used, so run on the CPU instead: {}", cause);
    return formatted("The GPU could not be used, so the CPU was: {}", cause);
}

std::unique_ptr<Backend> makeBackend(const EngineOptions& options, std::vector<std::string>& notes,
                                     const BackendMaker& makeGpu)
{
    if (options.device == Device::Reference)
        return makeTorchBackend(options.device, options.precision);
    std::unique_ptr<Backend> gpu;
    try {
        if (options.device != Device::Cpu)
            gpu = checkedGpu(makeGpu ? makeGpu : onGpu, options.precision);
    } catch (const std::exception& failure) {
        notes.push_back(noteOnGpuFailure(options.device, failure));
    }
    if (!gpu && options.device == Device::Cuda)
        fail("no CUDA device can be used, as there is no NVIDIA GPU and driver. Run on the CPU instead.");
    return gpu ? std::move(gpu) : onCpu(options.precision);
}

} // namespace ga
