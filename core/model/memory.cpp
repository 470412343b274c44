#include "core/model/memory.h"

#include <algorithm>
#include <bit>
#include <cmath>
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

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// Where one version of control groups keeps a group's limit, and its use apart from the page cache.
struct GroupFiles {
    const char* mount;
    const char* limit;
    const char* used;
};

constexpr GroupFiles version1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"};
constexpr GroupFiles version2{"sys/fs/cgroup", "memory.max", "anon"};

/// The least room in a group and those above it. In a container only the top one may be there.
std::uint64_t roomIn(const std::filesystem::path& root, const GroupFiles& files, std::filesystem::path group)
{
    for (std::uint64_t room = unlimited;; group = group.parent_path()) {
        const std::filesystem::path folder = root / files.mount / group.relative_path();
        const std::uint64_t limit = numberOr(valueOf(folder / files.limit, {}), unlimited);
        const std::uint64_t used = numberOr(valueOf(folder / "memory.stat", files.used), 0);
        room = std::min(room, limit - std::min(used, limit));
        if (!group.has_relative_path())
            return room;
    }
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

std::uint64_t availableMemory(const std::filesystem::path& root)
{
    std::uint64_t bytes = numberOr(valueOf(root / "proc/meminfo", "MemAvailable:"), unlimited >> 10) << 10;

    // Containers and cluster jobs are limited by a control group. Each line is "number:controllers:group".
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                                 std::getline(groups, controllers, ':') &&
                                                 std::getline(groups, group);) {
        if (controllers.empty())
            bytes = std::min(bytes, roomIn(root, version2, group));
        else if ((',' + controllers + ',').find(",memory,") != std::string::npos)
            bytes = std::min(bytes, roomIn(root, version1, group));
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

bool allClose(const float* one, const float* other, std::int64_t count, float rounding)
{
    const float least = rounding > 0 ? 0x1p-24F : 0;
    int apart = 0;
#pragma omp simd reduction(| : apart)
    for (std::int64_t at = 0; at < count; ++at)
        apart |= std::abs(one[at] - other[at]) > least + 1.2F * rounding * std::abs(one[at]) ? 1 : 0;
    return apart == 0;
}

} // namespace ga
