#include "core/profile/pipeline.h"

#include "core/base/error.h"
#include "core/hub/settings.h"
#include "core/io/version.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"
#include "core/model/model.h"
#include "core/profile/collector.h"

#include <QDateTime>
#include <QElapsedTimer>

namespace ga {
namespace {

Workload workloadOf(const ModelFacts& model, const InputShape& shape)
{
    return {shape.length, shape.sequences, false, Collector::bytesFor(model, shape)};
}

/// A range that only ends too far is cut when it is fitted.
void checkFitRange(const std::optional<Range>& range, int length, bool encoder)
{
    const int farthest = pairDistances(length, encoder) - 1;
    if (range && (range->low < 1 || range->low >= std::min(range->high, farthest)))
        fail("the fit range {}:{} holds none of the distances 1 to {} that sequences of {} tokens have.",
             range->low, range->high, farthest, length);
}

/// Whatever can be refused from the config is, before any weights are fetched.
std::pair<ProfilePlan, Architecture> checkedPlan(const ProfileRequest& request, const Job& job)
{
    if (request.anchorWidth < 1 || request.anchorWidth > Anchors::maxWidth)
        fail("the anchor width must be from 1 to {}.", Anchors::maxWidth);
    const ModelLocation location = locateModel(request.model, Need::Config, job);
    Architecture architecture = describeModel(readConfig(location.folder));
    scaleTheta(architecture, request.thetaScale);
    const ProfilePlan plan{location.name, architecture.facts,
                           plannedShape(request.input, architecture.facts)};
    if (request.input.kind != InputKind::TokenIds) {
        checkFitRange(request.fitRange, plan.shape.length, plan.model.encoder);
        planMemory(architecture, workloadOf(plan.model, plan.shape), request.engine);
    }
    return {plan, std::move(architecture)};
}

double lap(QElapsedTimer& timer)
{
    const double seconds = static_cast<double>(timer.nsecsElapsed()) * 1e-9;
    timer.start();
    return seconds;
}

} // namespace

ProfilePlan planProfile(const ProfileRequest& request, const Job& job)
{
    auto [plan, architecture] = checkedPlan(request, job);
    if (request.input.kind == InputKind::TokenIds) {
        std::vector<std::string> notes;
        const Input input = makeInput(request.input, plan.model, {}, notes, job);
        plan.shape = {input.length, input.sequences};
    }
    plan.estimate = estimateRun(architecture, workloadOf(plan.model, plan.shape), request.engine);
    return plan;
}

Profile profileModel(const ProfileRequest& request, const Job& job, const LayerCallback& onLayer)
{
    return profileAndPredict(request, {}, job, onLayer).profile;
}

ProfileWithPredictions profileAndPredict(const ProfileRequest& request, const QuestionMaker& questionsFor,
                                         const Job& job, const LayerCallback& onLayer)
{
    checkedPlan(request, job);
    const ModelLocation location = locateModel(request.model, Need::Weights, job);
    QElapsedTimer timer;
    timer.start();
    Model model(location.folder, request.engine, request.thetaScale);

    Profile profile;
    profile.identity = identityOf(request.model, location);
    profile.identity.config = model.config();
    profile.model = model.facts();
    profile.notes = model.notes();
    profile.input = makeInput(request.input, profile.model, location.folder, profile.notes, job);
    checkFitRange(request.fitRange, profile.input.length, profile.model.encoder);
    profile.fitRange = request.fitRange;
    profile.run = {.anchorWidth = request.anchorWidth,
                   .thetaScale = request.thetaScale,
                   .device = model.device(),
                   .precision = model.precision(),
                   .programVersion = std::string(programVersion()),
                   .created = QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString(),
                   .loadSeconds = lap(timer)};

    Collector collector(profile);
    const Input& input = profile.input;
    Pass pass{.reservedBytes = Collector::bytesFor(profile.model, {input.length, input.sequences})};
    for (std::size_t first = 0; first < input.ids.size(); first += input.length) {
        const auto ids = std::span(input.ids).subspan(first, input.length);
        pass.sequences.push_back(
            {ids, collector.taps(), questionsFor ? questionsFor(ids) : std::vector<Question>()});
    }
    pass.onAttention = [&](int layer, int sequence, const AttentionSums& sums) {
        if (collector.add(layer, sequence, sums) && onLayer)
            onLayer(profile);
    };
    Predictions predictions = model.run(pass, job);
    collector.finish();
    profile.run.measureSeconds = lap(timer);
    return {std::move(profile), std::move(predictions)};
}

ModelIdentity identityOf(const ModelReference& reference, const ModelLocation& location)
{
    const std::filesystem::path path = expandHome(reference.model);
    std::error_code unreadable;
    const std::string source =
        exists(path, unreadable) ? absolute(path).lexically_normal().string() : reference.model;
    return {location.name, source, reference.revision, location.commit};
}

} // namespace ga
