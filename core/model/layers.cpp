#include "core/model/layers.h"

#include "core/base/format.h"
#include "core/model/experts.h"
#include "core/model/layer_inputs.h"
#include "core/model/mixers/mixer.h"
#include "core/model/mlp.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace ga {
namespace {

/// No chunk reaches across the start of sequence `cut`.
std::vector<Chunk> chunksOf(const Batch& batch, int cut)
{
    std::vector<Chunk> chunks;
    for (int first = 0, end = 1; end <= batch.size(); ++end) {
        if (end < batch.size() && end != cut && batch.starts[end + 1] - batch.starts[first] <= chunkTokens)
            continue;
        chunks.push_back({batch, first, end});
        first = end;
    }
    return chunks;
}

/// The rows of a chunk whose logits are asked for, each once.
std::vector<int> predictingRows(const Chunk& chunk)
{
    std::set<int> rows;
    for (int index = chunk.first; index < chunk.end; ++index) {
        for (const LogitRequest& request : chunk.batch.sequence(index).logitRequests)
            rows.insert(chunk.batch.starts[index] - chunk.batch.starts[chunk.first] + request.position);
    }
    return {rows.begin(), rows.end()};
}

/// The mixer or the MLP, with the norms and the residual connection around it.
class Branch {
public:
    Branch(const Engine& engine, int layer, const std::string& norm, const std::string& outputNorm)
        : m_backend(engine.backend), m_residual(engine.architecture.residual),
          m_norm(engine.weights.norm(layer, norm, engine.architecture.facts.hiddenSize)),
          m_outputNorm(engine.weights.norm(layer, outputNorm, engine.architecture.facts.hiddenSize))
    {
    }

    /// What the branch reads: `hidden` or `spare`.
    Matrix input(const Matrix& hidden, const Buffer& spare) const
    {
        if (!m_norm || m_residual == Residual::PostNorm)
            return hidden;
        const Matrix normed = m_residual == Residual::Normed ? hidden : spare.matrix.slice(0, hidden.rows);
        m_backend.normalise(*m_norm, hidden, normed, Combine::Replace);
        return normed;
    }

    bool onlyAdds() const { return !m_outputNorm && m_residual != Residual::PostNorm; }

    /// Adds to `hidden` what `work(out, combine)` makes.
    template <typename Work>
    void add(const Matrix& hidden, const Buffer& spare, const Work& work) const
    {
        if (m_outputNorm) {
            const Matrix result = spare.matrix.slice(0, hidden.rows);
            work(result, Combine::Replace);
            m_backend.normalise(*m_outputNorm, result, hidden, Combine::Add);
        } else {
            work(hidden, Combine::Add);
        }
        if (m_residual == Residual::PostNorm)
            m_backend.normalise(*m_norm, hidden, hidden, Combine::Replace);
    }

private:
    const Backend& m_backend;
    Residual m_residual;
    std::optional<Norm> m_norm, m_outputNorm;
};

int mostTokens(const Batch& batch)
{
    int most = 0;
    for (const int cut : {0, batch.predicting()}) {
        for (const Chunk& chunk : chunksOf(batch, cut))
            most = std::max(most, chunk.within(batch.hidden).rows);
    }
    return most;
}

class LayerRunner {
public:
    LayerRunner(const Engine& engine, const Batch& batch)
        : m_engine(engine), m_batch(batch), m_workspace(engine),
          m_mixerSpare(engine.backend.allocate(mostTokens(batch), batch.hidden.columns)),
          m_mlpSpare(engine.backend.allocate(engine.architecture.facts.experts > 0 ? batch.hidden.rows
                                                                                   : mostTokens(batch),
                                             batch.hidden.columns))
    {
    }

    void run(int index, bool withOutput, const std::function<void(double)>& report)
    {
        const Layer& layer = m_engine.architecture.layers[index];
        const Branch mlpBranch(m_engine, index, layer.mlpNorm, layer.mlpOutputNorm);
        std::vector<Mlp> slices;
        if (withOutput && layer.mlp && !layer.experts)
            slices = layer.mlp->slices(m_engine.sliceWeights);
        if (slices.size() > 1)
            runInSlices(index, slices, mlpBranch, report);
        else
            runChunks(index, withOutput, slices.empty() ? nullptr : &mlpBranch, report);
        if (withOutput && layer.experts) {
            const Matrix hidden = m_batch.hidden.slice(0, m_batch.starts[finishedAt(index)]);
            addExperts(m_engine, index, mlpBranch.input(hidden, m_mlpSpare), hidden);
        }
        if (withOutput && layer.input)
            m_batch.layerInputs->add(index);
        if (withOutput && !layer.outputScale.empty())
            m_engine.backend.multiply(
                m_batch.hidden,
                uploaded(m_engine.backend, m_engine.weights.values(index, layer.outputScale), 1).matrix);
        checkActivations(m_engine.backend.isFinite(m_batch.hidden), index);
    }

private:
    /// How many sequences need this layer's output. From the last attention layer on, only logits do.
    int finishedAt(int index) const
    {
        return index + 1 < profiledLayers(m_engine.architecture) ? m_batch.size() : m_batch.predicting();
    }

    std::unique_ptr<LoadedMixer> loadMixer(int index, bool withOutput)
    {
        const Layer& layer = m_engine.architecture.layers[index];
        if (layer.attention)
            return loadAttention(m_engine, index, withOutput, m_workspace);
        if (layer.recurrence)
            return loadRecurrence(m_engine, index, m_workspace);
        return layer.convolution ? loadConvolution(m_engine, index, m_workspace) : nullptr;
    }

