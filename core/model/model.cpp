#include "core/model/model.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/model/cost.h"
#include "core/model/embedding.h"
#include "core/model/families/families.h"
#include "core/model/families/towers.h"
#include "core/model/language_head.h"
#include "core/model/layer_inputs.h"
#include "core/model/layers.h"
#include "core/model/memory.h"
#include "core/model/rates.h"

#include <algorithm>
#include <set>

namespace ga {
namespace {

void checkHead(int layer, int head, const ModelFacts& model)
{
    if (layer < 0 || layer >= model.layers || head < 0 || head >= model.layerFacts[layer].heads)
        fail("there is no head {}.{}: the model has {}, counted from 0.", layer, head, describeLayers(model));
}

void checkIntervention(const Intervention& intervention, const ModelFacts& model)
{
    const auto& windows = intervention.windows;
    bool fits = windows.empty() || (std::ssize(windows) == model.layers && !model.encoder);
    for (int layer = 0; fits && layer < std::ssize(windows); ++layer)
        fits = std::ssize(windows[layer]) == model.layerFacts[layer].kvHeads &&
               std::ranges::all_of(windows[layer], [](int window) { return window >= 0; });
    if (!fits || intervention.keptFirst < (intervention.windowStep > 1 ? 1 : 0) ||
        intervention.windowStep < 1)
        fail("windows by head need a causal model, and one window of 0 or more for each key-value head.");
    if (!(intervention.decay > 0 && intervention.decay <= 1))
        fail("a decay must be above 0 and at most 1.");
    for (const auto& [layer, head, output] : intervention.replaced) {
        checkHead(layer, head, model);
        if (std::ssize(output) != model.layerFacts[layer].outputSize())
            fail("what replaces the output of head {}.{} is not of its size.", layer, head);
    }
}

void checkSequence(const Sequence& sequence, const ModelFacts& model)
{
    const auto length = std::ssize(sequence.ids);
    const int longest =
        model.position == PositionScheme::Learned ? model.contextLimit : limits::sequenceLength;
    if (length < 1 || length > longest)
        fail("a sequence has {} tokens, and this model takes 1 to {}.", length, longest);
    const auto checkIds = [&](std::span<const std::int32_t> ids) {
        for (const std::int32_t id : ids) {
            if (id < 0 || id >= model.vocabulary)
                fail("the token id {} is outside the model's vocabulary of {}. Check that the tokenizer "
                     "belongs to the model.",
                     id, model.vocabulary);
        }
    };
    const auto outside = [&](int position) { return position < 0 || position >= length; };
    checkIds(sequence.ids);
    if (sequence.intervention)
        checkIntervention(*sequence.intervention, model);
    for (const LogitRequest& request : sequence.logitRequests) {
        if (model.encoder)
            fail("a {} model is an encoder, and does not predict the next token. Use a causal model.",
                 model.type);
        if (outside(request.position))
            fail("logits are asked for at position {} of a sequence of {} tokens.", request.position, length);
        checkIds(request.tokens);
    }
    if (!std::ranges::is_sorted(sequence.taps, {}, &Tap::query) ||
        std::ranges::any_of(sequence.taps,
                            [&](const Tap& tap) { return outside(tap.query) || outside(tap.key); }))
        fail("the weights to read must lie inside their sequence, in order of query.");
}

Workload checkedWorkload(const Pass& pass, const ModelFacts& model)
{
    if (pass.map)
        checkHead(pass.map->layer, pass.map->head, model);
    Workload work{.sequences = static_cast<int>(pass.sequences.size()), .reservedBytes = pass.reservedBytes};
    std::int64_t tokens = 0;
    std::int64_t logitRows = 0;
    for (const Sequence& sequence : pass.sequences) {
        checkSequence(sequence, model);
        tokens += std::ssize(sequence.ids);
        work.length = std::max(work.length, static_cast<int>(sequence.ids.size()));
        logitRows += std::ssize(sequence.logitRequests);
    }
    // A few short sequences at the end ride with the last part, and are not planned for.
    for (std::int64_t riders = 0; work.sequences > 1; --work.sequences) {
        const auto length = std::ssize(pass.sequences[work.sequences - 1].ids);
        riders += length;
        if (length == work.length || riders > chunkTokens)
            break;
    }
    work.predicts = logitRows > lossSample && !pass.map;
    if (tokens == 0 || tokens > limits::tokens)
        fail("a pass has {} tokens, and must have 1 to {}.", tokens, limits::tokens);
    return work;
}

std::vector<bool> tokensOf(const Batch& batch, int vocabulary)
{
    std::vector<bool> used(vocabulary);
    for (int index = 0; index < batch.size(); ++index) {
        for (const std::int32_t id : batch.sequence(index).ids)
            used[id] = true;
    }
    return used;
}

Architecture scaled(Architecture architecture, double thetaScale)
{
    scaleTheta(architecture, thetaScale);
    return architecture;
}

/// Passes each layer of each sequence on only the first time that it comes.
template <typename Value>
void callOnce(std::function<void(int, int, const Value&)>& callback)
{
    if (!callback)
        return;
    callback = [callback, seen = std::set<std::pair<int, int>>()](int layer, int sequence,
                                                                  const Value& value) mutable {
        if (seen.emplace(layer, sequence).second)
            callback(layer, sequence, value);
    };
}

} // namespace

struct Model::Parts {
    Parts(const ConfigFile& config, const Checkpoint& tensors, const EngineOptions& options,
          double thetaScale, const BackendMaker& makeGpu)
        : notes(config.notes), options(options), architecture(scaled(describeModel(config), thetaScale)),
          backend(makeBackend(options, notes, makeGpu)),
          weights(config.origin(), tensors, architecture, notes)
    {
    }

