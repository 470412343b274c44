#include "core/model/mixers/head_inputs.h"

#include "core/model/layer_tensors.h"
#include "core/model/mixers/score_bias.h"

#include <algorithm>

namespace ga {

HeadInputs::HeadInputs(const Engine& engine, int layer, bool withValues, Workspace& workspace)
    : m_engine(engine), m_index(layer), m_attention(*engine.architecture.layers[layer].attention),
      m_workspace(workspace),
      m_query(load(m_attention.query, m_attention.queryNorm, m_attention.normsQueriesAndKeys)),
      m_shares(std::ranges::count(engine.architecture.facts.layerFacts, layer, &LayerFacts::keysFrom) > 0)
{
    if (m_attention.keysFrom >= 0)
        return;
    m_key.emplace(load(m_attention.key, m_attention.keyNorm, m_attention.normsQueriesAndKeys));
    if (withValues)
        m_value.emplace(load(m_attention.value, {}, m_attention.normsValues));
    if (const auto& latent = m_attention.latent) {
        if (latent->query)
            m_queryLatent.emplace(loadLatent(*latent->query, latent->queryNorm));
        m_keyValueLatent.emplace(loadLatent(latent->keyValue, latent->keyValueNorm));
        m_rotatedKey.emplace(load(latent->rotatedKey, {}, false));
    }
}

HeadInputs::Step HeadInputs::load(const Projection& projection, const std::string& norm, bool plainNorm) const
{
    const Architecture& architecture = m_engine.architecture;
    const int size = queryKeyNormSize(architecture, m_attention, projection);
    return {{m_engine, m_index, projection},
            projection.outputs,
            plainNorm ? Norm{size, false, static_cast<float>(architecture.norm.epsilon)}
                      : m_engine.weights.norm(m_index, norm, size)};
}

HeadInputs::Step HeadInputs::loadLatent(const Projection& projection, const std::string& norm) const
{
    // These norms take no account of the config's epsilon.
    constexpr float epsilon = 1e-6F;
    return {{m_engine, m_index, projection},
            projection.outputs,
            Norm{projection.outputs, false, epsilon, m_engine.weights.values(m_index, norm + ".weight")}};
}

void HeadInputs::apply(const Step& step, const Matrix& in, const Matrix& out) const
{
    step.linear(in, out);
    if (step.norm)
        m_engine.backend.normalise(*step.norm, out, out, Combine::Replace);
    if (m_engine.architecture.clip > 0)
        m_engine.backend.clamp(out, static_cast<float>(m_engine.architecture.clip));
}

Matrix HeadInputs::apply(const Step& step, const Matrix& in, Workspace::Slot slot) const
{
    const Matrix out = m_workspace.scratch(slot, in.rows, step.outputs);
    apply(step, in, out);
    return out;
}

void HeadInputs::rotate(const Chunk& chunk, const Matrix& heads) const
{
    for (int sequence = chunk.first; m_attention.rotary >= 0 && sequence < chunk.end; ++sequence) {
        const Intervention* intervention = chunk.batch.sequence(sequence).intervention;
        const Rotary& rotary = intervention && intervention->rotary && m_attention.rotary == 0
                                   ? *intervention->rotary
                                   : m_engine.architecture.rotaries[m_attention.rotary];
        const Matrix own = chunk.rowsOf(sequence, heads);
        m_engine.backend.rotate(
            own, m_attention.headSize, m_attention.latent ? m_attention.headSize - rotary.dimensions : 0,
            m_workspace.rotaryTable(m_attention.rotary, rotary, own.rows), rotary.adjacentPairs);
    }
    checkActivations(m_engine.backend.isFinite(heads), m_index);
}

void HeadInputs::store(const Chunk& chunk, Cached cached, const Matrix& rows) const
{
    for (int sequence = chunk.first; sequence < chunk.end; ++sequence) {
        const Intervention* intervention = chunk.batch.sequence(sequence).intervention;
        if (!intervention || !intervention->store)
            continue;
        const Matrix own = chunk.rowsOf(sequence, rows);
        std::vector<float> values(own.size());
        m_engine.backend.download(own, values.data());
        intervention->store(m_index, cached, {values.data(), own.rows, own.columns});
        m_engine.backend.upload(values.data(), own);
    }
}

HeadInputs::Made HeadInputs::operator()(const Chunk& chunk, const Matrix& in) const
{
    const Backend& backend = m_engine.backend;
    Made made{apply(m_query, m_queryLatent ? apply(*m_queryLatent, in, Workspace::Narrow) : in,
                    Workspace::Queries)};
    rotate(chunk, made.queries);
    for (int sequence = chunk.first; m_attention.temperature.gain != 0 && sequence < chunk.end; ++sequence) {
        const Matrix own = chunk.rowsOf(sequence, made.queries);
        backend.multiply(own,
                         uploaded(backend, queryFactors(m_attention.temperature, own.rows), own.rows).matrix);
    }

    const int keyColumns = m_attention.kvHeads * m_attention.headSize;
    const int valueColumns = m_attention.kvHeads * m_attention.valueSize();
    if (m_shares && chunk.first == 0)
        m_workspace.shared[m_index] = {backend.allocate(chunk.batch.hidden.rows, keyColumns),
                                       backend.allocate(chunk.batch.hidden.rows, valueColumns)};
    if (m_shares || !m_key) {
        const auto& [keys, values] = m_workspace.shared.at(m_key ? m_index : m_attention.keysFrom);
        made.keys = chunk.within(keys.matrix);
        made.values = chunk.within(values.matrix);
    } else {
        made.keys = m_workspace.scratch(Workspace::Keys, in.rows, keyColumns);
        made.values = m_workspace.scratch(Workspace::Values, in.rows, valueColumns);
    }
    if (!m_key)
        return made;

    const Matrix source = m_keyValueLatent ? apply(*m_keyValueLatent, in, Workspace::Narrow) : in;
    if (m_keyValueLatent)
        store(chunk, Cached::Latent, source);
    if (m_value) {
        apply(*m_value, source, made.values);
        store(chunk, Cached::Values, made.values);
    }
    if (m_rotatedKey) {
        const Matrix unrotated = apply(*m_key, source, Workspace::Spare);
        backend.join(unrotated, apply(*m_rotatedKey, in, Workspace::Narrow), made.keys);
    } else {
        apply(*m_key, source, made.keys);
    }
    rotate(chunk, made.keys);
    store(chunk, Cached::Keys, made.keys);
    return made;
}

} // namespace ga
