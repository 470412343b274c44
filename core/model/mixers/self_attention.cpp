#include "core/model/memory.h"
#include "core/model/mixers/head_inputs.h"
#include "core/model/mixers/score_bias.h"

#include <algorithm>
#include <utility>

namespace ga {
namespace {

class LoadedAttention : public LoadedMixer {
public:
    LoadedAttention(const Engine& engine, int layer, bool withOutput, Workspace& workspace)
        : m_engine(engine), m_index(layer), m_attention(*engine.architecture.layers[layer].attention),
          m_workspace(workspace), m_inputs(engine, layer, withOutput, workspace),
          m_gate(loadedIf(engine, layer, withOutput ? m_attention.gate : std::nullopt))
    {
        if (withOutput)
            m_output.emplace(engine, layer, m_attention.output);
        if (!m_attention.sinks.empty())
            m_sinkLogits = engine.weights.values(layer, m_attention.sinks);
        if (const auto& bias = engine.architecture.relativeBias; bias && layer == 0)
            workspace.relativeBias = engine.weights.values(layer, bias->table);
    }

    void operator()(const Chunk& chunk, const Matrix& in, const Matrix& out, Combine combine) const override;

private:
    /// `task` has the matrices, and gets the rest here.
    void attend(const Batch& batch, int sequence, AttentionTask task) const;
    void showScores(const Batch& batch, int sequence, AttentionTask task) const;
    /// Shows the heads' outputs to the pass, and replaces those that the sequence says.
    void editOutputs(const Batch& batch, int sequence, const AttentionTask& task) const;

    const Engine& m_engine;
    int m_index;
    const Attention& m_attention;
    Workspace& m_workspace;
    HeadInputs m_inputs;
    std::optional<LoadedLinear> m_gate, m_output;
    std::vector<float> m_sinkLogits;
};

void LoadedAttention::operator()(const Chunk& chunk, const Matrix& in, const Matrix& out,
                                 Combine combine) const
{
    const HeadInputs::Made made = m_inputs(chunk, in);
    const Matrix mixed = m_workspace.scratch(Workspace::Mixed, in.rows, m_attention.output.inputs);
    const Matrix gates = m_workspace.scratch(Workspace::Gates, in.rows, m_gate ? mixed.columns : 0);
    if (m_gate)
        (*m_gate)(in, gates, {Activation::Sigmoid});
    for (int sequence = chunk.first; sequence < chunk.end; ++sequence) {
        const AttentionTask task{chunk.rowsOf(sequence, made.queries), chunk.rowsOf(sequence, made.keys),
                                 chunk.rowsOf(sequence, made.values),
                                 m_output ? chunk.rowsOf(sequence, mixed) : Matrix(), m_attention.heads};
        attend(chunk.batch, sequence, task);
        if (m_gate)
            m_engine.backend.multiply(task.output, chunk.rowsOf(sequence, gates));
        if (m_output)
            editOutputs(chunk.batch, sequence, task);
    }
    if (m_output)
        (*m_output)(mixed, out, {.combine = combine});
}

void LoadedAttention::attend(const Batch& batch, int sequence, AttentionTask task) const
{
    const Architecture& architecture = m_engine.architecture;
    const Pass& pass = batch.pass;
    task.encoder = architecture.facts.encoder;
    task.scale = static_cast<float>(m_attention.scoreScale);
    task.cap = static_cast<float>(architecture.scoreCap);
    task.window = m_attention.window;
    task.chunked = m_attention.chunked;
    task.sinkLogits = m_sinkLogits;
    task.findsSinks = pass.findsSinks && (!pass.map || pass.map->layer == m_index);
    task.taps = batch.sequence(sequence).taps;
    task.findsGlances = pass.findsGlances;
    task.mapHead = pass.map && pass.map->whole && pass.map->layer == m_index ? pass.map->head : -1;

    std::vector<int> windows;
    const Intervention* intervention = batch.sequence(sequence).intervention;
    if (intervention) {
        task.keptFirst = intervention->keptFirst;
        task.decay = intervention->decay;
        task.windowStep = intervention->windowStep;
    }
    if (intervention && !intervention->windows.empty()) {
        // A window belongs to what is cached, so the heads that read one latent or one layer's keys share it.
        windows = intervention->windows[m_attention.keysFrom < 0 ? m_index : m_attention.keysFrom];
        windows.resize(m_attention.kvHeads, int{windows.front()});
        task.keyWindows = windows;
    }
    std::vector<float> bias;
    if (architecture.alibi == Alibi::AfterScaling)
        task.slopes = bias = alibiSlopes(task.heads);
    else if (architecture.alibi == Alibi::RoundedBeforeScaling)
        task.keyBias = bias = roundedAlibi(task.heads, task.length(), task.scale);
    else if (architecture.relativeBias)
        task.offsetBias = bias =
            offsetBias(*architecture.relativeBias, m_workspace.relativeBias, task.length());

    const AttentionSums sums = m_engine.backend.attend(task, m_engine.job);
    checkActivations(allFinite(sums.entropy.data(), std::ssize(sums.entropy)), m_index);
    if (pass.onScores)
        showScores(batch, sequence, task);
    if (pass.onAttention)
        pass.onAttention(m_index, batch.first + sequence, sums);
}

void LoadedAttention::showScores(const Batch& batch, int sequence, AttentionTask task) const
{
    const std::shared_ptr<void> memory =
        allocateBytes(sizeof(float) * (task.queries.size() + task.keys.size()));
    auto* place = static_cast<float*>(memory.get());
    for (Matrix* matrix : {&task.queries, &task.keys}) {
        m_engine.backend.download(*matrix, place);
        matrix->data = std::exchange(place, place + matrix->size());
    }
    task.values = task.output = {};
    task.taps = {};
    task.findsSinks = task.findsGlances = false;
    batch.pass.onScores(m_index, batch.first + sequence, task);
}

void LoadedAttention::editOutputs(const Batch& batch, int sequence, const AttentionTask& task) const
{
    std::vector<const Intervention::Replacement*> replaced;
    if (const Intervention* intervention = batch.sequence(sequence).intervention) {
        for (const Intervention::Replacement& replacement : intervention->replaced) {
            if (replacement.layer == m_index)
                replaced.push_back(&replacement);
        }
    }
    if (replaced.empty() && !batch.pass.onOutputs)
        return;
    std::vector<float> values(task.output.size());
    const Matrix outputs{values.data(), task.output.rows, task.output.columns};
    m_engine.backend.download(task.output, outputs.data);
    if (batch.pass.onOutputs)
        batch.pass.onOutputs(m_index, batch.first + sequence, outputs);
    for (const Intervention::Replacement* replacement : replaced) {
        for (int row = 0; row < outputs.rows; ++row)
            std::ranges::copy(replacement->output,
                              outputs.row(row) + std::ptrdiff_t{replacement->head} * task.valueSize());
    }
    m_engine.backend.upload(outputs.data, task.output);
}

} // namespace

std::unique_ptr<LoadedMixer> loadAttention(const Engine& engine, int layer, bool withOutput,
                                           Workspace& workspace)
{
    return std::make_unique<LoadedAttention>(engine, layer, withOutput, workspace);
}

} // namespace ga
