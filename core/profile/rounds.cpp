#include "core/profile/rounds.h"

#include "core/base/format.h"
#include "core/profile/analysis.h"
#include "core/profile/curves.h"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

/// Two sequences may agree by chance, and a run that stops at the first narrow interval would seize on that.
constexpr int fewestToStop = 3;

Decay fitSoFar(const Profile& profile)
{
    return modelPairsFit(profile, fitRangeOf(profile), profile.input.sequences);
}

} // namespace

std::vector<int> watchedRoundEnds(int done, int total)
{
    std::vector<int> ends;
    while (done < total)
        ends.push_back(done = std::min(total, done + std::max(1, done / 3)));
    return ends;
}

std::vector<int> roundEnds(int done, int total, RoundCosts costs)
{
    constexpr double shortRun = 10;
    constexpr double longRound = 120;
    // Reading the weights again is about half as slow as it is estimated, so this costs a twentieth.
    constexpr double rereadShare = 0.1;
    const auto sequencesIn = [&](double seconds) {
        return static_cast<int>(std::clamp(std::ceil(seconds / costs.perSequence), 1.0, 1.0 * total));
    };
    if ((total - done) * costs.perSequence < shortRun)
        return {total};
    const int fewest = sequencesIn(costs.perRound / rereadShare);
    std::vector<int> ends;
    while (done < total) {
        const int growth = std::min(done, sequencesIn(longRound));
        done += done == 0 ? 1 : std::max(fewest, growth);
        if (total - done < (done == 1 ? 1 : fewest))
            done = total;
        ends.push_back(done);
    }
    return ends;
}

double halfWidthOf(const Profile& profile)
{
    if (profile.input.sequences < fewestToStop)
        return noValue;
    const Interval ci = fitSoFar(profile).ci;
    return (ci.high - ci.low) / 2;
}

std::string describeStop(const Profile& profile, double halfWidth, double until)
{
    const std::string sequences = counted(profile.input.sequences, "sequence");
    if (halfWidth <= until)
        return formatted("After {} γ's interval was ±{:.2g}, and so within the ±{:g} asked for.", sequences,
                         halfWidth, until);
    return formatted("The input ended after {}, before γ's interval was within ±{:g}.", sequences, until);
}

std::string describeRound(const Profile& profile, int total)
{
    const Decay decay = fitSoFar(profile);
    const std::string start = formatted("After {} of {} sequences", profile.input.sequences, total);
    if (!decay.fit.valid())
        return start + ", no γ can be fitted.";
    return formatted("{}, γ is {:.2f}{}.", start, decay.fit.gamma,
                     decay.ci.valid() ? formatted(" ({:.2f} to {:.2f})", decay.ci.low, decay.ci.high) : "");
}

} // namespace ga
