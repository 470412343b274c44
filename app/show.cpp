#include "app/command.h"
#include "app/report.h"
#include "core/outputs/guard.h"
#include "core/profile/profile_file.h"

namespace ga::app::show_command {
namespace {

struct Options {
    std::string profile;
    ReportOptions report;
};

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    command.add_option("PROFILE", options->profile, "A saved profile")->required();
    addReportOptions(command, options->report);
    command.callback([options] {
        checkOutputs({{options->report.curves, options->report.table}, {options->profile}});
        reportProfile(loadProfile(options->profile), options->report);
    });
}

const Command show("show", "Print a saved profile's results, on any fit range",
                   "show gpt2.safetensors --fit-range 16:256", define);

} // namespace
} // namespace ga::app::show_command
