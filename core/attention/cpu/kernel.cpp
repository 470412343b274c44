#include "core/attention/cpu/kernel.h"

#include "core/attention/cpu/denormals.h"
#include "core/attention/cpu/targets.h"
#include "core/attention/sink_rule.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/attention/cpu/kernel.cpp"
#include <hwy/foreach_target.h>

#include "core/attention/cpu/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ga::HWY_NAMESPACE {

template <typename Form>
std::vector<double> summed(const std::vector<Tile<Form>>& tiles,
                           const std::vector<double>& (Tile<Form>::*part)() const)
{
    std::vector<double> total((tiles[0].*part)().size());
    for (const Tile<Form>& tile : tiles)
        std::ranges::transform(total, (tile.*part)(), total.begin(), std::plus());
    return total;
}

template <typename Form>
std::vector<int> findSinks(const AttentionTask& task, std::vector<Tile<Form>>& tiles, const Job& job)
{
    constexpr Index span = tileRows * sinkRule::stride;
    // The first queries of the tiles of judges. The longest rows go first, so that the threads end together.
    std::vector<Index> firsts;
    for (Index first = sinkRule::firstJudge(task.encoder); first < task.innerEnd(); first += span)
        firsts.push_back(first);
    std::ranges::reverse(firsts);

    const auto judge = [&](bool nearOnly) {
        for (Tile<Form>& tile : tiles)
            tile.startJudging(nearOnly);
        const Index each = std::ssize(firsts);
#pragma omp parallel
        {
            [[maybe_unused]] const FlushDenormals flush;
#pragma omp for schedule(dynamic) nowait
            for (Index index = 0; index < task.heads * each; ++index) {
                if (!job.stop.stop_requested())
                    tiles[omp_get_thread_num()].judge(static_cast<int>(index / each), firsts[index % each]);
            }
        }
        return sinkRule::sinksOf(summed(tiles, &Tile<Form>::received), task.innerEnd(), task.heads,
                                 task.encoder);
    };
    // In a long sequence a first look rules out most keys, and only the judges of the others see whole rows.
    constexpr Index longSequence = 1500;
    if (task.length() >= longSequence) {
        const std::vector<int> suspects = judge(true);
        std::erase_if(firsts, [&](Index first) {
            const auto next = std::ranges::lower_bound(suspects, first - sinkRule::farthest);
            return next == suspects.end() ||
                   *next >= first + span + (task.encoder ? sinkRule::farthest : -sinkRule::nearest);
        });
    }
    return judge(false);
}

template <typename Form>
void attendIn(const AttentionTask& task, AttentionSums& sums, const Job& job)
{
    // Everything is allocated outside the threads, since an exception cannot leave them.
    const Panels<Form> panels(task);
    std::vector<Tile<Form>> tiles;
    const int threads = omp_get_max_threads();
    tiles.reserve(threads);
    for (int thread = 0; thread < threads; ++thread)
        tiles.emplace_back(task, panels, sums);
    const Index length = task.length();
    const Index tilesPerHead = (length + tileRows - 1) / tileRows;
    const Index count = task.heads * tilesPerHead;

#pragma omp parallel
    {
        [[maybe_unused]] const FlushDenormals flush;
#pragma omp for nowait
        for (Index key = 0; key < length; key += panelWidth)
            tiles[omp_get_thread_num()].pack(key);
    }
    if (task.findsSinks)
        sums.sinkKeys = findSinks(task, tiles, job);
    for (Tile<Form>& tile : tiles)
        tile.makeRoomForSinks();

#pragma omp parallel
    {
        [[maybe_unused]] const FlushDenormals flush;
        Tile<Form>& tile = tiles[omp_get_thread_num()];
        // A head's longest rows go first, likewise.
#pragma omp for schedule(dynamic) nowait
        for (Index index = 0; index < count; ++index) {
            if (!job.stop.stop_requested())
                tile.run(static_cast<int>(index / tilesPerHead),
                         (tilesPerHead - 1 - index % tilesPerHead) * tileRows);
        }
        tile.flush();
    }
    sums.sinkTotals = summed(tiles, &Tile<Form>::sinkTotals);
}

