#include "core/model/memory.h"

#include "core/base/system.h"
#include "core/base/vectors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <list>
#include <mutex>

namespace ga {
namespace {

/// Fresh memory is faulted in several times faster in these.
constexpr std::size_t hugePage = 2 << 20;

/// The large blocks that were given back while a Recycling lived.
class Pool {
public:
    static Pool& instance()
    {
        static Pool pool;
        return pool;
    }

    void addUsers(int count)
    {
        const std::scoped_lock lock(m_mutex);
        m_users += count;
        if (m_users == 0)
            m_blocks.clear();
    }

    /// Without one of that size it frees as much, so that the peak does not grow.
    void* take(std::size_t size)
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto found = std::ranges::find(m_blocks, size, &Block::size); found != m_blocks.end()) {
            void* memory = found->memory.release();
            m_blocks.erase(found);
            return memory;
        }
        for (std::size_t freed = 0; freed < size && !m_blocks.empty(); m_blocks.pop_back())
            freed += m_blocks.back().size;
        return nullptr;
    }

    void giveBack(void* memory, std::size_t size)
    {
        Block block{{memory, std::free}, size};
        if (const std::scoped_lock lock(m_mutex); m_users > 0)
            m_blocks.push_front(std::move(block));
    }

private:
    struct Block {
        std::unique_ptr<void, void (*)(void*)> memory;
        std::size_t size;
    };

    std::mutex m_mutex;
    std::list<Block> m_blocks; ///< the newest first
    int m_users = 0;
};

GA_WIDE_VECTORS std::uint32_t largestMagnitude(const float* values, std::int64_t count) noexcept
{
    std::int32_t largest = 0; // compared as bits, so that a NaN wins
#pragma omp simd reduction(max : largest)
    for (std::int64_t at = 0; at < count; ++at) {
        const std::int32_t magnitude = std::bit_cast<std::int32_t>(values[at]) & 0x7fffffff;
        largest = magnitude > largest ? magnitude : largest;
    }
    return largest;
}

} // namespace

Recycling::Recycling()
{
    Pool::instance().addUsers(1);
}

Recycling::~Recycling()
{
    Pool::instance().addUsers(-1);
}

std::shared_ptr<void> allocateBytes(std::size_t count)
{
    const std::size_t alignment = count >= hugePage ? hugePage : 64;
    const std::size_t size = (count / alignment + 1) * alignment;
    void* memory = alignment == hugePage ? Pool::instance().take(size) : nullptr;
    if (!memory)
        memory = std::aligned_alloc(alignment, size);
    if (!memory)
        throw std::bad_alloc();
    if (alignment != hugePage)
        return {memory, std::free};
    os::preferHugePages(memory, size);
    return {memory, [size](void* block) { Pool::instance().giveBack(block, size); }};
}

bool allFinite(const float* values, std::int64_t count)
{
    constexpr std::int64_t block = 1 << 16;
    std::uint32_t largest = 0;
#pragma omp parallel for reduction(max : largest) if (count > 2 * block)
    for (std::int64_t first = 0; first < count; first += block)
        largest = std::max(largest, largestMagnitude(values + first, std::min(block, count - first)));
    return std::isfinite(std::bit_cast<float>(largest));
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
