#include "core/profile/live_run.h"

#include "core/attention/cpu/kernel.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/corpus/repeats.h"
#include "core/corpus/sequences.h"
#include "core/io/files.h"
#include "core/io/version.h"
#include "core/model/families/families.h"
#include "core/model/memory.h"
#include "core/profile/token_words.h"
#include "core/tokenizer/tokenizer.h"

#include <algorithm>
#include <chrono>

namespace ga {
namespace {

TokenTest specialTokensOf(const LiveModel& model)
{
    return [&model](std::int32_t id) {
        return std::ranges::count(model.specialIds, id) > 0 ||
               (model.tokenizer && id < model.tokenizer->size() && model.tokenizer->isSpecial(id));
    };
}

/// A family that we know has facts that its attention does not show, such as θ. They count only if its layers
/// are those that were seen.
std::optional<ModelFacts> describedAs(const std::string& config, const std::vector<LayerFacts>& seen,
                                      const Profile& outline)
try {
    const ModelFacts facts = describeModel({"config.json", parseJson(config, "the config")}).facts;
    const auto agree = [&](const AttentionLayer& stated, const LayerFacts& own) {
        return stated.heads == own.heads &&
               (stated.window < outline.input.length ? stated.window : 0) == own.window;
    };
    const bool same =
        facts.encoder == outline.model.encoder && std::ranges::equal(attentionLayers(facts), seen, agree);
    return same ? std::optional(facts) : std::nullopt;
} catch (const Error&) {
    return {};
}

} // namespace

LiveRun::LiveRun(LiveModel model, std::vector<std::int32_t> ids, int length, Sinks sinks)
    : m_model(std::move(model))
{
    const int sequences = static_cast<int>(ids.size() / length);
    plannedShape({.kind = InputKind::Random, .length = length, .sequences = sequences}, {});
    const auto [lowest, highest] = std::ranges::minmax(ids);
    if (lowest < 0 || highest >= (m_model.vocabulary > 0 ? m_model.vocabulary : limits::vocabulary))
        fail("input_ids has the id {}, which is outside the model's vocabulary.",
             lowest < 0 ? lowest : highest);
    m_outline.model.vocabulary = std::max(m_model.vocabulary, highest + 1);
    m_outline.identity = {.name = m_model.name,
                          .source = std::string(liveSource),
                          .config = m_model.config,
                          .fingerprint = m_model.fingerprint};
    m_outline.input =
        partOf({InputKind::TokenIds, "token ids from Python", length, sequences, 0, {}, std::move(ids)}, 0,
               sequences);
    refusePadding(m_outline.input, "input_ids", specialTokensOf(m_model));
    if (const std::string remark = remarkOnRepeats(m_outline.input); !remark.empty())
        m_outline.notes.push_back(remark);
    m_outline.run = {.device = "cpu",
                     .precision = m_model.precision,
                     .programVersion = std::string(programVersion()),
                     .created = timestamp(),
                     .sinks = sinks};
}

void LiveRun::attend(int sequence, int place, AttentionTask task)
{
    const auto start = std::chrono::steady_clock::now();
    const bool ofInput = sequence < m_outline.input.sequences;
    const LayerFacts own{.heads = task.heads,
                         .kvHeads = task.keyHeads(),
                         .headSize = task.headSize(),
                         .chunked = task.chunked,
                         .learnedSink = !task.sinkLogits.empty(),
                         .window = task.window < task.length() ? task.window : 0};
    if (sequence == 0 && place == 0) {
        m_outline.model.encoder = task.encoder;
        m_taps = Collector(m_outline).taps();
    }
    if (task.encoder != m_outline.model.encoder)
        fail("some of the module's attention is causal, and some is not. Measure its encoder or its decoder "
             "alone.");
    if (sequence == 0)
        m_seen.push_back(own);
    if (place >= std::ssize(m_seen) || (ofInput ? own != m_seen[place] : own.heads != m_seen[place].heads))
        fail("the module's attention is not the same from one sequence to the next, at layer {}.", place);
    if (place >= limits::layers || own.heads > limits::heads || own.headSize > limits::headSize)
        fail("the module is past the limit of {} layers, {} heads or a head size of {}.", limits::layers,
             limits::heads, limits::headSize);

    const std::vector<Tap> taps = ofInput ? m_taps : m_roles.value().sequences()[0].taps;
    task.taps = taps;
    task.findsSinks = ofInput && m_outline.run.sinks == Sinks::All;
    task.findsGlances = ofInput;
    AttentionSums sums = attendOnCpu(task, {});
    if (!allFinite(sums.entropy.data(), std::ssize(sums.entropy)))
        fail("layer {} gives NaN or infinite attention scores, so there is nothing to fit.", place);
    if (sequence == 0)
        m_firstSums.push_back(std::move(sums));
    else if (ofInput)
        collect(sequence, place, sums);
    else
        m_roles->add(place, sums);
    m_outline.run.measureSeconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void LiveRun::collect(int sequence, int place, const AttentionSums& sums)
{
    m_collector->add(m_layers[place].number, sequence, sums);
    if (sequence + 1 == m_outline.input.sequences)
        m_collector->close(m_layers[place].number, m_profile);
}

void LiveRun::settleFacts()
{
    ModelFacts& facts = m_outline.model;
    if (const std::optional<ModelFacts> described = describedAs(m_model.config, m_seen, m_outline)) {
        facts = *described;
        return;
    }
    const LayerFacts& widest = *std::ranges::max_element(m_seen, {}, &LayerFacts::heads);
    facts = {.type = m_model.type,
             .layers = static_cast<int>(m_seen.size()),
             .heads = widest.heads,
             .kvHeads = widest.kvHeads,
             .headSize = widest.headSize,
             .vocabulary = facts.vocabulary,
             .parameters = m_model.parameters,
             .encoder = facts.encoder,
             .position = PositionScheme::Unknown,
             .layerFacts = m_seen};
}

void LiveRun::endSequence(int sequence, int places)
{
    if (places == 0)
        fail("no attention was seen in the module. It must go through scaled_dot_product_attention or the "
             "attention "
             "interface of transformers, or else call gamma_atlas.attend(query, key).");
    if (places != std::ssize(m_seen))
        fail("the module ran {} attention layers on one sequence, and {} on another.", m_seen.size(), places);
    if (sequence > 0)
        return;
    settleFacts();
    m_layers = attentionLayers(m_outline.model);
    m_profile = m_outline;
    m_collector.emplace(m_outline);
    for (int place = 0; const AttentionSums& sums : std::exchange(m_firstSums, {}))
        collect(0, place++, sums);
}

Input LiveRun::repeats()
{
    const ModelFacts& facts = m_outline.model;
    const InputShape shape = repeatsFor(facts, usualRoleSequences(m_outline.input));
    if (facts.encoder || shape.length > m_outline.input.length)
        return {};
    const int size =
        m_model.tokenizer ? std::min(m_model.tokenizer->size(), facts.vocabulary) : facts.vocabulary;
    const Input random{.length = shape.length,
                       .sequences = shape.sequences,
                       .ids = randomIds(shape, size, specialTokensOf(m_model), 0)};
    const Input input = repeated(random, facts, m_model.tokenizer.get());
    m_roles.emplace(input);
    return input;
}

Profile LiveRun::finish(std::optional<LossCheck> loss)
{
    m_collector.value().finish(m_profile);
    if (m_roles)
        m_roles->addTo(m_profile);
    addTokenWords(m_profile, m_model.tokenizer.get());
    m_profile.loss = m_profile.model.encoder ? std::nullopt : loss;
    m_profile.run = m_outline.run;
    return std::move(m_profile);
}

} // namespace ga
