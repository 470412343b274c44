#include "core/model/embedding.h"

#include "core/model/memory.h"
#include "core/model/parallel.h"

#include <algorithm>

namespace ga {
namespace {

/// [tokens, hidden size]: what is added to the tokens' own rows.
std::vector<float> positionRows(const Engine& engine, std::span<const std::int32_t> ids)
{
    const Embedding& embedding = engine.architecture.embedding;
    const std::size_t size = engine.architecture.facts.hiddenSize;
    std::vector<float> rows(ids.size() * size);
    std::vector<float> type(size);
    if (!embedding.tokenTypes.empty())
        engine.weights.row(embedding.tokenTypes, 0, type.data());
    int position = embedding.firstPosition;
    for (float* row = rows.data(); const std::int32_t id : ids) {
        engine.weights.row(embedding.positions, id == embedding.padding ? id : position++, row);
        row = std::transform(row, row + size, type.begin(), row, std::plus());
    }
    return rows;
}

} // namespace

void embed(const Engine& engine, const Batch& batch)
{
    const Architecture& architecture = engine.architecture;
    const Embedding& embedding = architecture.embedding;
    const Backend& backend = engine.backend;
    const int size = architecture.embeddingSize();
    std::optional<LoadedLinear> widen;
    if (embedding.widen)
        widen.emplace(engine, Weights::base, *embedding.widen);

    for (int index = 0; index < batch.size(); ++index) {
        const std::span<const std::int32_t> ids = batch.sequence(index).ids;
        std::vector<float> positions;
        if (!embedding.positions.empty())
            positions = positionRows(engine, ids);
        forEachBlock(static_cast<int>(ids.size()), chunkTokens, [&](int first, int count) {
            engine.job.check();
            const std::shared_ptr<void> memory = allocateBytes(sizeof(float) * count * size);
            const Matrix tokens{static_cast<float*>(memory.get()), count, size};
            const std::span rows(tokens.data, tokens.size());
            inParallel(count, [&](std::ptrdiff_t row) {
                const std::span own = rows.subspan(row * size, size);
                engine.weights.row(embedding.tokens, ids[first + row], own.data());
                for (float& value : own)
                    value *= static_cast<float>(embedding.scale);
            });

            const Matrix hidden = batch.hidden.slice(batch.starts[index] + first, count);
            const float* added =
                positions.empty() ? nullptr : &positions[std::int64_t{first} * hidden.columns];
            if (widen) {
                const Buffer narrow = backend.allocate(count, size);
                backend.upload(rows.data(), narrow.matrix);
                backend.upload(added, hidden);
                (*widen)(narrow.matrix, hidden, {.combine = Combine::Add});
                return;
            }
            if (added)
                std::transform(rows.begin(), rows.end(), added, rows.begin(), std::plus());
            backend.upload(rows.data(), hidden);
        });
    }
    if (const auto norm = engine.weights.norm(Weights::base, embedding.norm, batch.hidden.columns))
        backend.normalise(*norm, batch.hidden, batch.hidden, Combine::Replace);
}

} // namespace ga
