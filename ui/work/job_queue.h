#pragma once

#include <QThreadPool>

#include <atomic>
#include <functional>

namespace ga::ui {

/// Runs jobs one at a time, in order, on a thread of its own. The workspace has the one that all engine work
/// goes through: two forward passes at once would each take every core, and each plan on all the free memory.
class JobQueue : public QObject {
    Q_OBJECT

public:
    JobQueue() { m_worker.setMaxThreadCount(1); }

    /// Whether a job added now would have to wait.
    bool isBusy() const { return m_unfinished > 0; }

    void add(std::function<void()> job)
    {
        ++m_unfinished;
        m_worker.start([this, job = std::move(job)] {
            job();
            if (--m_unfinished == 0)
                QMetaObject::invokeMethod(this, &JobQueue::drained, Qt::QueuedConnection);
        });
    }

    /// An estimate that is timed beside a job is too high. If one runs now, this has `estimate` called again
    /// once none does.
    template <typename Owner>
    void repeatWhenIdle(Owner* owner, void (Owner::*estimate)())
    {
        if (isBusy())
            connect(this, &JobQueue::drained, owner, estimate,
                    static_cast<Qt::ConnectionType>(Qt::UniqueConnection | Qt::SingleShotConnection));
    }

signals:
    void drained();

private:
    std::atomic<int> m_unfinished = 0;
    QThreadPool m_worker; ///< its destructor waits for the jobs
};

} // namespace ga::ui
