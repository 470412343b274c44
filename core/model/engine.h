#pragma once

#include "core/model/backend.h"
#include "core/model/pass.h"
#include "core/model/resident.h"
#include "core/model/weights.h"

namespace ga {

/// What every step of a forward pass works with.
struct Engine {
    const Architecture& architecture;
    Weights& weights;
    const Backend& backend;
    const Job& job;
    ResidentWeights& resident;
    std::int64_t sliceWeights = EngineOptions().sliceWeights;
};

class LayerInputs;

/// The sequences that go through the layers together: all of a pass, or as many as fit in memory.
struct Batch {
    const Pass& pass;
    int first = 0;           ///< the number of the first sequence
    std::vector<int> starts; ///< each sequence's first row of `hidden`, and then the end
    Matrix hidden;
    const LayerInputs* layerInputs = nullptr;

    int size() const { return static_cast<int>(starts.size()) - 1; }
    const Sequence& sequence(int index) const { return pass.sequences[first + index]; }
    /// The sequences up to the last one that asks for logits.
    int predicting() const
    {
        int count = size();
        while (count > 0 && sequence(count - 1).logitRequests.empty())
            --count;
        return count;
    }
};

/// Short sequences are taken together up to this many tokens, which keeps matrix products efficient.
constexpr int chunkTokens = 2080;

/// A projection with its weights loaded.
class LoadedLinear {
public:
    LoadedLinear(const Engine& engine, int layer, const Projection& projection);
    /// Works in steps short enough for a cancel to be felt at once.
    void operator()(const Matrix& in, const Matrix& out, const Finish& finish = {}) const;

private:
    const Job& m_job;
    std::shared_ptr<const Linear> m_linear;
};

/// Nothing if there is no such projection.
std::optional<LoadedLinear> loadedIf(const Engine& engine, int layer,
                                     const std::optional<Projection>& projection);

/// A matrix of `rows` rows on the backend.
Buffer uploaded(const Backend& backend, std::span<const float> values, int rows);

/// Fails, naming the layer, unless `finite`.
void checkActivations(bool finite, int layer);

/// Calls `work(first, count)` on nearly equal blocks of at most `limit` of `rows` rows.
void forEachBlock(int rows, int limit, const std::function<void(int first, int count)>& work);

/// While it lives, work that this thread starts uses `count` threads; 0 changes nothing.
class ThreadCount {
public:
    explicit ThreadCount(int count);
    ~ThreadCount();
    ThreadCount(const ThreadCount&) = delete;
    ThreadCount& operator=(const ThreadCount&) = delete;

private:
    int m_previous;
};

} // namespace ga
