#pragma once

#include <cstdint>

namespace ga {

/// Seeded draws (SplitMix64) that are the same on every platform, which the standard distributions are not.
class Random {
public:
    explicit Random(std::uint64_t seed) : m_state(seed) {}

    std::uint64_t next()
    {
        std::uint64_t value = m_state += 0x9e3779b97f4a7c15;
        value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
        value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
        return value ^ (value >> 31);
    }

    /// Uniform on 0 … count − 1. The bias of the remainder is below 2⁻³³.
    int below(int count) { return static_cast<int>(next() % static_cast<std::uint64_t>(count)); }
    /// Uniform on [0, 1).
    double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

private:
    std::uint64_t m_state;
};

} // namespace ga
