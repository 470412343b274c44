#include "app/command.h"
#include "app/console.h"
#include "app/interruption.h"
#include "app/keeping.h"
#include "app/report.h"
#include "app/run_options.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/library/library.h"
#include "core/outputs/guard.h"
#include "core/outputs/room.h"
#include "core/profile/extension.h"
#include "core/profile/open_protocol.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"
#include "core/profile/rounds.h"

namespace ga::app::profile_command {
namespace {

struct Options {
    ProfileRequest request;
    ReportOptions report;
    Keeping keeping;
    std::filesystem::path extended;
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

/// Each round is saved where the result will be, so that a kill loses only the one under way.
class RoundKeeper {
public:
    explicit RoundKeeper(const Options& options) : m_options(options) {}

    Keepable keepable(const Profile& profile)
    {
        const auto save = [this, &profile](const std::filesystem::path& path, Audience audience) {
            if (path == m_options.extended && audience == Audience::Anyone)
                replaceResults(path, profile);
            else
                saveProfile(profile, path, audience);
        };
        const auto add = [this, &profile] {
            if (m_inLibrary.empty())
                m_inLibrary = addToLibrary(profile);
            else
                replaceResults(m_inLibrary, profile);
            return m_inLibrary;
        };
        return {shortName(profile.identity.name), profileExtension, save, add};
    }

    void keepRound(const Profile& profile)
    try {
        const Keeping& keeping = m_options.keeping;
        if (!keeping.out.empty())
            keepable(profile).save(keeping.out, keeping.audience);
        if (keeping.add)
            keepable(profile).addToLibrary();
    } catch (const Error& failure) {
        printNotes({"This round was not saved. " + failure.cause()});
    }

private:
    const Options& m_options;
    std::filesystem::path m_inLibrary;
};

/// Settles what one flag means for the others.
Options completed(Options options)
{
    ProfileRequest& request = options.request;
    request.fitRange = options.report.fitRange;
    if (request.model.model.empty() && options.extended.empty())
        throw CLI::RequiredError("MODEL");

    if (!options.extended.empty()) {
        request = extensionOf(options.extended, request);
        std::error_code missing;
        if (auto& out = options.keeping.out;
            out.empty() || std::filesystem::equivalent(out, options.extended, missing))
            out = options.extended;
    }
    return options;
}

void run(const Options& options)
{
    const ProfileRequest& request = options.request;
    const Keeping& keeping = options.keeping;
    checkUsage("--preset", [&] { checkOpenProtocol(request); });
    RunFiles files{{keeping.out, options.report.curves, options.report.table},
                   request.input.files,
                   modelsOf(request.model)};
    if (keeping.out != options.extended)
        files.inputs.push_back(options.extended);
    checkOutputs(files);
    Interruption interruption;
    const Job job{interruption.token(), consoleJob().onProgress};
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

    RoundKeeper keeper(options);
    Profile profile;
    try {
        profile = measurement.profile(job, {}, [&](const Profile& soFar) {
            profile = soFar;
            interruption.listen();
            keeper.keepRound(profile);
            job.tell(describeRound(profile, measurement.input(job).sequences));
        });
    } catch (const Cancelled&) {
        printNotes({formatted("Stopped, with {} finished.", counted(profile.input.sequences, "sequence"))});
    }
    keepAndReport(keeping, keeper.keepable(profile), [&] { reportProfile(profile, options.report); });
    Interruption::passOn();
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    ProfileRequest& request = options->request;
    addModelOptions(command, request.model);
    addSourceOptions(command, request.input);
    addShapeOptions(command, request.input);
    command
        .add_option("--until", request.until,
                    "Stop once γ's interval reaches no farther than this to either side; by default after 16 "
                    "sequences at most")
        ->type_name("HALF_WIDTH")
        ->check(positive());
    command
        .add_option("--extend", options->extended,
                    "Add to this profile, up to the total of --sequences or --preset: by default 16, or "
                    "twice what it has. MODEL and the input may be left out")
        ->type_name("PROFILE");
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
    command.callback([options] { run(completed(*options)); });
}

const Command profile(Command::Group::Measure, "profile",
                      "Measure how every head's attention falls off with distance",
                      "profile openai-community/gpt2 --text book.txt --out gpt2.safetensors --add", define);

} // namespace
} // namespace ga::app::profile_command
