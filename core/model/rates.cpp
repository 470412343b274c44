#include "core/model/rates.h"

#include "core/model/engine.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
#include <map>
#include <mutex>

namespace ga {
namespace {

std::atomic<std::uint64_t> passesBegun = 0, passesEnded = 0;

/// The shortest of at least three runs, and of as many as fit in `seconds`.
double bestTime(double seconds, const std::function<void()>& work)
{
    double best = std::numeric_limits<double>::max();
    for (int round = 0; round < 3 || seconds > 0; ++round) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        seconds -= taken.count();
        best = std::min(best, taken.count());
    }
    return best;
}

Buffer ones(const Backend& backend, int rows, int columns)
{
    Buffer buffer = backend.allocate(rows, columns);
    backend.upload(std::vector<float>(buffer.matrix.size(), 1).data(), buffer.matrix);
    return buffer;
}

double productRate(const Backend& backend)
{
    const int size = backend.name() == "cuda" ? 4096 : 768;
    std::vector<float> weights(static_cast<std::size_t>(size) * size, 1);
    const auto linear = backend.prepare({{weights.data(), size, size}});
    const Buffer in = ones(backend, size, size);
    const Buffer out = backend.allocate(size, size);
    // New threads take some tens of milliseconds to spread over the cores.
    return 2.0 * size * size * size / bestTime(0.12, [&] {
               linear->apply(in.matrix, out.matrix, {});
               backend.download(out.matrix.slice(0, 1), weights.data()); // waits for a GPU
           });
}

/// For each query of a causal head too small for its products to count.
double secondsPerQuery(const Backend& backend, int length, int headsPerThread)
{
    const int heads = headsPerThread * std::min(omp_get_max_threads(), 16);
    const Buffer in = ones(backend, length, 2 * heads);
    const Buffer out = backend.allocate(length, 2 * heads);
    const AttentionTask task{in.matrix, in.matrix, in.matrix, out.matrix, heads};
    return bestTime(0.02, [&] { backend.attend(task, {}); }) / heads / length;
}

} // namespace

PassUnderWay::PassUnderWay()
{
    ++passesBegun;
}

PassUnderWay::~PassUnderWay()
{
    ++passesEnded;
}

Rates ratesOf(const EngineOptions& options)
{
    static std::mutex guard;
    static std::map<std::tuple<Device, Precision, int>, Rates> known;
    const std::scoped_lock lock(guard);
    Rates& rates = known[{options.device, options.precision, options.threads}];
    if (rates.flops > 0)
        return rates;

    const std::uint64_t endedBefore = passesEnded;
    const ThreadCount threads(options.threads);
    std::vector<std::string> notes;
    const auto backend = makeBackend(options, notes);
    const double flops = productRate(*backend);
    // A query of a sequence of n tokens has n/2 pairs on average, so two lengths tell the two costs apart.
    constexpr int shortLength = 96;
    constexpr int longLength = 1536;
    const double onShort = secondsPerQuery(*backend, shortLength, 32);
    const double onLong = secondsPerQuery(*backend, longLength, 2);
    const double perPair = std::max(0.0, 2 * (onLong - onShort) / (longLength - shortLength));
    const Rates timed{flops, perPair, std::max(0.0, onShort - perPair * shortLength / 2)};
    if (passesBegun == endedBefore)
        rates = timed;
    return timed;
}

} // namespace ga
