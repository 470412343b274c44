#include "ui/pages/add/run_queue.h"

#include "core/library/standing.h"
#include "core/profile/extension.h"
#include "core/profile/profile_file.h"
#include "core/profile/rounds.h"
#include "ui/work/workspace.h"

#include <algorithm>

namespace ga::ui {

namespace {

using State = QueuedRun::State;

/// A night's queue must not keep every model's curves in memory.
std::shared_ptr<const Profile> outlineOf(const Profile& profile)
{
    Profile outline{profile.identity, profile.model, profile.input, profile.run, profile.notes};
    outline.loss = profile.loss;
    return std::make_shared<const Profile>(std::move(outline));
}

/// Analyses a profile, and saves it as `file`, or else as a new one in the library.
QueuedRun kept(const Profile& profile, const std::filesystem::path& file,
               const std::filesystem::path& library)
{
    QueuedRun run{.file = file,
                  .profile = outlineOf(profile),
                  .analysis = std::make_shared<const Analysis>(analyseBriefly(profile))};
    run.failure = failureOf([&] {
        if (file.empty())
            run.file = addToLibrary(profile, library);
        else
            replaceResults(file, profile);
    });
    return run;
}

} // namespace

RunQueue::RunQueue(Workspace& workspace, QObject* parent)
    : QObject(parent), m_workspace(workspace), m_task(workspace.engine())
{
    connect(&m_task, &Task::failed, this, [this](const QString& failure) {
        m_runs[m_current].state = State::Failed;
        m_runs[m_current].failure = failure;
    });
    connect(&m_task, &Task::ended, this, [this] {
        m_refitting.cancel();
        m_layers.clear();
        if (m_runs[m_current].state <= State::Running)
            m_runs[m_current].state = State::Cancelled;
        if (m_runs[m_current].state != State::Done)
            cancelControlOf(m_current);
        emit changed(m_current);
        // Later, so that everyone hears of this run's end before the next one's start.
        QMetaObject::invokeMethod(this, &RunQueue::startNext, Qt::QueuedConnection);
    });
}

void RunQueue::add(const ProfileRequest& request, const ProfilePlan& plan, bool control,
                   const std::filesystem::path& extended)
{
    m_runs.push_back({.request = request, .plan = plan, .file = extended, .control = control});
    emit changed(static_cast<int>(m_runs.size()) - 1);
    startNext();
}

void RunQueue::cancel(int index)
{
    if (index == m_current && m_task.isRunning()) {
        m_task.cancel();
    } else if (m_runs[index].state == State::Waiting) {
        m_runs[index].state = State::Cancelled;
        emit changed(index);
        cancelControlOf(index);
    }
}

void RunQueue::cancelControlOf(int index)
{
    if (index + 1 < std::ssize(m_runs) && m_runs[index + 1].control)
        cancel(index + 1);
}

void RunQueue::startNext()
{
    const auto next = std::ranges::find(m_runs, State::Waiting, &QueuedRun::state);
    if (m_task.isRunning() || next == m_runs.end())
        return;
    const int index = m_current = static_cast<int>(next - m_runs.begin());

    const auto work = [this, index, asked = next->request, extended = next->file,
                       folder = m_workspace.folder(), total = next->plan.shape.sequences,
                       bytes = profileBytes(next->plan.model, next->plan.shape)](const Job& job) {
        std::shared_ptr<const Profile> outline;
        const auto onLayer = [&](const Profile& partial) {
            if (!outline)
                outline = outlineOf(partial);
            m_task.post(job,
                        [this, outline, curves = std::make_shared<const LayerCurves>(partial.layers.back())] {
                            addLayer(outline, curves);
                        });
        };
        std::filesystem::path file = extended;
        const auto onRound = [&](const Profile& soFar) {
            job.check();
            QueuedRun round = kept(soFar, file, folder);
            round.soFar = QString::fromStdString(describeRound(soFar, total));
            file = round.file;
            // Also after a stop, as the file is there.
            m_task.post({}, [this, index, round] { takeRound(index, round); });
        };
        // Until now it may have waited for other work.
        m_task.post(job, [this, index] {
            m_runs[index].state = State::Running;
            emit changed(index);
        });
        checkLibrary(bytes, folder);
        const Profile profile =
            profileModel(extended.empty() ? asked : extensionOf(extended, asked), job, onLayer, onRound);
        job.report("Saving", 1);
        QueuedRun result = kept(profile, file, folder);
        result.summary = summaryOf(profile, *result.analysis, standingOf(profile));
        if (!result.failure.isEmpty())
            result.profile = std::make_shared<const Profile>(profile);
        return result;
    };
    m_task.start(work, [this, index](const QueuedRun& result) { finish(index, result); });
    emit changed(index);
}

void RunQueue::addLayer(const std::shared_ptr<const Profile>& outline,
                        const std::shared_ptr<const LayerCurves>& curves)
{
    m_outline = outline;
    m_layers.push_back(curves);
    if (!m_refitting.isRunning())
        refitLayers();
}

void RunQueue::refitLayers()
{
    const auto fit = [outline = m_outline, layers = m_layers](const Job& /*job*/) {
        Profile partial = *outline;
        for (const auto& curves : layers)
            partial.layers.push_back(*curves);
        return std::make_shared<const Analysis>(analyseBriefly(partial));
    };
    m_refitting.start(fit, [this, fitted = m_layers.size()](const std::shared_ptr<const Analysis>& analysis) {
        m_runs[m_current].profile = m_outline;
        m_runs[m_current].analysis = analysis;
        emit changed(m_current);
        if (m_layers.size() > fitted)
            refitLayers();
    });
}

void RunQueue::takeRound(int index, const QueuedRun& round)
{
    if (index == m_current)
        m_refitting.cancel();
    QueuedRun& run = m_runs[index];
    run.profile = round.profile;
    run.analysis = round.analysis;
    run.soFar = round.soFar;
    if (round.failure.isEmpty()) {
        run.file = round.file;
        run.keptSequences = round.profile->input.sequences;
        m_workspace.reload();
    }
    emit changed(index);
}

void RunQueue::finish(int index, const QueuedRun& result)
{
    QueuedRun& run = m_runs[index];
    run.unsaved = !result.failure.isEmpty();
    run.state = run.unsaved ? State::Failed : State::Done;
    run.failure = result.failure;
    run.file = result.file;
    run.profile = result.profile;
    run.analysis = result.analysis;
    run.summary = result.summary;
    if (!run.unsaved)
        m_workspace.reload([this, index] { emit added(index); });
}

} // namespace ga::ui