    /// The mixer on the whole batch, and then each slice of the MLP, so that only one of them is in memory.
    void runInSlices(int index, const std::vector<Mlp>& slices, const Branch& mlpBranch,
                     const std::function<void(double)>& report)
    {
        const Layer& layer = m_engine.architecture.layers[index];
        const Matrix& hidden = m_batch.hidden;
        const Buffer input = m_engine.backend.allocate(hidden.rows, hidden.columns);
        const auto takeInput = [&](const Branch& branch) {
            if (branch.input(hidden, input).data != hidden.data)
                return;
            std::vector<int> rows(hidden.rows);
            std::iota(rows.begin(), rows.end(), 0);
            m_engine.backend.gather(hidden, rows, input.matrix);
        };
        const bool parallel = m_engine.architecture.residual == Residual::Parallel;
        if (parallel)
            takeInput(layer.mlpNorm.empty() ? Branch(m_engine, index, layer.mixerNorm, {}) : mlpBranch);
        const double steps = static_cast<double>(slices.size()) + 1;
        runChunks(index, true, nullptr, [&](double done) { report(done / steps); });
        if (!parallel)
            takeInput(mlpBranch);
        const Buffer result =
            m_engine.backend.allocate(layer.mlpOutputNorm.empty() ? 1 : hidden.rows, hidden.columns);
        mlpBranch.add(hidden, result, [&](const Matrix& out, Combine combine) {
            for (int done = 0; const Mlp& slice : slices) {
                report(++done / steps);
                LoadedMlp(m_engine, index, slice)(input.matrix, out, std::exchange(combine, Combine::Add));
            }
        });
    }

    /// The mixer, and with `mlpBranch` the MLP.
    void runChunks(int index, bool withOutput, const Branch* mlpBranch,
                   const std::function<void(double)>& report)
    {
        const Layer& layer = m_engine.architecture.layers[index];
        const Branch mixerBranch(m_engine, index, layer.mixerNorm, layer.mixerOutputNorm);
        std::unique_ptr<LoadedMixer> mixer = loadMixer(index, withOutput);
        std::optional<LoadedMlp> mlp;
        if (mlpBranch)
            mlp.emplace(m_engine, index, *layer.mlp);

        for (const Chunk& chunk : chunksOf(m_batch, finishedAt(index))) {
            report(static_cast<double>(chunk.first) / m_batch.size());
            if (withOutput && chunk.first >= finishedAt(index)) {
                if (!layer.attention)
                    return;
                withOutput = false;
                mixer.reset();
                mixer = loadMixer(index, false);
            }
            const Matrix hidden = chunk.within(m_batch.hidden);
            const Matrix mixerInput = mixerBranch.input(hidden, m_mixerSpare);
            const auto mix = [&](const Matrix& out, Combine combine) {
                (*mixer)(chunk, mixerInput, out, combine);
            };
            if (!withOutput) {
                mix({}, Combine::Replace);
                continue;
            }
            Matrix mlpInput;
            if (mlp && m_engine.architecture.residual == Residual::Parallel)
                mlpInput = layer.mlpNorm.empty() ? mixerInput : mlpBranch->input(hidden, m_mlpSpare);
            if (mixer)
                mixerBranch.add(hidden, m_mixerSpare, mix);
            if (!mlp)
                continue;
            if (!mlpInput.data)
                mlpInput = mlpBranch->input(hidden, m_mlpSpare);
            if (index + 1 == m_engine.architecture.facts.layers && mlpBranch->onlyAdds())
                addAt(predictingRows(chunk), *mlp, mlpInput, hidden);
            else
                mlpBranch->add(hidden, m_mlpSpare,
                               [&](const Matrix& out, Combine combine) { (*mlp)(mlpInput, out, combine); });
        }
    }

    /// No other row of the last layer is read.
    void addAt(const std::vector<int>& rows, LoadedMlp& mlp, const Matrix& input, const Matrix& hidden) const
    {
        if (rows.empty())
            return;
        const Matrix own = (input.data == m_mlpSpare.matrix.data ? m_mixerSpare : m_mlpSpare)
                               .matrix.slice(0, static_cast<int>(rows.size()));
        m_engine.backend.gather(input, rows, own);
        mlp(own, own, Combine::Replace);
        m_engine.backend.scatter(own, rows, std::vector(rows.size(), 1.0F), hidden);
    }

    const Engine& m_engine;
    const Batch& m_batch;
    Workspace m_workspace;
    Buffer m_mixerSpare, m_mlpSpare;
};

} // namespace

void runLayers(const Engine& engine, const Batch& batch, int count, bool withOutput, Holds& ahead,
               const Job& progress)
{
    LayerRunner runner(engine, batch);
    for (int index = 0; index < count; ++index) {
        const auto report = [&](double done) {
            progress.report(formatted("Layer {} of {}", index + 1, count), (index + done) / count);
        };
        report(0);
        const Holds current = std::exchange(ahead, {});
        if (index + 1 < count || withOutput)
            ahead = engine.weights.holdLayer(index + 1 < count ? index + 1 : Weights::base);
        runner.run(index, withOutput || index + 1 < count, report);
        engine.weights.checkUnchanged();
    }
}

} // namespace ga
