#include "core/model/memory.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>

#include <sys/mman.h>

namespace ga {
namespace {

/// The word after `key` in a file of words; empty if there is none.
std::string valueOf(const std::filesystem::path& path, std::string_view key)
{
    std::ifstream file(path);
    std::string word;
    while (!key.empty() && file >> word && word != key) {
    }
    return file >> word ? word : std::string();
}

std::uint64_t numberOr(const std::string& word, std::uint64_t fallback)
{
    const std::uint64_t number = std::strtoull(word.c_str(), nullptr, 10);
    return number > 0 ? number : fallback;
}

} // namespace

std::shared_ptr<void> allocateBytes(std::size_t count)
{
    // Fresh memory is faulted in several times faster in huge pages, and each layer's weights are fresh.
    constexpr std::size_t hugePage = 2 << 20;
    const std::size_t alignment = count >= hugePage ? hugePage : 64;
    const std::size_t size = (count / alignment + 1) * alignment;
    void* memory = std::aligned_alloc(alignment, size);
    if (!memory)
        throw std::bad_alloc();
    if (alignment == hugePage)
        ::madvise(memory, size, MADV_HUGEPAGE);
    return {memory, std::free};
}

std::uint64_t availableMemory()
{
    constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t bytes = numberOr(valueOf("/proc/meminfo", "MemAvailable:"), unlimited >> 10) << 10;

    // Containers and cluster jobs are limited by a control group, or by one above it.
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/"))
            continue;
        for (std::filesystem::path group = line.substr(3);; group = group.parent_path()) {
            const std::filesystem::path folder = "/sys/fs/cgroup" / group.relative_path();
            const std::uint64_t limit = numberOr(valueOf(folder / "memory.max", {}), unlimited);
            const std::uint64_t used = numberOr(valueOf(folder / "memory.stat", "anon"), 0);
            bytes = std::min(bytes, limit - std::min(used, limit));
            if (!group.has_relative_path())
                break;
        }
    }
    return bytes;
}

bool allFinite(const float* values, std::int64_t count)
{
    constexpr std::uint32_t exponent = 0x7f800000;
    std::uint32_t special = 0;
#pragma omp parallel for simd reduction(| : special) if (parallel : count > 100'000)
    for (std::int64_t at = 0; at < count; ++at)
        special |= (std::bit_cast<std::uint32_t>(values[at]) & exponent) == exponent ? 1 : 0;
    return special == 0;
}

} // namespace ga
