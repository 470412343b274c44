#pragma once

#include <functional>
#include <stop_token>
#include <string>

namespace ga {

struct Progress {
    std::string stage;    ///< such as "Layer 3 of 12"
    double fraction = 0;  ///< of the task that the stage belongs to, 0 … 1
    bool finding = false; ///< `stage` is a result so far, and should stay in sight
};

/// How long work reports to its caller and learns that it should stop. `{}` does neither.
struct Job {
    std::stop_token stop;
    std::function<void(const Progress&)> onProgress; ///< called on the working thread

    /// Throws Cancelled if a stop was asked for.
    void check() const;
    /// Checks, then reports.
    void report(std::string stage, double fraction) const;
    void tell(std::string finding) const;
    /// A job for one step of this one: its progress fills `from` … `to`, and `prefix` starts its stages.
    Job step(double from, double to, const std::string& prefix = {}) const;
};

} // namespace ga