void attend(const AttentionTask& task, AttentionSums& sums, const Job& job, [[maybe_unused]] bool inBf16)
{
#if HWY_TARGET == HWY_AVX3
    if (inBf16)
        return attendIn<Bf16>(task, sums, job);
#endif
    attendIn<Fp32>(task, sums, job);
}

void compare(const AttentionTask& before, const AttentionTask& after, AttentionChange& change, const Job& job)
{
    const Panels<Fp32> earlier(before);
    const Panels<Fp32> later(after);
    std::array unused{AttentionSums(before), AttentionSums(after)};
    std::vector<std::array<Tile<Fp32>, 2>> tiles;
    tiles.reserve(omp_get_max_threads());
    while (std::ssize(tiles) < omp_get_max_threads())
        tiles.push_back({Tile(before, earlier, unused[0]), Tile(after, later, unused[1])});
    const Index length = after.length();
    const Index tilesPerHead = (length + tileRows - 1) / tileRows;
#pragma omp parallel
    {
        [[maybe_unused]] const FlushDenormals flush;
        std::array<Tile<Fp32>, 2>& own = tiles[omp_get_thread_num()];
#pragma omp for
        for (Index key = 0; key < length; key += panelWidth) {
            own[0].pack(key);
            own[1].pack(key);
        }
#pragma omp for schedule(dynamic) nowait
        for (Index index = 0; index < after.heads * tilesPerHead; ++index) {
            if (!job.stop.stop_requested())
                own[1].compare(own[0], static_cast<int>(index / tilesPerHead),
                               (tilesPerHead - 1 - index % tilesPerHead) * tileRows, change);
        }
    }
}

} // namespace ga::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ga {

HWY_EXPORT(attend);
HWY_EXPORT(compare);

namespace {

/// Of each column, from a sample of the rows.
std::vector<float> meanSquares(const Matrix& matrix)
{
    const int sample = std::min(matrix.rows, 32);
    std::vector<float> means(matrix.columns);
    for (int index = 0; index < sample; ++index) {
        const float* row = matrix.row(static_cast<int>((2LL * index + 1) * matrix.rows / (2LL * sample)));
#pragma omp simd
        for (int at = 0; at < matrix.columns; ++at)
            means[at] += row[at] * row[at] / static_cast<float>(sample);
    }
    return means;
}

/// How far a typical score of the worst head would move, were its query and key rounded to bf16.
double scoreErrorInBf16(const AttentionTask& task)
{
    constexpr double ofAProduct = 0.0024; // relative, as a root mean square
    const std::vector<float> queries = meanSquares(task.queries);
    const std::vector<float> keys = meanSquares(task.keys);
    const std::ptrdiff_t size = task.headSize();
    double worst = 0;
    for (int head = 0; head < task.heads; ++head) {
        const auto own = std::span(queries).subspan(head * size, size);
        const float* key = keys.data() + head / (task.heads / task.keyHeads()) * size;
        worst = std::max(worst, std::inner_product(own.begin(), own.end(), key, 0.0));
    }
    return ofAProduct * task.scale * std::sqrt(worst);
}

} // namespace

AttentionSums attendOnCpu(const AttentionTask& task, const Job& job, bool inBf16)
{
    AttentionSums sums(task);
    // Most models stay under 0.04. Pythia's later layers have scores in the thousands, and errors of 1 to 45.
    constexpr double harmless = 0.1;
    HWY_DYNAMIC_DISPATCH(attend)(task, sums, job, inBf16 && scoreErrorInBf16(task) < harmless);
    job.check();
    return sums;
}

AttentionChange compareOnCpu(const AttentionTask& before, const AttentionTask& after, const Job& job)
{
    const std::size_t rows = static_cast<std::size_t>(after.heads) * after.length();
    AttentionChange change{std::vector<float>(rows), std::vector<Glance>(rows), std::vector<Glance>(rows)};
    HWY_DYNAMIC_DISPATCH(compare)(before, after, change, job);
    job.check();
    return change;
}

std::vector<std::string> vectorTargets()
{
    std::vector<std::string> names;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets())
        names.emplace_back(hwy::TargetName(target));
    return names;
}

void useVectorTarget(const std::string& name)
{
    hwy::SetSupportedTargetsForTest(0);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        if (name == hwy::TargetName(target))
            hwy::SetSupportedTargetsForTest(target);
    }
}

} // namespace ga
#endif
