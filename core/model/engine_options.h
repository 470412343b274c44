#pragma once

namespace ga {

enum class Device {
    Auto, ///< CUDA if there is one, else Cpu
    Cpu,  ///< the fused kernel
    Cuda,
    Reference, ///< the tiled libtorch path on the CPU: slow, and the check on the other two
};

enum class Precision { Fp32, Bf16 };

struct EngineOptions {
    Device device = Device::Auto;
    Precision precision = Precision::Fp32;
    int threads = 0; ///< 0 uses every core
};

} // namespace ga
