#include "ui/pages/add/run_queue.h"

#include "core/library/standing.h"
#include "core/profile/profile_file.h"
#include "ui/work/workspace.h"

#include <algorithm>

namespace ga::ui {

namespace {

using State = QueuedRun::State;

QueuedRun analysed(Profile profile)
{
    QueuedRun run{.profile = std::make_shared<const Profile>(std::move(profile))};
    run.analysis = std::make_shared<const Analysis>(Analyzer(run.profile).fit());
    return run;
}

/// A night's queue must not keep every model's curves in memory.
std::shared_ptr<const Profile> outlineOf(const Profile& profile)
{
    Profile outline{profile.identity, profile.model, profile.input, profile.run, profile.notes};
    outline.loss = profile.loss;
    return std::make_shared<const Profile>(std::move(outline));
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
        if (m_runs[m_current].state <= State::Running)
            m_runs[m_current].state = State::Cancelled;
        if (m_runs[m_current].state != State::Done)
            cancelControlOf(m_current);
        emit changed(m_current);
        // Later, so that everyone hears of this run's end before the next one's start.
        QMetaObject::invokeMethod(this, &RunQueue::startNext, Qt::QueuedConnection);
    });
}

void RunQueue::add(const ProfileRequest& request, const ProfilePlan& plan, bool control)
{
    m_runs.push_back({.request = request, .plan = plan, .control = control});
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

    const auto work = [this, index, request = next->request, folder = m_workspace.folder(),
                       bytes = profileBytes(next->plan.model, next->plan.shape)](const Job& job) {
        const auto onLayer = [&](const Profile& partial) {
            m_task.post(job,
                        [this, index, outline = outlineOf(partial), analysis = analysed(partial).analysis] {
                            m_runs[index].profile = outline;
                            m_runs[index].analysis = analysis;
                            emit changed(index);
                        });
        };
        // Until now it may have waited for other work.
        m_task.post(job, [this, index] {
            m_runs[index].state = State::Running;
            emit changed(index);
        });
        checkLibrary(bytes, folder);
        QueuedRun result{.profile = std::make_shared<const Profile>(profileModel(request, job, onLayer))};
        result.analysis = std::make_shared<const Analysis>(analyseBriefly(*result.profile));
        result.summary = summaryOf(*result.profile, *result.analysis, standingOf(*result.profile));
        job.report("Saving", 1);
        result.failure = failureOf([&] { result.file = addToLibrary(*result.profile, folder); });
        return result;
    };
    m_task.start(work, [this, index](const QueuedRun& result) { finish(index, result); });
    emit changed(index);
}

void RunQueue::finish(int index, const QueuedRun& result)
{
    QueuedRun& run = m_runs[index];
    run.unsaved = !result.failure.isEmpty();
    run.state = run.unsaved ? State::Failed : State::Done;
    run.failure = result.failure;
    run.file = result.file;
    run.profile = run.unsaved ? result.profile : outlineOf(*result.profile);
    run.analysis = result.analysis;
    run.summary = result.summary;
    if (!run.unsaved)
        m_workspace.reload([this, index] { emit added(index); });
}

} // namespace ga::ui
