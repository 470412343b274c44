#pragma once

#include <stop_token>
#include <thread>

namespace ga::app {

/// Turns Ctrl+C, or a request to end, into a stop. A second one ends the program at once.
class Interruption {
public:
    std::stop_token token() const { return m_stop.get_token(); }
    /// Until this is called, the first one does too.
    void listen();
    /// Ends the program as the signal would have, if there was one, so that a script does not go on.
    static void passOn();

private:
    std::stop_source m_stop;
    std::jthread m_watcher;
};

} // namespace ga::app
