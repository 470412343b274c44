#include "core/experiments/plan/plan.h"

#include "core/base/error.h"
#include "core/corpus/sequences.h"
#include "core/decay/jackknife.h"
#include "core/experiments/common/loss_and_recall.h"
#include "core/experiments/common/statistics.h"
#include "core/experiments/common/timing.h"
#include "core/experiments/plan/formats.h"
#include "core/profile/profile_run.h"
#include "core/profile/same_input.h"

#include <QElapsedTimer>

namespace ga {
namespace {

constexpr int toleranceSteps = 5;

/// How often the check runs the model on its text.
int checksOf(const PlanRequest& request)
{
    return 4 + 2 * static_cast<int>(request.curve.size());
}

/// The same for the search under a tolerance, on the text that chooses.
int triesOf(const PlanRequest& request)
{
    return request.tolerance > 0 ? toleranceSteps + 2 : 0;
}

/// The request for both texts together. The atlas preset fixes its shape, which is then halved.
ProfileRequest bothTexts(const PlanRequest& request, const ModelFacts& model)
{
    ProfileRequest both = request.profile;
    both.thetaScale = 1;
    both.curvesOnly = true;
    if (request.profiled) {
        const Input& input = request.profiled->input;
        both.input = {.kind = InputKind::Random, .length = input.length, .sequences = input.sequences};
    } else if (both.input.preset != Preset::Atlas &&
               (both.input.kind != InputKind::TokenIds || both.input.sequences)) {
        both.input.sequences = 2 * plannedShape(both.input, model).sequences;
    }
    return both;
}

/// Whatever can be refused before the model runs.
void checkRequest(const PlanRequest& request, const ModelFacts& model, InputShape both)
{
    for (const double share : {request.cache, request.tolerance, request.recallGoal}) {
        if (!(share >= 0 && share <= 1))
            fail("the cache, the tolerance and the recall to keep are shares, from 0 to 1.");
    }
    if (both.sequences < 2)
        fail("a plan is chosen on some sequences and checked on others, and there is only one of {} tokens. "
             "Give "
             "more text, or a shorter length.",
             both.length);
    const PlanRules rules = rulesOf(request);
    if (!request.format.empty()) {
        if (const std::string refusal = refusalOf(planFormat(request.format), model, both.length);
            !refusal.empty())
            fail("{}", refusal);
    }
    checkRoomForPassages(both.length, rules.sink);
    std::vector<double> shares = checkedSettings(request.curve, "cache share", 0.0, 1.0);
    shares.push_back(request.tolerance > 0 ? 1 : request.cache);
    choosePlan(blankEvidence(model, both.length), rules, std::ranges::min(shares));
}

/// Runs plans on one text.
class Checker {
public:
    Checker(LossAndRecall test, int checks, Job job)
        : m_test(std::move(test)), m_checks(checks), m_job(std::move(job)),
          m_full(m_test.measure({}, next("Full attention")))
    {
    }

    const PassageLayout& layout() const { return m_test.layout(); }

    /// `window` is that of all heads, if they have the same.
    Checked check(const CachePlan& plan, const std::string& name, int window, int step)
    {
        const Scores scores =
            plan.bytes == plan.fullBytes
                ? m_full
                : m_test.measure(std::array{Intervention{
                                     .windows = plan.windows, .keptFirst = plan.sink, .windowStep = step}},
                                 next(name));
        const auto [rise, ci] = effectOf(m_full.losses, scores.losses);
        const Interval recall = meanInterval(scores.recalls);
        return {plan.share(),
                plan.bytes,
                window,
                meanOf(scores.losses),
                std::expm1(rise),
                {std::expm1(ci.low), std::expm1(ci.high)},
                recall.valid() ? Interval{std::max(recall.low, 0.0), std::min(recall.high, 1.0)} : recall,
                meanOf(scores.recalls),
                scores.recallsByDepth};
    }

    Checked checkWindow(const Evidence& evidence, int window, int sink)
    {
        return check(uniformPlan(evidence, window, sink), formatted("Window {}", window), window, 1);
    }

private:
    Job next(const std::string& name)
    {
        ++m_done;
        return m_job.step((m_done - 1.0) / m_checks, 1.0 * m_done / m_checks, name + ": ");
    }

