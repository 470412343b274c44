#pragma once

#include "core/base/error.h"
#include "core/base/job.h"
#include "ui/work/job_queue.h"

#include <QObject>

#include <functional>
#include <memory>
#include <mutex>

namespace ga::ui {

/// Runs work on another thread, so that the window never waits. Only the newest work reaches the
/// screen: starting again, or cancelling, silences whatever was under way.
class Task : public QObject {
    Q_OBJECT

public:
    /// For light work, which has a thread to itself.
    Task();
    /// For work that takes its turn in `queue`, which must outlive the task.
    explicit Task(JobQueue& queue);
    /// Asks the work to stop, and waits until it has.
    ~Task() override;

    /// Calls `work(job)` on the worker, then `done(result)` on this thread. `work` must own what it reads.
    template <typename Work, typename Done>
    void start(Work work, Done done)
    {
        launch([work = std::move(work), done = std::move(done)](const Job& job) -> Delivery {
            auto result = std::make_shared<decltype(work(job))>(work(job));
            return [done, result] { done(std::move(*result)); };
        });
    }

    /// For work with partial results: has `action` called on this object's thread, unless `job` is over.
    void post(const Job& job, std::function<void()> action);
    /// Takes effect on screen at once. It is not a failure.
    void cancel();
    bool isRunning() const { return m_running; }

signals:
    void started();
    void progressed(const QString& stage, double fraction);
    void found(const QString& finding);
    void failed(const QString& message, const std::optional<ga::Remedy>& remedy);
    /// Follows the result, the failure or the cancel, unless one of their handlers has started new work.
    void ended();

private:
    using Delivery = std::function<void()>;

    void launch(std::function<Delivery(const Job&)> work);
    void finish(const Delivery& delivery);

    std::unique_ptr<JobQueue> m_ownQueue;
    JobQueue& m_queue;
    /// Held while work of this task runs. A job that is still in line may outlive the task, and so shares it.
    std::shared_ptr<std::mutex> m_working = std::make_shared<std::mutex>();
    std::stop_source m_stop;
    bool m_running = false;
};

/// Calls `action`, and returns the sentence that tells the user why it failed, or nothing if it did not.
QString failureOf(const std::function<void()>& action);

} // namespace ga::ui
