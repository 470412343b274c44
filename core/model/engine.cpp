#include "core/model/engine.h"

#include "core/base/error.h"

#include <omp.h>

#include <algorithm>

namespace ga {

LoadedLinear::LoadedLinear(const Engine& engine, int layer, const Projection& projection)
    : m_job(engine.job), m_linear(engine.resident.get(layer, projection, [&] {
          return engine.backend.prepare(
              engine.weights.linear(layer, projection, engine.job, engine.backend.readsRows()));
      }))
{
}

void LoadedLinear::operator()(const Matrix& in, const Matrix& out, const Finish& finish) const
{
    // A quarter of a second for each core of an AVX2 machine.
    const double products = 1e10 * omp_get_max_threads();
    const double limit = std::clamp(products / in.columns / out.columns, 64.0, 1e6);
    forEachBlock(in.rows, static_cast<int>(limit), [&](int first, int count) {
        m_job.check();
        Finish step = finish;
        if (finish.factor.data)
            step.factor = finish.factor.slice(first, count);
        m_linear->apply(in.slice(first, count), out.slice(first, count), step);
    });
}

std::optional<LoadedLinear> loadedIf(const Engine& engine, int layer,
                                     const std::optional<Projection>& projection)
{
    if (!projection)
        return std::nullopt;
    return LoadedLinear(engine, layer, *projection);
}

Buffer uploaded(const Backend& backend, std::span<const float> values, int rows)
{
    Buffer buffer = backend.allocate(rows, static_cast<int>(values.size() / rows));
    backend.upload(values.data(), buffer.matrix);
    return buffer;
}

void checkActivations(bool finite, int layer)
{
    if (!finite)
        fail("layer {} gives NaN or infinite activations, so there is nothing to fit. The checkpoint is "
             "damaged, or its training diverged.",
             layer);
}

void forEachBlock(int rows, int limit, const std::function<void(int first, int count)>& work)
{
    for (int first = 0, blocks = (rows + limit - 1) / limit; blocks > 0; --blocks) {
        const int count = (rows - first + blocks - 1) / blocks;
        work(first, count);
        first += count;
    }
}

ThreadCount::ThreadCount(int count) : m_previous(omp_get_max_threads())
{
    if (count > 0)
        omp_set_num_threads(count);
}

ThreadCount::~ThreadCount()
{
    omp_set_num_threads(m_previous);
}

} // namespace ga
