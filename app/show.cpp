#include "app/command.h"
#include "app/report.h"
#include "core/outputs/guard.h"
#include "core/profile/head_words.h"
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
    const auto takeHead = [options](const std::string& word) {
        if (options->report.head = headNamed(word); !options->report.head)
            throw CLI::ValidationError("--head", "give a layer and a head, both counted from 0, such as 5.1");
    };
    command
        .add_option_function<std::string>("--head", takeHead, "Say what this head does, with its examples")
        ->type_name("L.H");
    addReportOptions(command, options->report);
    command.callback([options] {
        checkOutputs({{options->report.curves, options->report.table}, {options->profile}});
        reportProfile(loadProfile(options->profile), options->report);
    });
}

const Command show(Command::Group::Measure, "show", "Print a saved profile's results, on any fit range",
                   "show gpt2.safetensors --fit-range 16:256", define);

} // namespace
} // namespace ga::app::show_command
