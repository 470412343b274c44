#include "core/experiments/heads/heads.h"

#include "core/base/error.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/common/timing.h"
#include "core/profile/curves.h"
#include "core/profile/profile_run.h"
#include "core/profile/role_scorer.h"

#include <algorithm>

namespace ga {

std::vector<const ScoredHead*> HeadsResult::headsWith(Role role) const
{
    std::vector<const ScoredHead*> found;
    for (const ScoredHead& head : heads) {
        if (head.role(threshold) == role)
            found.push_back(&head);
    }
    std::ranges::stable_sort(found, std::greater(),
                             [&](const ScoredHead* head) { return head->score(role); });
    return found;
}

double headsSeconds(const HeadsRequest& request, const Job& job)
{
    const Timing timing(request.profile.model, request.profile.engine, job);
    return timing.pass(plannedShape(request.profile.input, timing.facts())) +
           timing.pass(repeatsFor(timing.facts(), mostRoleSequences));
}

HeadsResult runHeads(const HeadsRequest& request, const Job& job)
{
    if (!(request.threshold > 0 && request.threshold <= 1))
        fail("the threshold of a role must be above 0 and at most 1.");
    ModelSource source(request.profile.model, job);
    causalModelFacts(source);
    ProfileRequest thorough = request.profile;
    thorough.curvesOnly = false;
    thorough.roleSequences = mostRoleSequences;
    const Profile profile = ProfileRun(source, thorough, job).profile(job);
    const ModelFacts& facts = profile.model;
    HeadsResult result{provenanceOf(profile), facts.layers, request.threshold};
    for (auto curves = profile.layers.begin(); const AttentionLayer& layer : measuredLayers(profile)) {
        for (int head = 0; head < layer.heads; ++head) {
            const float learned = curves->learnedSinkMass.empty() ? 0 : curves->learnedSinkMass[head];
            result.heads.push_back(
                {layer.number, head, {0, 0, 0, std::min(1.0F, curves->sinkMass[head] + learned)}});
            std::ranges::copy(headSlice(layer, curves->roleScores, head), result.heads.back().scores.begin());
        }
        ++curves;
    }

    const InputShape repeats = repeatsFor(facts, mostRoleSequences);
    result.provenance.input = formatted("{} × {} random tokens twice, and {}", repeats.sequences,
                                        repeats.length / 2, result.provenance.input);
    return result;
}

Field roleField(const HeadsResult& result)
{
    const Quantity quantity{
        .key = "role_score",
        .name = "Role score",
        .meaning =
            formatted("The share of a head's attention that goes where its role says; a role takes {:g}. "
                      "A head with none shows its highest score.",
                      result.threshold)};
    return fieldOfHeads(quantity, result.layers, result.heads, [&](const ScoredHead& head) {
        const Role role = head.role(result.threshold);
        return FieldCell{.value = head.score(role), .role = role};
    });
}

} // namespace ga
