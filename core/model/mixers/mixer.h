#pragma once

#include "core/model/engine.h"

#include <array>
#include <map>

namespace ga {

/// The buffers and tables that one layer's mixer leaves for the next.
class Workspace {
public:
    enum Slot { Queries, Keys, Values, Mixed, Gates, Spare, Narrow, Slots };

    explicit Workspace(const Engine& engine) : m_engine(engine) {}

    /// It is valid until the slot is asked for again.
    Matrix scratch(Slot slot, int rows, int columns);
    /// Of `rotary`, which is the architecture's number `index` or stands in for it.
    const Matrix& rotaryTable(int index, const Rotary& rotary, int length);

    struct KeysAndValues {
        Buffer keys, values;
    };
    /// Of the whole batch, by layer, where later layers read them.
    std::map<int, KeysAndValues> shared;
    /// [buckets, heads]
    std::vector<float> relativeBias;

private:
    const Engine& m_engine;
    std::array<Buffer, Slots> m_scratch;
    std::map<int, std::pair<const Rotary*, Buffer>> m_tables;
};

/// The batch's sequences `first` … `end − 1`, which go through a layer together.
struct Chunk {
    const Batch& batch;
    int first = 0;
    int end = 0;

    /// Its rows of a matrix that has the whole batch's.
    Matrix within(const Matrix& whole) const
    {
        return whole.slice(batch.starts[first], batch.starts[end] - batch.starts[first]);
    }
    /// One sequence's rows of a matrix that has the chunk's.
    Matrix rowsOf(int sequence, const Matrix& own) const
    {
        return own.slice(batch.starts[sequence] - batch.starts[first],
                         batch.starts[sequence + 1] - batch.starts[sequence]);
    }
};

/// The part of a layer that mixes tokens, with its weights loaded.
class LoadedMixer {
public:
    virtual ~LoadedMixer() = default;
    /// Mixes within each sequence. `in` may be `out`.
    virtual void operator()(const Chunk& chunk, const Matrix& in, const Matrix& out,
                            Combine combine) const = 0;
};

/// It reports to the pass. Without `withOutput` the work stops at the scores, and half of the weights stay on
/// disk.
std::unique_ptr<LoadedMixer> loadAttention(const Engine& engine, int layer, bool withOutput,
                                           Workspace& workspace);
std::unique_ptr<LoadedMixer> loadRecurrence(const Engine& engine, int layer, Workspace& workspace);
std::unique_ptr<LoadedMixer> loadConvolution(const Engine& engine, int layer, Workspace& workspace);

} // namespace ga
