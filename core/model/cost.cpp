#include "core/model/cost.h"

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/model/language_head.h"
#include "core/model/layer_tensors.h"
#include "core/model/mlp.h"

#include <algorithm>
#include <array>

namespace ga {
namespace {

/// The libraries and a tokenizer.
constexpr double programBytes = 120e6;
/// libtorch, and the copies that its operations make of a tile of scores and of a block of rows.
constexpr double torchBytes = 280e6;
constexpr double gpuScratchBytes = 800e6;
/// A pass reaches about this share of the product rate, and weights load at about this many a second.
constexpr double efficiency = 0.85;
constexpr double loadRate = 500e6;

/// The floats that a layer's mixer keeps for each token.
double mixerFloats(const Layer& layer)
{
    // Queries, outputs and gates; keys and values with their packed copies; the rotary table; each head's
    // statistics.
    if (const auto& mixer = layer.attention)
        return ((mixer->gate || mixer->latent ? 3.0 : 2.0) * mixer->heads + 4.0 * mixer->kvHeads + 2) *
                   mixer->headSize +
               5.0 * mixer->heads;
    if (const auto& mixer = layer.recurrence)
        return 2.0 * (mixer->key.outputs + mixer->value.outputs) + 3.0 * mixer->heads;
    return layer.convolution ? 2.0 * layer.convolution->taps.channels : 0;
}

bool isSliced(const Layer& layer, std::int64_t sliceWeights)
{
    return layer.mlp && !layer.experts && layer.mlp->slices(sliceWeights).size() > 1;
}

/// The bytes that do not depend on how many sequences go through together.
double fixedBytes(const Architecture& architecture, const Workload& work, std::int64_t sliceWeights)
{
    const ModelFacts& facts = architecture.facts;
    double layerFloats = 0;
    std::array<double, 2> mixers{}; // of attention and of the others, whose buffers may all be held
    for (int index = 0; index < facts.layers; ++index) {
        const Layer& layer = architecture.layers[index];
        const LayerTensors tensors = tensorsOf(architecture, index);
        std::vector<Projection> all =
            layer.experts ? projectionsOf(layer.experts->each) : std::vector<Projection>();
        for (const auto* list : {&tensors.scores, &tensors.rest})
            all.insert(all.end(), list->begin(), list->end());
        std::int64_t held = weightsOf(all);
        std::int64_t staging = std::ranges::max(all, {}, &Projection::weights).weights();
        int inner = std::max(layer.mlp ? layer.mlp->up.outputs : 0,
                             layer.experts ? layer.experts->each.up.outputs : 0);
        if (isSliced(layer, sliceWeights)) {
            const Mlp slice = layer.mlp->slices(sliceWeights).back();
            held = std::max(held - layer.mlp->weights(), slice.weights());
            staging = std::min(staging, held / 2);
            inner = slice.up.outputs;
        }
        layerFloats = std::max(layerFloats, static_cast<double>(held + staging) + 2.0 * mlpTokens * inner);
        double& most = mixers[layer.attention ? 0 : 1];
        most = std::max(most, mixerFloats(layer));
    }
    // Beside the mixer's: two normed copies, and every thread's tile.
    const double tokenFloats = mixers[0] + mixers[1] + 2.0 * facts.hiddenSize + 500;
    const double headFloats = work.predicts ? 2.0 * vocabularySlice * (mlpTokens + facts.hiddenSize) : 0;
    return programBytes + static_cast<double>(work.reservedBytes) +
           sizeof(float) * (layerFloats + tokenFloats * std::max(work.length, chunkTokens) + headFloats);
}

/// The floats that are held for every token of a batch.
double batchFloats(const Architecture& architecture, const Workload& work, std::int64_t sliceWeights)
{
    const ModelFacts& facts = architecture.facts;
    int copies = facts.experts > 0 || work.predicts ? 2 : 1;
    double floats = 0;
    for (int index = 0; index < facts.layers; ++index) {
        const Layer& layer = architecture.layers[index];
        if (layer.experts && (layer.experts->norms || layer.experts->narrow))
            copies = 4;
        if (isSliced(layer, sliceWeights))
            copies = std::max(copies, layer.mlpOutputNorm.empty() ? 2 : 3);
        if (std::ranges::count(facts.layerFacts, index, &LayerFacts::keysFrom) > 0)
            floats += 2.0 * layer.attention->key.outputs;
    }
    if (architecture.layerEmbedding)
        floats += facts.hiddenSize + architecture.layerEmbedding->projection.outputs;
    return floats + 1.0 * copies * facts.hiddenSize;
}

/// The pairs of a query and a key that one head scores in one sequence.
double pairsOf(const Architecture& architecture, const Attention& attention, double length)
{
    const double reach = attention.window > 0 ? std::min<double>(attention.window, length) : length;
    if (architecture.facts.encoder)
        return reach * (2 * length - reach);
    return attention.chunked ? reach * length / 2 : reach * (length - reach / 2);
}

/// On one sequence. Without `withOutput`, as far as the scores.
double layerFlops(const Architecture& architecture, int index, double length, bool withOutput)
{
    const Layer& layer = architecture.layers[index];
    const LayerTensors tensors = tensorsOf(architecture, index);
    std::int64_t weights = weightsOf(tensors.scores);
    if (withOutput)
        weights += weightsOf(tensors.rest) +
                   (layer.experts ? layer.experts->perToken * layer.experts->each.weights() : 0);
    // Each cell of a state is decayed, written, and read twice.
    if (layer.recurrence)
        weights += std::int64_t{4} * layer.recurrence->keySize() * layer.recurrence->value.outputs;
    double flops = 2 * length * static_cast<double>(weights);
    if (const auto& attention = layer.attention)
        flops += 2 * pairsOf(architecture, *attention, length) *
                 (attention->query.outputs + (withOutput ? attention->output.inputs : 0));
    return flops;
}

} // namespace

MemoryPlan planMemory(const Architecture& architecture, const Workload& work, const EngineOptions& options)
{
    const double each = sizeof(float) * batchFloats(architecture, work, options.sliceWeights) * work.length;
    const bool loadsTorch = options.device == Device::Cuda || options.device == Device::Reference;
    const double fixed = fixedBytes(architecture, work, options.sliceWeights) + (loadsTorch ? torchBytes : 0);
    const double limit = options.memory > 0 ? static_cast<double>(options.memory)
                                            : 0.9 * static_cast<double>(os::availableMemory());
    if (fixed + each > limit)
        fail("one sequence of {} tokens needs about {} of memory with this model, and {} {}. Use a shorter "
             "length, or {}.",
             work.length, formatBytes(static_cast<std::uint64_t>(fixed + each)),
             formatBytes(static_cast<std::uint64_t>(limit)),
             options.memory > 0 ? "is the limit" : "can be spared",
             options.memory > 0 ? "raise the limit" : "close other programs");
    const int most = static_cast<int>(std::min((limit - fixed) / each, 1.0 * work.sequences));
    const int parts = (work.sequences + most - 1) / most;
    const int sequences = (work.sequences + parts - 1) / parts;
    return {sequences, static_cast<std::uint64_t>(fixed + each * sequences)};
}

int sequencesOnGpu(const Architecture& architecture, const Workload& work, const EngineOptions& options,
                   std::uint64_t freeBytes)
{
    const double each = sizeof(float) * batchFloats(architecture, work, options.sliceWeights) * work.length;
    const double fixed =
        fixedBytes(architecture, {work.length, work.sequences, work.predicts}, options.sliceWeights);
    const double room = 0.9 * static_cast<double>(freeBytes) - fixed - gpuScratchBytes;
    return static_cast<int>(std::clamp(room / each, 0.0, 1.0 * work.sequences));
}

double profileFlops(const Architecture& architecture, const Workload& work)
{
    const int layers = profiledLayers(architecture);
    double flops = 0;
    for (int index = 0; index < layers; ++index)
        flops += layerFlops(architecture, index, work.length, index + 1 < layers);
    return flops * work.sequences;
}

double predictionSeconds(const Architecture& architecture, const Workload& work, double positions,
                         const Rates& rates)
{
    // The last layers are finished, and every logit goes through an exponential, as a pair of attention does.
    constexpr double pairsPerLogit = 4;
    const ModelFacts& facts = architecture.facts;
    const double logits = positions * work.sequences * facts.vocabulary;
    double flops = 2 * logits * facts.hiddenSize - profileFlops(architecture, work);
    for (int index = 0; index < facts.layers; ++index)
        flops += work.sequences * layerFlops(architecture, index, work.length, true);
    return flops / (efficiency * rates.flops) + pairsPerLogit * logits * rates.secondsPerPair +
           1.0 * facts.vocabulary * facts.hiddenSize / loadRate;
}

double loadSeconds(const Architecture& architecture)
{
    return static_cast<double>(architecture.facts.parameters) / loadRate;
}

RunEstimate estimateRun(const Architecture& architecture, const Workload& work, const EngineOptions& options,
                        const Rates& rates)
{
    // What one thread spends on each point of a head's curve: to collect it from a sequence, and to fit it.
    constexpr double secondsToCollect = 15e-9;
    constexpr double secondsToFit = 60e-9;

    const MemoryPlan plan = planMemory(architecture, work, options);
    const int parts = (work.sequences + plan.sequencesPerPart - 1) / plan.sequencesPerPart;
    double seconds =
        profileFlops(architecture, work) / (efficiency * rates.flops) + parts * loadSeconds(architecture);
    for (const AttentionLayer& layer : attentionLayers(architecture.facts)) {
        const double pairs = pairsOf(architecture, *architecture.layers[layer.number].attention, work.length);
        const double perSequence =
            pairs * rates.secondsPerPair + work.length * (rates.secondsPerQuery + secondsToCollect);
        seconds += layer.heads * (work.sequences * perSequence + work.length * secondsToFit);
    }
    return {plan.bytes, seconds, parts};
}

} // namespace ga
