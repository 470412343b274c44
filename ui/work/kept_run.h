#pragma once

#include "core/experiments/common/result_file.h"

#include <QString>

namespace ga::ui {

struct KeptRun {
    SavedExperiment saved; ///< it has no file if the library could not take it
    QString failure;       ///< of what came after the run, which must not cost its result
    QString delivered;     ///< what was written beside it
};

/// Runs an experiment, adds its result to the library, and writes what else its settings ask for.
KeptRun runAndKeep(const Setup& setup, const std::filesystem::path& library, const Job& job);

} // namespace ga::ui
