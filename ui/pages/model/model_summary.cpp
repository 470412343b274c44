#include "ui/pages/model/model_summary.h"

#include "core/profile/field.h"
#include "core/profile/wording.h"
#include "ui/figures/words.h"
#include "ui/format.h"

#include <algorithm>

namespace ga::ui {

bool isServable(const Profile& profile)
{
    return !profile.model.encoder && profile.run.thetaScale == 1 && profile.identity.source != liveSource;
}

ModelSummary summaryOf(const Profile& profile, const Analysis& analysis, const Standing& standing)
{
    ModelSummary summary{.identity = withoutConfig(profile.identity),
                         .answer = textOf(answerOf(profile, analysis)),
                         .servable = isServable(profile)};
    summary.gamma = {formatNumber(analysis.pairs.fit.gamma, 2),
                     "An untrained model, which spreads its attention evenly, has " +
                         formatNumber(analysis.pairs.uniformGamma, 2) + '.'};

    const auto farther = std::ranges::count_if(
        standing.others, [&](const Standing::Other& other) { return other.gamma < standing.gamma; });
    summary.rank = {standing.others.empty()
                        ? QString()
                        : QString("%1 of %2").arg(farther + 1).arg(standing.others.size() + 1),
                    textOf(standing.sentence)};
    summary.rankable = standing.others.empty() && profile.identity.source != liveSource &&
                       (analysis.pairs.graded || profile.firstSinkOnly());

    const double learned =
        applies(analysis, Measure::LearnedSinkMass) ? meanOf(analysis, Measure::LearnedSinkMass) : 0;
    summary.sinks = {formatNumber(100 * (meanOf(analysis, Measure::SinkMass) + learned), 0) + '%',
                     "Of all attention, " + textOf(describeSinks(profile, analysis)) + '.'};
    return summary;
}

} // namespace ga::ui
