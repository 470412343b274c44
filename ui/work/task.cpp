#include "ui/work/task.h"

namespace ga::ui {
namespace {

std::optional<Error> errorOf(const std::function<void()>& action)
{
    try {
        action();
    } catch (const std::exception& failure) {
        return asError(failure);
    }
    return {};
}

/// The cause, and what to do about it in terms of the window's controls.
QString messageOf(const Error& error)
{
    const std::optional<Remedy> remedy = error.remedy();
    if (!remedy)
        return QString::fromUtf8(error.what());
    if (remedy->setting == Remedy::Setting::PlainChat)
        return QString::fromStdString(error.cause() + " To do without it, tick “As plain lines”.");
    if (remedy->setting == Remedy::Setting::Template)
        return QString::fromStdString(error.cause() + " To do without it, set “Template” to None.");
    constexpr std::string_view controls[] = {"Base", "Tokenizer", "Text field", "Documents",
                                             "BOS",  "Revisions", "Input",      "Input"};
    const std::string_view control = controls[static_cast<int>(remedy->setting)];
    return QString::fromStdString(
        remedy->wanted.empty()
            ? formatted("{} Set “{}” back to its default.", error.cause(), control)
            : formatted("{} Enter {} under “{}”.", error.cause(), remedy->wanted, control));
}

} // namespace

Task::Task() : m_ownQueue(std::make_unique<JobQueue>()), m_queue(*m_ownQueue) {}

Task::Task(JobQueue& queue) : m_queue(queue) {}

Task::~Task()
{
    m_stop.request_stop();
    const std::scoped_lock ended(*m_working);
}

void Task::post(const Job& job, std::function<void()> action)
{
    auto unlessStale = [stop = job.stop, action = std::move(action)] {
        if (!stop.stop_requested())
            action();
    };
    QMetaObject::invokeMethod(this, std::move(unlessStale), Qt::QueuedConnection);
}

void Task::cancel()
{
    m_stop.request_stop();
    if (std::exchange(m_running, false))
        emit ended();
}

void Task::launch(std::function<Delivery(const Job&)> work)
{
    m_stop.request_stop();
    m_stop = {};

    const Job silent{m_stop.get_token()};
    const Job job{silent.stop, [this, silent](const Progress& progress) {
                      post(silent, [this, progress] {
                          if (progress.finding)
                              emit found(QString::fromStdString(progress.stage));
                          else
                              emit progressed(QString::fromStdString(progress.stage), progress.fraction);
                      });
                  }};
    const bool waits = !m_ownQueue && m_queue.isBusy();
    m_queue.add([this, job, waits, working = m_working, work = std::move(work)] {
        const std::scoped_lock lock(*working);
        if (job.stop.stop_requested())
            return;
        if (waits)
            job.onProgress({"Starting"});
        Delivery delivery;
        // Cancelled lands here too, but only after a stop, and then nothing is posted.
        if (const std::optional<Error> error = errorOf([&] { delivery = work(job); }))
            delivery = [this, error] { emit failed(messageOf(*error), error->remedy()); };
        post(job, [this, delivery] { finish(delivery); });
    });
    m_running = true;
    emit started();
    if (waits)
        emit progressed("Waiting for the run before it", 0);
}

void Task::finish(const Delivery& delivery)
{
    m_running = false;
    delivery();
    if (!m_running)
        emit ended();
}

QString failureOf(const std::function<void()>& action)
{
    const std::optional<Error> error = errorOf(action);
    return error ? messageOf(*error) : QString();
}

} // namespace ga::ui
