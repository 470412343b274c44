#pragma once

#include "core/experiments/result.h"

#include <functional>

namespace CLI {
class App;
}

/// What the experiments' commands share. Each target must outlive the parse.
namespace ga::app {

/// Adds --out, --add and --json, and the callback that runs the experiment and reports it.
void defineExperiment(CLI::App& command, std::function<ExperimentResult(const Job&)> run);

/// --keep-sink and --drop-sink.
void addSinkOptions(CLI::App& command, bool& keepSink);

/// An option that takes numbers from `low` to `high`, separated by commas. They replace the default.
template <typename Number>
void addListOption(CLI::App& command, const char* flag, const char* help, std::vector<Number>& values,
                   Number low, Number high);

} // namespace ga::app
