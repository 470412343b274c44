#include "core/experiments/cache/cache.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/corpus/sequences.h"
#include "core/experiments/cache/divergence.h"
#include "core/experiments/cache/rounding.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/common/timing.h"
#include "core/experiments/context/context.h"
#include "core/experiments/plan/plan.h"
#include "core/library/library.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"

namespace ga {
namespace {

const CacheTypes exactTypes{"f16", "f16"};

bool ollamaTakes(const CacheTypes& types)
{
    return types.keys == types.values &&
           (types.keys == "f16" || types.keys == "q8_0" || types.keys == "q4_0");
}

bool vllmTakes(const CacheTypes& types)
{
    return types == exactTypes || types.keys == "fp8";
}

/// Those that are set against f16.
std::vector<CacheTypes> typesFor(const CacheRequest& request, const Architecture& model, bool forVllm)
{
    std::vector<CacheTypes> list = parseCacheTypes(request.types);
    for (const CacheTypes& types : list) {
        if (const std::string obstacle = obstacleTo(types, model); !obstacle.empty())
            fail("{}", obstacle);
    }
    if (list.empty()) {
        list = parseCacheTypes(formatted("q8_0,q8_0/q4_0,q4_0/q8_0,q5_0,q4_0{}", forVllm ? ",fp8" : ""));
        std::erase_if(list, [&](const CacheTypes& types) { return !obstacleTo(types, model).empty(); });
    }
    std::erase(list, exactTypes);
    return list;
}

/// A preset's length is cut to one that llama.cpp would not round up.
InputRequest inputFor(const CacheRequest& request, const ModelFacts& model)
{
    InputRequest input = request.profile.input;
    if (input.kind == InputKind::TokenIds || input.preset == Preset::Atlas || input.length)
        return input;
    const InputShape shape = plannedShape(input, model);
    input.length = shape.length > cacheCellStep ? shape.length / cacheCellStep * cacheCellStep : shape.length;
    input.sequences = std::min(
        shape.sequences, input.sequences.value_or(input.preset == Preset::Thorough ? shape.sequences : 4));
    return input;
}

/// Whatever can be refused before the model runs.
void checkCacheRequest(const CacheRequest& request, const Architecture& architecture, InputShape shape)
{
    checkRoomForPassages(shape.length, 1);
    planMemory(architecture,
               {shape.length, 1, true,
                sizeof(float) * shape.length * shape.sequences * architecture.facts.hiddenSize / 2},
               request.profile.engine);
    const std::uint64_t least = bytesOf(exactTypes, architecture.facts, cacheCellStep);
    if (request.budget != 0 && !(request.budget * 1e9 >= static_cast<double>(least)))
        fail("a budget of {} GB holds no context: {} tokens take {}.", request.budget, cacheCellStep,
             formatBytes(least));
}

/// What the library, or the program, knows of this model already.
template <typename Result>
std::optional<Result> newestOf(const std::vector<ExperimentResult>& results)
{
    for (const ExperimentResult& result : results) {
        if (result.experiment().resultType() == typeid(Result))
            return result.as<Result>();
    }
    return {};
}

std::optional<PlanResult> namedPlan(const CacheRequest& request, ModelSource& source, const Job& job)
{
    if (request.plan.empty())
        return {};
    const ExperimentResult saved = loadExperiment(request.plan);
    std::optional<PlanResult> plan = newestOf<PlanResult>({saved});
    if (!plan || !sameWeights(saved.provenance().model, source.identity(job)))
        fail("{}: this is not a plan of {}. Make one for it, and save that.", request.plan.string(),
             source.name());
    return plan;
}

/// At any length, a head that keeps all of the plan's length keeps everything.
Intervention interventionOf(const PlanResult& result, const Architecture& architecture)
{
    const CachePlan& plan = result.plan;
    Intervention cache{.windows = plan.windows,
                       .keptFirst = plan.sink,
                       .windowStep = rulesOf({.format = result.format}).step,
                       .store = roundTrip(exactTypes, architecture, false)};
    for (std::vector<int>& layer : cache.windows)
        std::ranges::replace(layer, plan.length, 0);
    return cache;
}

std::uint64_t bytesOf(const Intervention& plan, const ModelFacts& model, int length)
{
    std::uint64_t bytes = 0;
    for (const AttentionLayer& layer : attentionLayers(model)) {
        const int reach = layer.window > 0 ? std::min(layer.window, length) : length;
        for (const int window : plan.windows.at(layer.number))
            bytes += cachedNumberBytes * layer.cachedSize *
                     (window > 0 ? std::min(window + plan.keptFirst, reach) : reach);
    }
    return bytes;
}

template <typename Cache>
void addSize(CacheRow& row, const Cache& cache, const ModelFacts& model, const CacheResult& result)
{
    row.bytes = bytesOf(cache, model, result.length);
    const int longest = model.contextLimit > 0 ? std::min(model.contextLimit, limits::sequenceLength)
                                               : limits::sequenceLength;
    for (int tried = cacheCellStep; result.budget > 0 && row.fits < longest; tried += cacheCellStep) {
        if (static_cast<double>(bytesOf(cache, model, tried)) > 1e9 * result.budget)
            break;
        row.fits = std::min(tried, longest);
    }
}

RunLines linesOf(const CacheResult& result, const ModelSource& source)
{
    const auto linesWith = [&](bool (*takes)(const CacheTypes&)) {
        const CacheRow& row = result.choice(takes);
        const auto& [keys, values] = row.types;
        return linesFor(
            source,
            {result.lengthFor(row), {}, keys, values, result.rotation, keys, keys == "fp8" ? keys : ""});
    };
    return {linesWith(llamaCppTakes).llamaCpp, linesWith(ollamaTakes).ollama, linesWith(vllmTakes).vllm};
}

} // namespace

bool llamaCppTakes(const CacheTypes& types)
{
    return !types.keys.empty() && types.keys != "fp8";
}

int CacheResult::lengthFor(const CacheRow& row) const
{
    return budget == 0 ? usefulLength : usefulLength == 0 ? row.fits : std::min(usefulLength, row.fits);
}

const CacheRow& CacheResult::choice(bool (*takes)(const CacheTypes&)) const
{
    const CacheRow* best = rows.data();
    for (const CacheRow& row : rows) {
        const bool better = budget == 0
                                ? row.bytes < best->bytes
                                : std::pair(lengthFor(row), -row.kl) > std::pair(lengthFor(*best), -best->kl);
        if (better && takes(row.types) && verdict(row) == Verdict::Safe)
            best = &row;
    }
    return *best;
}

double cacheSeconds(const CacheRequest& request, const Job& job)
{
    const Timing timing(request.profile.model, request.profile.engine, job);
    const InputShape shape = plannedShape(inputFor(request, timing.facts()), timing.facts());
    checkCacheRequest(request, timing.architecture(), shape);
    return static_cast<double>(typesFor(request, timing.architecture(), true).size() + 1) *
               CacheTest::seconds(timing, shape) +
           CacheTest::sensitivitySeconds(timing, shape);
}

CacheResult runCache(const CacheRequest& request, const Job& job)
{
    ModelSource source(request.profile.model, job);
    const ModelFacts facts = causalModelFacts(source);
    const Architecture architecture = describeModel(source.config());
    const std::vector<CacheTypes> list = typesFor(request, architecture, vllmLoads(source));
    std::vector<std::string> notes;
    const Input text = sequencesFor(inputFor(request, facts), facts, source, notes, job);
    checkCacheRequest(request, architecture, {text.length, text.sequences});
    std::optional<PlanResult> plan = namedPlan(request, source, job);
    Model model(source.config(), source.tensors(job), request.profile.engine);

    double done = 0;
    const auto next = [&, steps = static_cast<double>(list.size()) + 3](const std::string& name) {
        ++done;
        return job.step((done - 1) / steps, done / steps, name + ": ");
    };
    // Passages avoid the opening that a plan may keep.
    const CacheTest test(model, source, architecture, text,
                         text.length >= 16 * openingTokens ? openingTokens : 1, next("f16"));
    CacheResult result{.length = text.length,
                       .rotation = request.rotation,
                       .budget = request.budget,
                       .trainedLength = facts.contextLimit};
    addSize(
        result.rows.emplace_back(CacheRow{.types = exactTypes, .klCi = {0, 0}, .recall = test.fullRecall()}),
        exactTypes, facts, result);
    const auto add = [&](const CacheTypes& types, const Intervention& cache) -> CacheRow& {
        CacheRow& row = result.rows.emplace_back(test.measure(cache, next(types.name())));
        row.types = types;
        job.tell(formatted("{}: KL {:.4f}, {}", types.name(), row.kl, nameOf(result.verdict(row))));
        return row;
    };
    for (const CacheTypes& types : list)
        addSize(add(types, {.store = roundTrip(types, architecture, request.rotation)}), types, facts,
                result);

    const std::vector<ExperimentResult> known = resultsOf(source.identity(job), libraryFolder());
    if (!plan)
        plan = newestOf<PlanResult>(known);
    if (plan) {
        const Intervention cache = interventionOf(*plan, architecture);
        addSize(add({}, cache), cache, facts, result);
    }
    if (const std::optional<ContextResult> context = newestOf<ContextResult>(known);
        context && context->finished)
        result.usefulLength = context->useful(context->curves[0]);
    result.sensitivity = test.sensitivity(request.rotation, next("Layers"));
    result.lines = linesOf(result, source);

    result.provenance = provenanceOf(model, source.identity(job), text.seed);
    result.provenance.input =
        formatted("{}, {} × {} tokens: {}", nameOf(text.kind), text.sequences, text.length, text.description);
    std::ranges::copy(notes, std::back_inserter(result.provenance.notes));
    if (const std::string obstacle = obstacleTo({"q8_0", "q8_0"}, architecture);
        !obstacle.empty() && request.types.empty())
        result.provenance.notes.push_back(obstacle);
    return result;
}

} // namespace ga
