#pragma once

#include "core/decay/range.h"

#include <optional>
#include <string>

namespace CLI {
class App;
}

namespace ga {
struct Prediction;
struct Profile;
} // namespace ga

namespace ga::app {

/// The flags that `profile` and `show` share.
struct ReportOptions {
    std::optional<Range> fitRange;
    bool everyDistance = false;
    std::string curves;
    std::string table;
    int top = 0;
    std::optional<std::pair<int, int>> head; ///< to print in place of the model
    bool details = false;
    bool allIntervals = false;
    bool json = false;
};

/// Adds --fit-range and --every-distance alone.
void addFitOptions(CLI::App& command, ReportOptions& options);
/// Adds --fit-range, --every-distance, --curves, --table, --details, --all-intervals and --json. `options`
/// must outlive the parse.
void addReportOptions(CLI::App& command, ReportOptions& options);

/// Analyses the profile, writes --curves and --table, and prints the result to stdout and its notes to
/// stderr.
void reportProfile(const Profile& profile, const ReportOptions& options);

/// One line of a report: a label, and text in a column beside it.
void printRow(std::string_view label, std::string_view text);
/// The rows for γ_Padé, the horizon and D_f, each with its standing.
void printPrediction(const Prediction& prediction);
/// A paragraph, broken into lines.
std::string wrapped(std::string text);
/// The LO:HI of --fit-range. Anything else is wrong usage.
Range parseRange(std::string_view text);
/// Three decimals, or a dash.
std::string number(double value);

} // namespace ga::app
