#include "app/console.h"
#include "app/drawing/window.h"
#include "app/drawing_plugin.h"
#include "app/run_options.h"
#include "core/outputs/guard.h"
#include "ui/report/report.h"

namespace ga::app {
namespace {

struct PageOptions {
    std::vector<std::filesystem::path> files;
    std::string out;
    std::string title;
    bool examples = false;
};

void writePage(const PageOptions& options)
{
    checkUsage("--out", [&] { ui::checkReportName(options.out); });
    checkOutputs({{options.out}, options.files});
    const std::vector<ui::Section> sections = ui::sectionsOf(options.files, consoleJob(), options.examples);
    withoutDisplay([&] { ui::writeReport(sections, QString::fromStdString(options.title), options.out); });
}

} // namespace

void gammaAtlasDefineReport(CLI::App& command)
{
    const auto options = std::make_shared<PageOptions>();
    command
        .add_option("FILE", options->files,
                    "Profiles, and saved results of diff, series, plan or any experiment")
        ->required();
    command.add_option("--out", options->out, "The page to write; it ends in .html")
        ->type_name("FILE")
        ->required();
    command.add_option("--title", options->title, "Of the page");
    command.add_flag("--examples", options->examples,
                     "Quote your own text in the heads' examples, if the files have it");
    command.callback([options] { writePage(*options); });
}

} // namespace ga::app
