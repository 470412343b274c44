#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace ga {

/// Host memory, aligned for any vector and not initialised.
std::shared_ptr<void> allocateBytes(std::size_t count);

/// How much more this process can take without swapping, within its control group's limit if it has one.
/// `root` is where proc/ and sys/ are.
std::uint64_t availableMemory(const std::filesystem::path& root = "/");

bool allFinite(const float* values, std::int64_t count);
/// Whether they differ by no more than the share `rounding`, or fp16's least step. With 0 they must be equal.
bool allClose(const float* one, const float* other, std::int64_t count, float rounding);

} // namespace ga
