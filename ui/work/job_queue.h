#pragma once

#include <QThreadPool>

#include <atomic>
#include <functional>

namespace ga::ui {

/// Runs jobs one at a time, in order, on a thread of its own. The workspace has the one that all engine work
/// goes through: two forward passes at once would each take every core, and each plan on all the free memory.
class JobQueue {
public:
    JobQueue() { m_worker.setMaxThreadCount(1); }

    /// Whether a job added now would have to wait.
    bool isBusy() const { return m_unfinished > 0; }

    void add(std::function<void()> job)
    {
        ++m_unfinished;
        m_worker.start([this, job = std::move(job)] {
            job();
            --m_unfinished;
        });
    }

private:
    std::atomic<int> m_unfinished = 0;
    QThreadPool m_worker; ///< its destructor waits for the jobs
};

} // namespace ga::ui
