#include "app/command.h"
#include "app/console.h"
#include "app/keeping.h"
#include "app/report.h"
#include "app/run_options.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/library/library.h"
#include "core/outputs/guard.h"
#include "core/outputs/room.h"
#include "core/profile/open_protocol.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"

namespace ga::app::profile_command {
namespace {

struct Options {
    ProfileRequest request;
    ReportOptions report;
    Keeping keeping;
    bool estimate = false;
};

std::string describe(const ProfilePlan& plan)
{
    const RunEstimate& estimate = plan.estimate;
    return formatted("{}: {} on {} × {} tokens will take about {} and {} of memory{}.", plan.name,
                     describeLayers(plan.model), plan.shape.sequences, plan.shape.length,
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
    ProfileRequest& request = options.request;
    const Keeping& keeping = options.keeping;
    request.fitRange = options.report.fitRange;
    checkUsage("--preset", [&] { checkOpenProtocol(request); });
    checkOutputs({{keeping.out, options.report.curves, options.report.table},
                  request.input.files,
                  modelsOf(request.model)});
    const Job job = consoleJob();
    ModelSource source(request.model, job, options.estimate ? Need::Config : Need::Weights);
    ProfileRun measurement(source, request, job);
    if (options.estimate) {
        printEstimate(measurement.plan(), options.report.json);
        return;
    }
    measurement.checkTokenizer(job);
    const std::uint64_t bytes = profileBytes(measurement.facts(), measurement.shape());
    if (!keeping.out.empty())
        checkRoom(std::filesystem::absolute(keeping.out).parent_path(), bytes);
    if (keeping.add)
        checkLibrary(bytes);
    printNotes({describe(measurement.plan())});

    const Profile profile = measurement.profile(job);
    const Keepable keepable{
        shortName(profile.identity.name), profileExtension,
        [&](const std::filesystem::path& path, Audience audience) { saveProfile(profile, path, audience); },
        [&] { return addToLibrary(profile); }};
    keepAndReport(keeping, keepable, [&] { reportProfile(profile, options.report); });
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    ProfileRequest& request = options->request;
    addModelOptions(command, request.model)->required();
    addSourceOptions(command, request.input);
    addShapeOptions(command, request.input);
    addMethodOptions(command, request);
    command.add_option("--theta-scale", request.thetaScale, "Multiplies the rotary base θ")
        ->check(positive());
    command.add_flag("--curves-only", request.curvesOnly, "Leave out the heads' examples and roles");
    addEngineOptions(command, request.engine);
    command.add_option("--out", options->keeping.out, "Save the profile to this file")->type_name("PROFILE");
    addAudienceOption(command, options->keeping.audience);
    command.add_flag("--add", options->keeping.add, "Add the profile to the library, and so to the atlas");
    command.add_flag("--estimate", options->estimate,
                     "Only print the time and memory that the run would take");
    addReportOptions(command, options->report);
    command.callback([options] { run(*options); });
}

const Command profile(Command::Group::Measure, "profile",
                      "Measure how every head's attention falls off with distance",
                      "profile openai-community/gpt2 --text book.txt --out gpt2.safetensors --add", define);

} // namespace
} // namespace ga::app::profile_command
