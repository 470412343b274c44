#pragma once

#include "core/experiments/common/provenance.h"
#include "core/profile/field.h"
#include "core/profile/pipeline.h"

#include <algorithm>
#include <array>

/// Head roles: where each head looks on random tokens that come twice, and how much it gives to the sink.
namespace ga {

struct HeadsRequest {
    ProfileRequest profile; ///< its input is what the sink is measured on
    double threshold = roleThreshold;
};

constexpr std::array allRoles{Role::Previous, Role::Duplicate, Role::Induction, Role::Sink};

struct ScoredHead {
    int layer = 0;
    int head = 0;
    std::array<double, allRoles.size()> scores{}; ///< in the order of allRoles

    /// For Role::None, the highest.
    double score(Role role) const
    {
        return role == Role::None ? std::ranges::max(scores) : scores[static_cast<int>(role) - 1];
    }
    Role role(double threshold) const
    {
        return roleOf(std::span(scores).first<3>(), score(Role::Sink), threshold);
    }
};

struct HeadsResult {
    Provenance provenance;
    int layers = 0;
    double threshold = 0;
    std::vector<ScoredHead> heads; ///< of the attention layers, in order

    /// The strongest first.
    std::vector<const ScoredHead*> headsWith(Role role) const;
};

double headsSeconds(const HeadsRequest& request, const Job& job);
HeadsResult runHeads(const HeadsRequest& request, const Job& job = {});
/// Every head's role, with its score for that role, or else its highest.
Field roleField(const HeadsResult& result);

} // namespace ga
