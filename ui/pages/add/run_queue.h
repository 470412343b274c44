#pragma once

#include "core/profile/analysis.h"
#include "core/profile/pipeline.h"
#include "ui/pages/model/model_summary.h"
#include "ui/work/task.h"

#include <deque>

namespace ga::ui {

class Workspace;

struct QueuedRun {
    enum class State { Waiting, Running, Done, Cancelled, Failed };

    ProfileRequest request;
    ProfilePlan plan;
    State state = State::Waiting;
    QString failure;
    std::filesystem::path file; ///< once a round is kept, or if it is to be extended
    /// The layers measured so far. Only the outline is kept, unless the library could not take the profile.
    std::shared_ptr<const Profile> profile;
    std::shared_ptr<const Analysis> analysis;
    bool unsaved = false;
    ModelSummary summary = {}; ///< once it is done
    bool control = false;      ///< on random tokens, beside the run on text just before it
    int keptSequences = 0;     ///< by this run, in `file`
    QString soFar = {};        ///< γ after the last round
};

/// Profiles models one after another, and adds each to the library. A failure does not stop the rest.
class RunQueue : public QObject {
    Q_OBJECT

public:
    RunQueue(Workspace& workspace, QObject* parent);

    const std::deque<QueuedRun>& runs() const { return m_runs; }
    Task& task() { return m_task; }
    const Task& task() const { return m_task; }

    void add(const ProfileRequest& request, const ProfilePlan& plan, bool control = false,
             const std::filesystem::path& extended = {});
    /// Stops the run, or takes it out of the line.
    void cancel(int index);

signals:
    /// The run's state changed, or it has another layer or round.
    void changed(int index);
    /// The workspace now has its profile.
    void added(int index);

private:
    void cancelControlOf(int index);
    void startNext();
    void addLayer(const std::shared_ptr<const Profile>& outline,
                  const std::shared_ptr<const LayerCurves>& curves);
    void refitLayers();
    void takeRound(int index, const QueuedRun& round);
    void finish(int index, const QueuedRun& result);

    Workspace& m_workspace;
    std::deque<QueuedRun> m_runs;
    int m_current = -1;
    /// Of the first round. They are fitted apart from the engine, and as often as that keeps up.
    std::vector<std::shared_ptr<const LayerCurves>> m_layers;
    std::shared_ptr<const Profile> m_outline;
    Task m_refitting;
    Task m_task;
};

} // namespace ga::ui
