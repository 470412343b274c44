#include "core/base/job.h"

#include "core/base/error.h"

namespace ga {

void Job::check() const
{
    if (stop.stop_requested())
        throw Cancelled();
}

void Job::report(std::string stage, double fraction) const
{
    check();
    if (onProgress)
        onProgress({std::move(stage), fraction});
}

void Job::tell(std::string finding) const
{
    if (onProgress)
        onProgress({std::move(finding), 0, true});
}

Job Job::step(double from, double to, const std::string& prefix) const
{
    if (!onProgress)
        return *this;
    return {stop, [outer = onProgress, from, to, prefix](const Progress& inner) {
                outer({prefix + inner.stage, from + (to - from) * inner.fraction, inner.finding});
            }};
}

} // namespace ga
