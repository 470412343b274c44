#include "ui/pages/sharing.h"

#include "core/experiments/common/result_file.h"
#include "core/io/files.h"
#include "ui/figures/words.h"
#include "ui/report/report.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/work/task.h"
#include "ui/work/workspace.h"

#include <QDesktopServices>

namespace ga::ui {
namespace {

namespace fs = std::filesystem;

void askToWrite(QWidget* parent, Workspace& workspace, const FileQuestion& question,
                const std::function<void(const fs::path&)>& write)
{
    askForFiles(parent, question, [&workspace, write](const QStringList& paths) {
        const fs::path file = paths[0].toStdString();
        workspace.change(
            [write, file] {
                checkOutputs({{file}});
                write(file);
            },
            [&workspace, file] { emit workspace.message({"Saved " + pathText(file) + '.'}); });
    });
}

void report(Workspace& workspace, const std::vector<fs::path>& files,
            const std::optional<ExperimentResult>& result, const QString& path)
{
    const fs::path file = path.toStdString();
    const auto sections = std::make_shared<std::vector<Section>>();
    const auto gather = [=] {
        checkReportName(file);
        checkOutputs({{file}, files});
        *sections = sectionsOf(files, {});
        if (result)
            sections->insert(sections->begin(), shareableSection(*result));
    };
    workspace.change(gather, [&workspace, sections, file, path] {
        if (const QString failure = failureOf([&] { writeReport(*sections, {}, file); }); !failure.isEmpty())
            emit workspace.message({failure, true});
        else
            emit workspace.message({"Saved " + pathText(file) + '.', false, "Open it",
                                    [path] { QDesktopServices::openUrl(QUrl::fromLocalFile(path)); }});
    });
}

} // namespace

void askToReport(QWidget* parent, Workspace& workspace, const std::vector<fs::path>& files,
                 const std::optional<ExperimentResult>& result)
{
    askForFiles(parent, {"Save a report", QFileDialog::AnyFile, "Web pages (*.html)", "report.html"},
                [&workspace, files, result](const QStringList& paths) {
                    report(workspace, files, result, paths[0]);
                });
}

void askToSaveCopy(QWidget* parent, Workspace& workspace, const ExperimentResult& result)
{
    const QString name = textOf(result.experiment().words().name) + ".json";
    askToWrite(parent, workspace, {"Save the result", QFileDialog::AnyFile, "Saved results (*.json)", name},
               [result](const fs::path& file) { saveExperiment(result, file); });
}

void askToSaveTable(QWidget* parent, Workspace& workspace, const QString& name,
                    const std::function<std::string(TableFormat)>& textOf)
{
    askToWrite(parent, workspace,
               {"Save the table as CSV, LaTeX or Markdown", QFileDialog::AnyFile, "Tables (*.csv *.tex *.md)",
                name + ".csv"},
               [textOf](const fs::path& file) { writeAtomically(file, textOf(tableFormatOf(file))); });
}

} // namespace ga::ui
