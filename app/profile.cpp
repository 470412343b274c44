#include "app/command.h"
#include "app/console.h"
#include "app/report.h"
#include "app/run_options.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"

namespace ga::app {
namespace {

struct Options {
    ProfileRequest request;
    ReportOptions report;
    std::string out;
    bool add = false;
    bool estimate = false;
};

std::string describe(const ProfilePlan& plan)
{
    const RunEstimate& estimate = plan.estimate;
    return formatted("{}: {} layers × {} heads on {} × {} tokens will take about {} and {} of memory{}.",
                     plan.name, plan.model.layers, plan.model.heads, plan.shape.sequences, plan.shape.length,
                     formatSeconds(estimate.seconds), formatBytes(estimate.bytes),
                     estimate.parts > 1 ? formatted(", in {} parts", estimate.parts) : "");
}

void printEstimate(const ProfilePlan& plan, bool asJson)
{
    const RunEstimate& estimate = plan.estimate;
    const json::object cost{
        {"bytes", estimate.bytes}, {"seconds", estimate.seconds}, {"parts", estimate.parts}};
    printLine(asJson ? toJsonText(json::object{{"estimate", cost}}) : describe(plan));
}

void run(Options options)
{
    options.request.fitRange = options.report.fitRange;
    checkWritable(options.out);
    checkWritable(options.report.curves);
    const Job job = consoleJob();
    const ProfilePlan plan = planProfile(options.request, job);
    if (options.estimate) {
        printEstimate(plan, options.report.json);
        return;
    }
    printNotes({describe(plan)});

    const Profile profile = profileModel(options.request, job);
    if (!options.out.empty())
        saveProfile(profile, options.out);
    if (options.add)
        printNotes({formatted("Added to the library as {}.", addToLibrary(profile).string())});
    reportProfile(profile, options.report);
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    ProfileRequest& request = options->request;
    addModelOptions(command, request.model)->required();
    addSourceOptions(command, request.input);
    addShapeOptions(command, request.input);
    addAnchorWidthOption(command, request.anchorWidth);
    command.add_option("--theta-scale", request.thetaScale, "Multiplies the rotary base θ")
        ->check(positive());
    addEngineOptions(command, request.engine);
    command.add_option("--out", options->out, "Save the profile to this file")->type_name("PROFILE");
    command.add_flag("--add", options->add, "Add the profile to the library, and so to the atlas");
    command.add_flag("--estimate", options->estimate,
                     "Only print the time and memory that the run would take");
    addReportOptions(command, options->report);
    command.callback([options] { run(*options); });
}

const Command profile("profile", "Measure how every head's attention falls off with distance",
                      "profile openai-community/gpt2 --text book.txt --out gpt2.safetensors --add", define);

} // namespace
} // namespace ga::app
