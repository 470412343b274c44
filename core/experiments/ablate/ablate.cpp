#include "core/experiments/ablate/ablate.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/experiments/common/loss_and_recall.h"
#include "core/experiments/common/timing.h"
#include "core/profile/profile_run.h"
#include "core/profile/wording.h"

namespace ga {
namespace {

/// The heads that a control is drawn from. Fails if the named ones cannot be ablated.
std::vector<HeadId> othersThan(const std::vector<HeadId>& named, const ModelFacts& model)
{
    std::vector<HeadId> others;
    for (const AttentionLayer& layer : attentionLayers(model)) {
        for (int head = 0; head < layer.heads; ++head)
            others.push_back({layer.number, head});
    }
    for (const HeadId head : named) {
        if (std::erase(others, head) == 0)
            fail("there is no head {}.{}: the model has {}, counted from 0.", head.layer, head.head,
                 describeLayers(model));
    }
    if (others.size() < named.size())
        fail("{} of the model's {} heads are named, so there are not as many others to set beside them. Name "
             "at "
             "most half.",
             named.size(), headCount(model));
    return others;
}

std::vector<HeadId> drawnFrom(std::vector<HeadId> pool, std::size_t count, Random& random)
{
    for (std::size_t index = 0; index < count; ++index)
        std::swap(pool[index], pool[index + random.below(static_cast<int>(pool.size() - index))]);
    pool.resize(count);
    std::ranges::sort(pool);
    return pool;
}

/// By layer: the mean output of all its heads side by side. It is empty where nothing was added.
using MeanOutputs = std::vector<std::vector<double>>;

void addOutputs(std::vector<double>& means, const Matrix& outputs, double tokens)
{
    means.resize(outputs.columns);
    for (int row = 0; row < outputs.rows; ++row) {
        for (int column = 0; column < outputs.columns; ++column)
            means[column] += outputs.row(row)[column] / tokens;
    }
}

Intervention without(const std::vector<HeadId>& heads, const MeanOutputs& means, const ModelFacts& model)
{
    Intervention intervention;
    for (const auto [layer, head] : heads) {
        std::vector<float> output(model.layerFacts[layer].outputSize());
        for (std::size_t at = 0; !means[layer].empty() && at < output.size(); ++at)
            output[at] = static_cast<float>(means[layer][head * output.size() + at]);
        intervention.replaced.push_back({layer, head, std::move(output)});
    }
    return intervention;
}

} // namespace

double ablationSeconds(const AblationRequest& request, const Job& job)
{
    const Timing timing(request.profile.model, request.profile.engine, job);
    othersThan(parseHeads(request.heads), timing.facts());
    return 3 * LossAndRecall::seconds(timing, plannedShape(request.profile.input, timing.facts()));
}

AblationResult runAblation(const AblationRequest& request, const Job& job)
{
    if (request.method != "mean" && request.method != "zero")
        fail("a head's output is replaced by its mean or by zero, and not by \"{}\".", request.method);
    AblationResult result{.heads = parseHeads(request.heads), .method = request.method};
    ModelSource source(request.profile.model, job);
    const ModelFacts facts = causalModelFacts(source);
    const std::vector<HeadId> others = othersThan(result.heads, facts);
    ProfileRun run(source, request.profile, job);
    const Input& text = run.input(job);
    checkRoomForPassages(text.length, 1);

    Model model(source.config(), source.tensors(job), request.profile.engine);
    const LossAndRecall test(model, source, text, 1, job);
    MeanOutputs means(facts.layers);
    const auto collect = [&](int layer, int /*sequence*/, const Matrix& outputs) {
        addOutputs(means[layer], outputs, static_cast<double>(text.ids.size()));
    };
    result.whole = test.measure({}, job.step(0, 1.0 / 3, "Whole: "),
                                request.method == "mean" ? collect : decltype(Pass::onOutputs)());
    result.ablated = test.measure(std::array{without(result.heads, means, facts)},
                                  job.step(1.0 / 3, 2.0 / 3, "Ablated: "));

    Random random(text.seed);
    std::vector<Intervention> controls;
    while (std::ssize(controls) < text.sequences)
        controls.push_back(
            without(result.drawn.emplace_back(drawnFrom(others, result.heads.size(), random)), means, facts));
    result.control = test.measure(controls, job.step(2.0 / 3, 1, "Control: "));

    result.provenance = provenanceOf(model, source.identity(job), text.seed);
    result.provenance.input = formatted("{}: {}", describeInput(text), text.description);
    std::ranges::copy(run.inputNotes(), std::back_inserter(result.provenance.notes));
    return result;
}

} // namespace ga
