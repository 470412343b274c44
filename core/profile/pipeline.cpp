#include "core/profile/pipeline.h"

#include "core/profile/profile_run.h"

namespace ga {

ProfilePlan planProfile(const ProfileRequest& request, const Job& job)
{
    ModelSource source(request.model, job, Need::Config);
    return ProfileRun(source, request, job).plan();
}

Profile profileModel(const ProfileRequest& request, const Job& job, const LayerCallback& onLayer,
                     const RoundCallback& onRound)
{
    ModelSource source(request.model, job);
    return ProfileRun(source, request, job).profile(job, onLayer, onRound);
}

} // namespace ga