    std::vector<std::string> notes;
    EngineOptions options;
    Architecture architecture;
    std::unique_ptr<Backend> backend;
    Weights weights;
    ResidentWeights resident;
};

Model::Model(const ConfigFile& config, const Checkpoint& tensors, const EngineOptions& options,
             double thetaScale, const BackendMaker& makeGpu)
    : m_parts(std::make_unique<Parts>(config, tensors, options, thetaScale, makeGpu))
{
    std::ranges::copy(m_parts->architecture.notes, std::back_inserter(m_parts->notes));
    if (hasTextTower(JsonView(config.value, config.path.string())))
        m_parts->notes.emplace_back("Only the model's text tower was run, with no image or sound.");
    if (!config.quantisation.empty())
        m_parts->notes.push_back(formatted(
            "The weights are quantised ({}). They were decoded, and {}.", config.quantisation,
            m_parts->backend->precision() == Precision::Int8 ? "rounded to int8, as were the activations"
                                                             : "activations were not quantised"));
    if (options.precision != m_parts->backend->precision())
        m_parts->notes.emplace_back(options.precision == Precision::Bf16
                                        ? "This CPU has no bf16 instructions, so fp32 was used."
                                        : "Only the cpu device has int8, so fp32 was used.");
    if (m_parts->weights.hasSpareLayers())
        m_parts->notes.push_back(
            formatted("The checkpoint has more layers than the {} in config.json. The others were left out.",
                      facts().layers));
}

Model::~Model() = default;

const ModelFacts& Model::facts() const
{
    return m_parts->architecture.facts;
}

bool Model::canPredict() const
{
    return !facts().encoder && m_parts->weights.hasLanguageHead();
}

std::string Model::device() const
{
    return m_parts->backend->name();
}

std::string Model::precision() const
{
    return nameOf(m_parts->backend->precision());
}

const std::vector<std::string>& Model::notes() const
{
    return m_parts->notes;
}

NextTokens Model::run(const Pass& pass, const Job& job)
{
    if (device() != "cuda")
        return runInParts(pass, job);
    Pass resumable = pass;
    callOnce(resumable.onAttention);
    callOnce(resumable.onOutputs);
    callOnce(resumable.onScores);
    try {
        return runInParts(resumable, job);
    } catch (const Error&) {
        throw;
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& failure) {
        m_parts->notes.push_back(noteOnGpuFailure(m_parts->options.device, failure));
    }
    m_parts->resident.clear();
    m_parts->backend = makeBackend({Device::Cpu, m_parts->backend->precision()}, m_parts->notes);
    return runInParts(resumable, job);
}

NextTokens Model::runInParts(const Pass& pass, const Job& job)
{
    const Workload work = checkedWorkload(pass, facts());
    if (!pass.map &&
        std::ranges::any_of(pass.sequences, [](const Sequence& one) { return !one.logitRequests.empty(); }))
        m_parts->weights.checkLanguageHead();
    int perPart = planMemory(m_parts->architecture, work, m_parts->options).sequencesPerPart;
    if (std::optional<std::uint64_t> free = m_parts->backend->freeBytes()) {
        const auto fitIn = [&](std::uint64_t bytes) {
            return sequencesOnGpu(m_parts->architecture, work, m_parts->options, bytes);
        };
        // Weights stay only in memory that the batch has no use for.
        if (fitIn(*free) < perPart) {
            m_parts->resident.clear();
            free = m_parts->backend->freeBytes().value_or(0);
        }
        m_parts->resident.allow(fitIn(*free / 2) >= perPart ? *free / 2 : 0);
        perPart = std::min(perPart, fitIn(*free));
        if (perPart == 0) // as libtorch's own failures, this is no Error
            throw std::length_error(
                formatted("one sequence of {} tokens does not fit in its {} of free memory.", work.length,
                          formatBytes(*free)));
    }
    const int parts = (work.sequences + perPart - 1) / perPart;
    const PassUnderWay underWay;
    const Recycling recycling;
    const ThreadCount threads(m_parts->options.threads);
    const Engine engine{m_parts->architecture, m_parts->weights,
                        *m_parts->backend,     job,
                        m_parts->resident,     m_parts->options.sliceWeights};

    NextTokens nextTokens;
    for (int part = 0; part < parts; ++part) {
        Batch batch{pass, part * perPart, {0}};
        for (int index = 0; index < (part + 1 < parts ? perPart : std::ssize(pass.sequences) - batch.first);
             ++index)
            batch.starts.push_back(batch.starts.back() + static_cast<int>(batch.sequence(index).ids.size()));
        const Buffer hidden = engine.backend.allocate(batch.starts.back(), facts().hiddenSize);
        batch.hidden = hidden.matrix;

        const Job progress = job.step(1.0 * part / parts, (part + 1.0) / parts,
                                      parts > 1 ? formatted("Part {} of {}: ", part + 1, parts) : "");
        const bool predicts = !pass.map && batch.predicting() > 0;
        const double layersShare = !predicts ? 1 : work.predicts ? 0.8 : 0.98;
        Holds rows = engine.weights.holdEmbedding(tokensOf(batch, facts().vocabulary));
        Holds ahead = engine.weights.holdLayer(0);
        embed(engine, batch);
        std::optional<LayerInputs> layerInputs;
        if (engine.architecture.layerEmbedding)
            batch.layerInputs = &layerInputs.emplace(engine, batch);
        rows.clear();
        const int layers = pass.map   ? pass.map->layer + 1
                           : predicts ? facts().layers
                                      : profiledLayers(engine.architecture);
        runLayers(engine, batch, layers, predicts, ahead, progress.step(0, layersShare));
        nextTokens.resize(batch.first);
        if (predicts)
            readNextTokens(engine, batch, nextTokens, progress.step(layersShare, 1));
    }
    nextTokens.resize(pass.sequences.size());
    return nextTokens;
}

} // namespace ga
