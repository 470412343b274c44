#include "core/experiments/series/series.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/experiments/series/step.h"
#include "core/io/files.h"
#include "core/profile/profile_run.h"
#include "core/profile/role_scorer.h"

#include <QRegularExpression>

namespace ga {
namespace {

TrainingRun runOf(const SeriesRequest& request)
{
    return findTrainingRun(request.names,
                           request.revisions.empty() ? std::vector<std::string>()
                                                     : parseRevisions(request.revisions),
                           request.profile.model);
}

/// A base often has no chat template, and must read what its fine-tune does.
SeriesRequest withChatOf(const Snapshot& last, SeriesRequest request, const Job& job)
{
    try {
        if (last.profile.empty() && request.profile.input.kind == InputKind::Text &&
            !request.profile.input.files.empty())
            request.profile.input.chatLender =
                std::make_shared<const TextFormat>(textFormatOf(last.model, job));
    } catch (const Error&) {
        request.profile.input.chatLender.reset(); // that checkpoint says what is wrong when its turn comes
    }
    if (const auto& lender = request.profile.input.chatLender; lender && lender->chatTemplate.empty())
        request.profile.input.chatLender.reset();
    request.profile.roleSequences = mostRoleSequences;
    return request;
}

void addOnce(std::vector<std::string>& notes, const std::vector<std::string>& more)
{
    for (const std::string& note : more) {
        if (std::ranges::count(notes, note) == 0)
            notes.push_back(note);
    }
}

/// What can be refused once the first checkpoint has given the model's shape.
void takeShape(SeriesResult& result, const SeriesResult& first, std::size_t steps)
{
    result.layers = first.layers;
    result.heads = first.heads;
    for (const HeadId& head : result.picked) {
        if (!std::ranges::binary_search(result.heads, head))
            fail("the model has no head {}.{}. Its last is {}.{}.", head.layer, head.head,
                 result.heads.back().layer, result.heads.back().head);
    }
    if (steps * result.heads.size() > limits::seriesCells)
        fail("{} checkpoints of {} heads are past the limit of {} in all. Name fewer.", steps,
             result.heads.size(), limits::seriesCells);
}

/// A config may differ where the weights do not, so the results are asked as well as the fingerprints.
std::vector<std::string> twinNotes(const SeriesResult& result)
{
    const auto sameResults = [](const HeadAtStep& one, const HeadAtStep& other) {
        return std::isnan(one.gamma) ? std::isnan(other.gamma) : one.gamma == other.gamma;
    };
    std::vector<std::string> notes;
    const auto label = [&](const SeriesPoint& point) {
        return result.stepsKnown ? std::to_string(point.step) : point.name;
    };
    for (auto later = result.points.begin(); later != result.points.end(); ++later) {
        for (auto earlier = result.points.begin(); earlier != later; ++earlier) {
            const bool same = !later->fingerprint.empty() && later->fingerprint == earlier->fingerprint;
            if (!same &&
                !(later->pairs.fit.valid() && std::ranges::equal(later->heads, earlier->heads, sameResults)))
                continue;
            notes.push_back(formatted("{}{} and {} {}. Check that each holds what its name says.",
                                      result.stepsKnown ? "Steps " : "", label(*earlier), label(*later),
                                      same ? "have the same weights"
                                           : "give every head the same γ, and so may have the same weights"));
            break;
        }
    }
    return notes;
}

/// Means of neighbouring entries, where there are more than a plot can show.
std::vector<LoggedLoss> thinned(const std::vector<LoggedLoss>& losses)
{
    constexpr std::size_t most = 1000;
    const std::size_t stride = (losses.size() + most - 1) / most;
    std::vector<LoggedLoss> kept;
    for (std::size_t first = 0; first < losses.size(); first += stride) {
        const auto part = std::span(losses).subspan(first, std::min(stride, losses.size() - first));
        LoggedLoss& mean = kept.emplace_back(part[part.size() / 2].step);
        for (const LoggedLoss& entry : part)
            mean.loss += entry.loss / static_cast<double>(part.size());
    }
    return kept;
}

void addLosses(SeriesResult& result, const TrainerLog& log)
{
    for (SeriesPoint& point : result.points) {
        const auto after = std::ranges::upper_bound(log.training, point.step, {}, &LoggedLoss::step);
        if (after != log.training.begin() && point.step <= log.step)
            point.loss = after[-1].loss;
    }
    result.log = {{}, thinned(log.training), thinned(log.evaluation)};
}

} // namespace

Shift SeriesResult::changeAt(const SeriesPoint& point, CurveKind kind) const
{
    const auto estimateOf = [&](const SeriesPoint& one) {
        const Estimate estimate =
            kind == CurveKind::Pairs ? Estimate{one.pairs.fit.gamma, one.refits}
                                     : Estimate{one.anchored.value_or(Decay()).fit.gamma, one.anchoredRefits};
        return paired && one.refits.size() == points[0].refits.size() ? estimate : Estimate{estimate.value};
    };
    return shiftOf(estimateOf(points[0]), estimateOf(point), true, 0);
}

bool SeriesResult::hasInduction() const
{
    return std::ranges::any_of(
        points, [](const SeriesPoint& point) { return !std::isnan(point.heads[0].induction); });
}

std::vector<Onset> SeriesResult::onsets() const
{
    std::vector<Onset> found;
    for (std::size_t head = 0; head < heads.size(); ++head) {
        Onset onset{head, points.size()};
        for (std::size_t point = 0; point < points.size(); ++point) {
            const double score = points[point].heads[head].induction;
            onset.peak = std::fmax(onset.peak, score);
            if (score >= roleThreshold)
                onset.point = std::min(onset.point, point);
        }
        if (onset.point < points.size())
            found.push_back(onset);
    }
    std::ranges::stable_sort(found, {},
                             [](const Onset& onset) { return std::pair(onset.point, -onset.peak); });
    return found;
}

std::vector<std::size_t> SeriesResult::headsToFollow() const
{
    constexpr std::size_t few = 4;
    std::vector<std::size_t> places;
    places.reserve(heads.size());
    for (const HeadId& head : picked)
        places.push_back(std::ranges::lower_bound(heads, head) - heads.begin());
    if (!places.empty())
        return places;
    for (std::size_t head = 0; head < heads.size(); ++head)
        places.push_back(head);
    // A γ that describes its head comes before one that does not.
    std::ranges::stable_sort(places, std::greater(), [this](std::size_t head) {
        const HeadAtStep& last = points.back().heads[head];
        return std::pair(gradeOf(last.r2) >= Grade::Coarse && !last.thinTail,
                         std::fmax(0.0, std::abs(last.gamma - points.front().heads[head].gamma)));
    });
    places.resize(std::min(few, places.size()));
    return places;
}

std::vector<std::string> parseRevisions(const std::string& text)
{
    static const QRegularExpression separator("[,;\\s]+");
    std::vector<std::string> revisions;
    for (const QString& word : QString::fromStdString(text).split(separator, Qt::SkipEmptyParts))
        revisions.push_back(word.toStdString());
    if (revisions.empty())
        fail("no revision is named. Separate them with commas, as in step1000,step2000.");
    return revisions;
}

double seriesSeconds(const SeriesRequest& request, const Job& job)
{
    std::vector<Snapshot> models = runOf(request).snapshots;
    std::erase_if(models, [](const Snapshot& one) { return !one.profile.empty(); });
    for (const Snapshot& snapshot : models) {
        try {
            ModelSource source(snapshot.model, job, Need::Config);
            const ProfilePlan plan = ProfileRun(source, request.profile, job).plan();
            const InputShape repeats = repeatsFor(plan.model, mostRoleSequences);
            const double more =
                1.0 * repeats.length * repeats.sequences / plan.shape.length / plan.shape.sequences;
            return static_cast<double>(models.size()) * plan.estimate.seconds * (1 + more);
        } catch (const Error&) {
            if (&snapshot == &models.back())
                throw;
        }
    }
    return 0;
}

SeriesResult runSeries(const SeriesRequest& request, const Job& job)
{
    TrainingRun run = runOf(request);
    SeriesResult result{.name = run.name, .stepsKnown = run.stepsKnown};
    if (!request.heads.empty())
        result.picked = parseHeads(request.heads);
    if (!request.profiles.empty())
        makeFolder(request.profiles);

    StepMeasurer measurer(withChatOf(run.snapshots.back(), request, job), run.name);
    std::vector<std::string> notes;
    std::optional<Error> firstFailure;
    const auto total = static_cast<double>(run.snapshots.size());
    for (double done = 0; const Snapshot& snapshot : run.snapshots) {
        const Job progress = job.step(done / total, (done + 1) / total, snapshot.name + ": ");
        ++done;
        progress.report("Reading", 0);
        SeriesResult step;
        try {
            step = measurer.measure(snapshot, progress);
        } catch (const Error& failure) {
            firstFailure = firstFailure.value_or(failure);
            run.notes.push_back(
                formatted("The checkpoint {} was left out. {}", snapshot.name, failure.cause()));
            continue;
        }
        if (!measurer.clash().empty())
            fail("{} and {} cannot be joined in one series, as {}. Measure them alike.",
                 result.points[0].name, snapshot.name, measurer.clash());
        if (result.points.empty())
            takeShape(result, step, run.snapshots.size());
        else if (step.heads != result.heads || step.layers != result.layers)
            fail("{} and {} differ in their layers or heads, so they are not of one training run.",
                 result.points[0].name, snapshot.name);
        addOnce(notes, step.provenance.notes);
        result.provenance = step.provenance;
        result.points.push_back(std::move(step.points[0]));
    }
    if (result.points.empty())
        throw Error(firstFailure->cause(), firstFailure->remedy());

    result.paired = !measurer.tokensDiffer();
    addLosses(result, run.log);
    result.provenance.created = timestamp();
    result.provenance.notes = twinNotes(result);
    for (const std::vector<std::string>& more : {run.notes, measurer.notes(), notes})
        addOnce(result.provenance.notes, more);
    return result;
}

} // namespace ga
