#pragma once

#include "core/decay/range.h"

#include <optional>
#include <string>

namespace CLI {
class App;
}

namespace ga {
struct Profile;
}

namespace ga::app {

/// The flags that `profile` and `show` share.
struct ReportOptions {
    std::optional<Range> fitRange;
    bool everyDistance = false;
    std::string curves;
    bool json = false;
};

/// Adds --fit-range, --every-distance, --curves and --json. `options` must outlive the parse.
void addReportOptions(CLI::App& command, ReportOptions& options);

/// Analyses the profile, writes --curves, and prints the result to stdout and its notes to stderr.
void reportProfile(const Profile& profile, const ReportOptions& options);

} // namespace ga::app
