#include "core/profile/pipeline.h"

#include "core/profile/profile_run.h"

namespace ga {

ProfilePlan planProfile(const ProfileRequest& request, const Job& job)
{
    ModelSource source(request.model, job, Need::Config);
    return ProfileRun(source, request, job).plan();
}

Profile profileModel(const ProfileRequest& request, const Job& job, const LayerCallback& onLayer)
{
    return profileAndPredict(request, {}, job, onLayer).profile;
}

ProfileWithPredictions profileAndPredict(const ProfileRequest& request, const LogitChooser& logitsFor,
                                         const Job& job, const LayerCallback& onLayer)
{
    ModelSource source(request.model, job);
    return ProfileRun(source, request, job).measure(request.thetaScale, logitsFor, job, onLayer);
}

ModelIdentity identityOf(const ModelReference& reference, const ModelLocation& location)
{
    return {location.name, addressOf(reference), reference.revision, location.commit};
}

} // namespace ga