    LossAndRecall m_test;
    int m_checks;
    int m_done = 0;
    Job m_job;
    Scores m_full;
};

Checked checkPlan(Checker& checker, const CachePlan& plan, const PlanRules& rules)
{
    return checker.check(plan, formatted("Plan at {:.0f}%", 100 * plan.share()), 0, rules.step);
}

/// Bisects between the whole cache and the least that holds the heads that recall needs. A plan must stay
/// within the tolerance by a standard error, as it is meant for other text.
void findSmallest(PlanResult& result, const PlanRules& rules, Checker checker, int sequences)
{
    const Evidence& evidence = *result.evidence;
    double low = smallestShareWithRecall(evidence, rules);
    double high = 1;
    for (int step = 0; step < toleranceSteps; ++step) {
        const double share = (low + high) / 2;
        const Checked tried = checkPlan(checker, choosePlan(evidence, rules, share), rules);
        const double error =
            tried.excessCi.valid() ? tried.excessCi.width() / 2 / studentReach(0.05, sequences - 1) : 0;
        const bool within = tried.excess + error <= result.tolerance;
        (within ? high : low) = share;
        if (within)
            result.excessWhenChosen = tried.excess;
    }
    result.plan = choosePlan(evidence, rules, high);
    if (!result.excessWhenChosen)
        result.excessWhenChosen = checkPlan(checker, result.plan, rules).excess;
}

void check(PlanResult& result, const PlanRequest& request, Checker checker)
{
    const Evidence& evidence = *result.evidence;
    const PlanRules rules = rulesOf(request, &evidence);
    for (const PassageLayout::Passage& passage : checker.layout().passages)
        result.distances.push_back(passage.distance());
    result.full = checker.checkWindow(evidence, evidence.length, rules.sink);
    result.planned = checkPlan(checker, result.plan, rules);
    result.uniform = checker.checkWindow(evidence, uniformWindowFor(evidence, result.plan), rules.sink);
    if (evidence.predictedWindow > 0)
        result.predicted = checker.checkWindow(evidence, evidence.predictedWindow, rules.sink);
    for (const double share : request.curve) {
        const CachePlan plan = choosePlan(evidence, rules, share);
        result.otherPlans.push_back(checkPlan(checker, plan, rules));
        result.otherUniforms.push_back(
            checker.checkWindow(evidence, uniformWindowFor(evidence, plan), rules.sink));
    }
}

std::vector<std::string> remarksOn(const PlanRequest& request, const PlanResult& result, const Input& text)
{
    std::vector<std::string> notes = result.evidence->notes;
    if (request.sink != PlanRequest().sink && request.sink != result.plan.sink)
        notes.push_back(
            formatted("This export always keeps {} first tokens, so the {} asked for do not apply.",
                      result.plan.sink, request.sink));
    if (text.kind == InputKind::Random)
        notes.emplace_back(
            "On random tokens, perplexity says little of what a plan costs. Use text like that "
            "which you will serve.");
    return notes;
}

} // namespace

PlanRules rulesOf(const PlanRequest& request, const Evidence* evidence)
{
    const auto keeping = [&](int sink) {
        PlanRules rules{request.by == "layer", sink};
        if (!request.format.empty())
            planFormat(request.format).narrow(rules);
        return rules;
    };
    if (request.sink >= 0)
        return keeping(request.sink);
    constexpr double worthKeeping = 0.01;
    constexpr int shortest = 16 * openingTokens;
    if (!evidence || evidence->openingSinks < worthKeeping || evidence->length < shortest)
        return keeping(1);
    double budget = request.tolerance > 0 ? 1 : request.cache;
    for (const double share : request.curve)
        budget = std::min(budget, share);
    // The opening must leave room for the windows.
    return keeping(2 * smallestShare(*evidence, keeping(openingTokens)) <= budget ? openingTokens : 1);
}

double planSeconds(const PlanRequest& request, const Job& job)
{
    const Timing timing(request.profile.model, request.profile.engine, job);
    const InputShape both = plannedShape(bothTexts(request, timing.facts()).input, timing.facts());
    checkRequest(request, timing.facts(), both);
    const InputShape half{both.length, both.sequences / 2};
    const double toChoose = timing.pass(half) + (request.recallGoal > 0 ? recallSeconds(timing, half) : 0);
    return (request.evidence ? 0 : toChoose) + triesOf(request) * LossAndRecall::seconds(timing, half) +
           checksOf(request) * LossAndRecall::seconds(timing, {both.length, both.sequences - half.sequences});
}

PlanResult runPlan(const PlanRequest& request, const Job& job)
{
    ModelSource source(request.profile.model, job);
    const ModelFacts facts = causalModelFacts(source);
    ProfileRun run(source, bothTexts(request, facts), job);
    checkRequest(request, facts, run.shape());
    if (!request.format.empty())
        checkExport(planFormat(request.format), source.config(), facts, run.shape().length);
    const Profile* profiled = request.profiled.get();
    if (profiled && changeSince(profiled->identity, profiled->run.created, source, job) == Change::Certain)
        fail("{}: the model's weights or config have changed since this profile was made. Profile it again.",
             source.name());
    if (profiled && profiled->run.thetaScale != 1)
        fail("this profile was made with another θ than the model's own, which no runtime would use. Plan on "
             "one "
             "without a θ scale.");
    const Input both =
        profiled ? readLike(*profiled, requestOf(*profiled, {}), source, job).input : run.input(job);
    checkRequest(request, facts, {both.length, both.sequences});
    const Input chosenOn = partOf(both, 0, both.sequences / 2);
    const Input checkedOn = partOf(both, chosenOn.sequences, both.sequences - chosenOn.sequences);

    PlanResult result{.byLayer = rulesOf(request).byLayer,
                      .format = request.format,
                      .tolerance = request.tolerance,
                      .evidence = request.evidence};
    Model model(source.config(), source.tensors(job), request.profile.engine);
    // In units of a profile, choosing takes about 3 and a check 2.5.
    const double units = (request.evidence ? 0 : 3) + 2.5 * (triesOf(request) + checksOf(request));
    const double choosing = request.evidence ? 0 : 3 / units;
    const double chosen = choosing + 2.5 * triesOf(request) / units;
    QElapsedTimer timer;
    timer.start();
    if (!result.evidence) {
        run.useInput(chosenOn);
        Evidence evidence = evidenceOf(run.profile(job.step(0, choosing / 3, "Text: ")));
        const PlanRules rules = rulesOf(request, &evidence);
        if (request.recallGoal > 0)
            addRecall(evidence, {request.recallGoal, rules.byLayer, rules.sink, chosenOn.sequences}, chosenOn,
                      model, source, job.step(choosing / 3, choosing));
        result.evidence = std::make_shared<const Evidence>(std::move(evidence));
    }
    const PlanRules rules = rulesOf(request, result.evidence.get());
    const auto checkerOn = [&](const Input& text, int runs, const Job& step) {
        return Checker(LossAndRecall(model, source, text, rules.sink, job), runs, step);
    };
    if (request.tolerance > 0)
        findSmallest(result, rules,
                     checkerOn(chosenOn, triesOf(request), job.step(choosing, chosen, "Choosing: ")),
                     chosenOn.sequences);
    else
        result.plan = choosePlan(*result.evidence, rules, request.cache);
    result.secondsToChoose = 1e-3 * static_cast<double>(timer.restart());
    check(result, request, checkerOn(checkedOn, checksOf(request), job.step(chosen, 1)));
    result.secondsToCheck = 1e-3 * static_cast<double>(timer.elapsed());

    result.config = std::make_shared<const ConfigFile>(source.config());
    result.provenance = provenanceOf(model, source.identity(job), both.seed);
    result.provenance.input =
        formatted("{}, {} × {} tokens to choose and {} more to check: {}", nameOf(both.kind),
                  chosenOn.sequences, both.length, checkedOn.sequences, both.description);
    for (const std::vector<std::string>& notes : {run.inputNotes(), remarksOn(request, result, both)})
        std::ranges::copy(notes, std::back_inserter(result.provenance.notes));
    return result;
}

std::string exportPlan(const PlanRequest& request, const PlanResult& result)
{
    if (request.exportPath.empty())
        return {};
    return (result.verdict(result.planned) == Verdict::Harmful
                ? "The plan is harmful, so use its export only to study it. "
                : "") +
           planFormat(result.format).write(result.plan, *result.config, request.exportPath);
}

} // namespace ga
