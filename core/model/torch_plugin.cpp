#include "core/model/torch_plugin.h"

#include "core/base/plugin.h"
#include "core/base/system.h"

namespace ga {
namespace {

template <typename Function>
Function* functionOf(const char* library, const char* name)
{
    return reinterpret_cast<Function*>(os::librarySymbol(library, name));
}

} // namespace

std::unique_ptr<Backend> makeTorchBackend(Device device, Precision precision)
{
    auto& make = pluginFunction<decltype(gammaAtlasTorchBackend)>("torch", "gammaAtlasTorchBackend",
                                                                  "every device but the CPU needs libtorch");
    return std::unique_ptr<Backend>(make(device, precision == Precision::Int8 ? Precision::Fp32 : precision));
}

bool hasNvidiaGpu()
{
    // Both return 0 on success.
    auto* start = functionOf<int(unsigned)>("libcuda.so.1", "cuInit");
    auto* countDevices = functionOf<int(int*)>("libcuda.so.1", "cuDeviceGetCount");
    int count = 0;
    return start && countDevices && start(0) == 0 && countDevices(&count) == 0 && count > 0;
}

} // namespace ga
