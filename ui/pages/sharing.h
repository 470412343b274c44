#pragma once

#include "core/experiments/common/experiment.h"
#include "core/io/printed_table.h"

class QWidget;

/// The ways of handing a result to someone else. Each asks where to write, and tells the user what came of
/// it.
namespace ga::ui {

class Workspace;

/// Of the result, if there is one, and then of the files.
void askToReport(QWidget* parent, Workspace& workspace, const std::vector<std::filesystem::path>& files,
                 const std::optional<ExperimentResult>& result = {});
void askToSaveCopy(QWidget* parent, Workspace& workspace, const ExperimentResult& result);
/// `textOf` is called on another thread.
void askToSaveTable(QWidget* parent, Workspace& workspace, const QString& name,
                    const std::function<std::string(TableFormat)>& textOf);

} // namespace ga::ui
