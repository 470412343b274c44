#pragma once

#include "core/experiments/common/head_list.h"
#include "core/experiments/common/provenance.h"
#include "core/experiments/common/statistics.h"
#include "core/profile/pipeline.h"

/// Ablation: what loss and recall do without some heads, and without as many others.
namespace ga {

struct AblationRequest {
    ProfileRequest profile;
    std::string heads;           ///< as parseHeads() reads them
    std::string method = "mean"; ///< what replaces a head's output: its "mean" on the input, or "zero"
};

struct AblationResult {
    Provenance provenance;
    std::vector<HeadId> heads;
    std::string method;
    /// For each sequence, the heads that were drawn in their place. So the control's interval covers the
    /// draw as well as the text.
    std::vector<std::vector<HeadId>> drawn;
    Scores whole, ablated, control; ///< a saved result has no recall by depth

    Effect loss(const Scores& scores) const { return effectOf(whole.losses, scores.losses); }
    Effect recall(const Scores& scores) const { return effectOf(whole.recalls, scores.recalls); }
};

double ablationSeconds(const AblationRequest& request, const Job& job);
AblationResult runAblation(const AblationRequest& request, const Job& job = {});

} // namespace ga
