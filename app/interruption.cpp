#include "app/interruption.h"

#include <atomic>
#include <chrono>
#include <csignal>

namespace ga::app {
namespace {

std::atomic<int> caughtSignal = 0;

void catchSignal(int signal)
{
    caughtSignal = signal;
    std::signal(signal, SIG_DFL);
}

} // namespace

void Interruption::listen()
{
    if (m_watcher.joinable())
        return;
    for (const int signal : {SIGINT, SIGTERM}) {
        if (std::signal(signal, catchSignal) == SIG_IGN)
            std::signal(signal, SIG_IGN);
    }
    // A handler may not ask for the stop itself.
    m_watcher = std::jthread([this](const std::stop_token& over) {
        while (!over.stop_requested() && caughtSignal == 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        m_stop.request_stop();
    });
}

void Interruption::passOn()
{
    if (caughtSignal != 0)
        std::raise(caughtSignal);
}

} // namespace ga::app
