#include "core/model/weights.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/model/layer_tensors.h"
#include "core/model/memory.h"
#include "core/model/parallel.h"
#include "core/model/tensor_names.h"

#include <algorithm>
#include <set>

namespace ga {
namespace {

/// Early GPTQ files give every linear layer a bias, of zeros where the model has none.
bool isIdleBias(const std::string& name, const StoredTensor& tensor)
{
    return name.ends_with(".bias") && isFloat(tensor.type) && tensor.elements() <= limits::mlpSize &&
           std::ranges::all_of(readFloats(tensor), [](float value) { return value == 0; });
}

/// `count` of the `stored` indices along one axis: `run` of every `period`, from `first` on.
struct Selection {
    std::int64_t count, stored, first, run, period;

    /// Calls `visit(storedIndex, length, done)` for each unbroken run of those from `begin` to `end` − 1.
    template <typename Visit>
    void forEachRun(std::int64_t begin, std::int64_t end, const Visit& visit) const
    {
        for (std::int64_t at = begin, length = 0; at < end; at += length) {
            length = std::min(end - at, run - at % run);
            visit(first + at / run * period + at % run, length, at - begin);
        }
    }
};

} // namespace

Weights::Weights(std::string origin, const Checkpoint& stored, const Architecture& architecture,
                 std::vector<std::string>& notes)
    : m_origin(std::move(origin)), m_architecture(architecture),
      m_tensors(withPlainNames(stored, architecture, notes))
{
    checkEmbedding();
    for (int layer = 0; layer < architecture.facts.layers; ++layer)
        checkLayer(layer);
}

bool Weights::hasSpareLayers() const
{
    const std::string next = scope(m_architecture.facts.layers);
    const auto found = m_tensors.lower_bound(next);
    return found != m_tensors.end() && found->first.starts_with(next);
}

bool Weights::hasLanguageHead() const
{
    const auto head = m_tensors.find("lm_head.weight");
    return head != m_tensors.end() && head->second.shape.size() == 2 &&
           head->second.shape[0] == m_architecture.facts.vocabulary;
}

void Weights::checkLanguageHead() const
{
    if (!m_tensors.contains("lm_head.weight"))
        fail(
            "{}: the weights have no language-model head, so they can be profiled but cannot predict tokens. "
            "Load the whole causal model.",
            m_origin);
}

std::string Weights::scope(int layer) const
{
    return layer == base ? "" : layerScope(m_architecture, layer);
}

const StoredTensor& Weights::find(const std::string& name, const Shape& shape) const
{
    const auto found = m_tensors.find(name);
    if (found == m_tensors.end())
        fail("{}: the weights have no tensor \"{}\", which a {} model with this config.json needs. Check "
             "that the two belong together.",
             m_origin, name, m_architecture.facts.type);
    const StoredTensor& tensor = found->second;
    if (!isFloat(tensor.type))
        fail("{}: the tensor \"{}\" is not fp32, fp16 or bf16, so it is quantised in a way that config.json "
             "does not describe. Load the "
             "model that it was made from.",
             tensor.source->name(), tensor.name);
    if (tensor.shape != shape)
        fail("{}: the tensor \"{}\" is {}, but config.json calls for {}. Check that the two belong together.",
             tensor.source->name(), tensor.name, describeShape(tensor.shape), describeShape(shape));
    return tensor;
}

Weights::Shape Weights::shapeOf(int layer, const Projection& projection) const
{
    if (m_architecture.transposed && layer != base)
        return {projection.storedInputs(), projection.storedOutputs};
    return {projection.storedOutputs, projection.storedInputs()};
}

void Weights::checkEmbedding() const
{
    const Embedding& embedding = m_architecture.embedding;
    const int hidden = m_architecture.facts.hiddenSize;
    find(embedding.tokens + ".weight", {m_architecture.facts.vocabulary, m_architecture.embeddingSize()});
    if (!embedding.positions.empty())
        find(embedding.positions + ".weight", {embedding.positionRows, hidden});
    if (!embedding.tokenTypes.empty())
        find(embedding.tokenTypes + ".weight", {embedding.tokenTypeRows, hidden});
    if (const auto& own = m_architecture.layerEmbedding) {
        find(own->table + ".weight", {own->rows, own->projection.outputs});
        find(own->projection.name + ".weight", shapeOf(base, own->projection));
    }
}

void Weights::checkLayer(int index) const
{
    const Layer& layer = m_architecture.layers[index];
    const std::string prefix = scope(index);
    std::set<std::string> used;
    const auto expect = [&](const std::string& name, const Shape& shape) {
        find(*used.insert(prefix + name).first, shape);
    };
    const auto expectAll = [&](const std::vector<Projection>& projections) {
        for (const Projection& projection : projections) {
            expect(projection.name + ".weight", shapeOf(index, projection));
            if (projection.bias)
                expect(projection.name + ".bias", {projection.storedOutputs});
        }
    };

    const LayerTensors tensors = tensorsOf(m_architecture, index);
    expectAll(tensors.scores);
    expectAll(tensors.rest);
    for (const auto& [name, shape] : tensors.others)
        expect(name, shape);
    for (int expert = 0; layer.experts && expert < layer.experts->count; ++expert)
        expectAll(projectionsOf(layer.experts->expert(expert)));
    for (const std::string& module : tensors.ignored)
        used.insert({prefix + module + ".weight", prefix + module + ".bias"});

    for (auto entry = m_tensors.lower_bound(prefix);
         entry != m_tensors.end() && entry->first.starts_with(prefix); ++entry) {
        if (!used.contains(entry->first) && !isIdleBias(entry->first, entry->second))
            fail("{}: the tensor \"{}\" has no place in a {} model with this config.json, and leaving it out "
                 "could give a wrong γ. Load the unmodified model.",
                 entry->second.source->name(), entry->second.name, m_architecture.facts.type);
    }
}

void Weights::read(int layer, const StoredTensor& tensor, std::int64_t first, std::int64_t count,
                   float* out) const
{
    readFloats(tensor, first, count, out);
    if (!allFinite(out, count))
        fail(
            "{}: the tensor \"{}\"{} has NaN or infinite weights. The checkpoint is damaged, or its training "
            "diverged.",
            tensor.source->name(), tensor.name, layer == base ? "" : formatted(" of layer {}", layer));
}

LinearWeights Weights::linear(int layer, const Projection& projection, const Job& job, bool unread)
{
    const StoredTensor& named = find(scope(layer) + projection.name + ".weight", shapeOf(layer, projection));
    // Backends take a matrix either way round, so it is read in the order in which it lies.
    const bool turned = isTransposed(named);
    LinearWeights weights{.transposed = (m_architecture.transposed && layer != base) != turned};
    Selection rows{projection.outputs, projection.storedOutputs, projection.first, projection.run,
                   projection.period};
    Selection columns{projection.inputs, projection.storedInputs(), projection.inputsBefore,
                      projection.inputs, 0};

    const auto scale = static_cast<float>(projection.scale);
    const auto readScaled = [this, layer, scale](const StoredTensor& tensor, std::int64_t first,
                                                 std::int64_t count, float* out) {
        read(layer, tensor, first, count, out);
        for (float& value : std::span(out, scale == 1 ? 0 : count))
            value *= scale;
    };
    if (projection.bias) {
        const StoredTensor& bias = find(scope(layer) + projection.name + ".bias", {projection.storedOutputs});
        weights.bias.resize(projection.outputs);
        rows.forEachRun(0, rows.count, [&](std::int64_t first, std::int64_t count, std::int64_t done) {
            readScaled(bias, first, count, weights.bias.data() + done);
        });
    }

    if (weights.transposed)
        std::swap(rows, columns);
    weights.matrix = {nullptr, static_cast<int>(rows.count), static_cast<int>(columns.count)};
    weights.readRows = [=, &job, tensor = turned ? transposed(named) : named](int first, int count,
                                                                              float* out) {
        job.check();
        rows.forEachRun(first, first + count, [&](std::int64_t row, std::int64_t length, std::int64_t done) {
            if (columns.count == columns.stored)
                return readScaled(tensor, row * columns.stored, length * columns.stored,
                                  out + done * columns.count);
            for (std::int64_t line = 0; line < length; ++line)
                columns.forEachRun(0, columns.count,
                                   [&](std::int64_t column, std::int64_t run, std::int64_t at) {
                                       readScaled(tensor, (row + line) * columns.stored + column, run,
                                                  out + (done + line) * columns.count + at);
                                   });
        });
    };
    if (!turned && named.strides.empty() && columns.count == columns.stored && scale == 1 &&
        named.type != ElementType::F64) {
        weights.storedType = named.type;
        weights.readStored = [=, &job](int first, int count, void* out) {
            job.check();
            const std::int64_t rowBytes = columns.stored * (named.type == ElementType::F32 ? 4 : 2);
            rows.forEachRun(first, first + count,
                            [&](std::int64_t row, std::int64_t length, std::int64_t done) {
                                named.source->read(named.offset + row * rowBytes, length * rowBytes,
                                                   static_cast<char*>(out) + done * rowBytes);
                            });
        };
    }
    if (!unread || weights.transposed)
        stage(weights);
    return weights;
}

void Weights::stage(LinearWeights& weights)
{
    Matrix& matrix = weights.matrix;
    if (matrix.size() > m_stagingSize) {
        m_staging.reset();
        m_staging = allocateBytes(sizeof(float) * matrix.size());
        m_stagingSize = matrix.size();
    }
    matrix.data = static_cast<float*>(m_staging.get());
    // Few enough rows to check for NaN while they are in cache.
    const int each = std::max((1 << 16) / matrix.columns, 1);
    inParallel((matrix.rows + each - 1) / each, [&](std::ptrdiff_t piece) {
        const int first = static_cast<int>(piece) * each;
        weights.readRows(first, std::min(each, matrix.rows - first), matrix.row(first));
    });
}

std::optional<Norm> Weights::norm(int layer, const std::string& name, int size) const
{
    if (name.empty())
        return std::nullopt;
    const NormKind& kind = m_architecture.norm;
    Norm norm{size, kind.centred, static_cast<float>(kind.epsilon)};
    const auto load = [&](const char* suffix, std::vector<float>& values) {
        values.resize(size);
        read(layer, find(scope(layer) + name + suffix, {size}), 0, size, values.data());
    };
    if (kind.learned)
        load(".weight", norm.weight);
    if (kind.learned && kind.centred && kind.biased)
        load(".bias", norm.bias);
    for (float& weight : norm.weight)
        weight += kind.plusOne ? 1 : 0;
    return norm;
}

std::vector<float> Weights::values(int layer, const std::string& name) const
{
    const StoredTensor& tensor = m_tensors.at(scope(layer) + name);
    std::vector<float> values(tensor.elements());
    read(layer, tensor, 0, tensor.elements(), values.data());
    return values;
}

Filter Weights::filter(int layer, const Taps& taps, int first, int count) const
{
    const std::vector<float> stored = values(layer, taps.name + ".weight");
    Filter filter{taps.size, {}, std::vector<float>(count)};
    for (int back = 0; back < taps.size; ++back) {
        for (int channel = first; channel < first + count; ++channel)
            filter.weights.push_back(stored[std::int64_t{channel + 1} * taps.size - 1 - back]);
    }
    if (taps.bias)
        std::copy_n(values(layer, taps.name + ".bias").begin() + first, count, filter.bias.begin());
    return filter;
}

void Weights::row(const std::string& table, int index, float* out) const
{
    const StoredTensor& tensor = m_tensors.at(table + ".weight");
    read(base, tensor, index * tensor.shape[1], tensor.shape[1], out);
}

Holds Weights::holdLayer(int layer) const
{
    Holds holds;
    const std::string prefix = layer == base ? "lm_head." : scope(layer);
    for (auto entry = m_tensors.lower_bound(prefix);
         entry != m_tensors.end() && entry->first.starts_with(prefix); ++entry)
        hold(entry->second, Urgency::Next, holds);
    return holds;
}

Holds Weights::holdEmbedding(const std::vector<bool>& tokens) const
{
    // Each stretch is a request, so rows that are near each other share one, and so do the rows between them.
    constexpr int mostStretches = 768;
    const Embedding& embedding = m_architecture.embedding;
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> gaps(mostStretches, 1);
    for (std::int64_t row = 0; row < std::ssize(tokens); ++row) {
        if (tokens[row]) {
            gaps.push_back(rows.empty() ? 0 : row - rows.back());
            rows.push_back(row);
        }
    }
    std::ranges::sort(gaps, std::greater());
    Holds holds;
    const auto holdRows = [&](const std::string& name) {
        const StoredTensor& table = m_tensors.at(name + ".weight");
        for (std::size_t first = 0, end = 1; end <= rows.size(); ++end) {
            if (end < rows.size() && rows[end] - rows[end - 1] <= gaps[mostStretches - 1])
                continue;
            hold(table, rows[first] * table.shape[1], (rows[end - 1] + 1 - rows[first]) * table.shape[1],
                 Urgency::Next, holds);
            first = end;
        }
    };
    holdRows(embedding.tokens);
    if (m_architecture.layerEmbedding)
        holdRows(m_architecture.layerEmbedding->table);
    if (!embedding.positions.empty())
        hold(m_tensors.at(embedding.positions + ".weight"), Urgency::Next, holds);
    return holds;
}

} // namespace ga
