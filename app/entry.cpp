#include "app/command.h"
#include "app/console.h"
#include "app/report.h"
#include "app/run_options.h"
#include "core/base/error.h"
#include "core/io/files.h"
#include "core/library/measured.h"
#include "core/outputs/guard.h"
#include "core/profile/analysis.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"

#include <algorithm>
#include <set>

namespace ga::app::entry_command {
namespace {

namespace fs = std::filesystem;

struct Options {
    std::vector<std::string> operands;
    ProfileRequest request{.input = {.preset = Preset::Atlas}};
    std::string out;
    bool check = false;
};

/// Whether the folder has nothing else under the names of this model's files.
bool canTake(const fs::path& folder, const Profile& profile)
try {
    return std::ranges::all_of(std::array{InputKind::Text, InputKind::Random}, [&](InputKind kind) {
        const fs::path file = folder / entryFileName({.identity = profile.identity, .input = {kind}});
        if (!fs::exists(fs::symlink_status(file)))
            return true;
        const Profile other = loadProfileOutline(file);
        return other.identity.name == profile.identity.name &&
               sameWeights(other.identity, profile.identity) && other.run.protocol == profile.run.protocol;
    });
} catch (const Error&) {
    return false;
}

void write(const Profile& profile, const Options& options)
{
    checkEntry(profile, profile.title());
    const auto takesIt = [&](const fs::path& folder) { return canTake(folder, profile); };
    const fs::path out = options.out;
    StagedFiles files(
        takesIt(out) ? out : freeOrSame(out / fileNameFor(profile.identity.name, "entry", ""), takesIt));
    saveProfile(profile, files.stage(entryFileName(profile)));
    for (const fs::path& file : files.commit())
        printLine(oneLine(file.string()));
}

void prepare(const Options& options)
{
    makeFolder(options.out);
    const Job job = consoleJob();
    for (const std::string& operand : options.operands) {
        if (isProfile(operand)) {
            write(loadProfile(operand), options);
            continue;
        }
        if (std::error_code unknown; fs::exists(operand, unknown))
            fail("{}: others must be able to fetch an entry's model. Name it by its Hugging Face id.",
                 operand);
        ProfileRequest request = options.request;
        request.model.model = operand;
        ModelSource model(request.model, job);
        for (const InputKind kind : {InputKind::Text, InputKind::Random}) {
            request.input.kind = kind;
            const Job step = job.step(0, 1, formatted("{} on {}: ", operand, nameOf(kind)));
            write(ProfileRun(model, request, step).profile(step), options);
        }
    }
}

void checkFile(const fs::path& file)
{
    const Profile profile = loadLightProfile(file, false);
    checkEntry(profile, file.string());
    const auto require = [&](bool holds, const std::string& fault) {
        if (!holds)
            fail("{}: {}. Make the entry again.", file.string(), fault);
    };
    require(file.filename() == entryFileName(profile), "it should be named " + entryFileName(profile));

    Profile twin{.identity = profile.identity};
    twin.input.kind = profile.input.kind == InputKind::Text ? InputKind::Random : InputKind::Text;
    const fs::path other = file.parent_path() / entryFileName(twin);
    require(fs::exists(other) && sameWeights(loadProfileOutline(other).identity, profile.identity),
            formatted("it needs {} beside it, of the same weights", entryFileName(twin)));
    const Analysis analysis = analyseBriefly(profile);
    require(analysis.pairs.fit.valid(), "its curve cannot be fitted");
    printLine(oneLine(formatted("ok  γ {}  atlas γ {:<5}  {}", number(analysis.pairs.fit.gamma),
                                number(analysis.anchored ? analysis.anchored->fit.gamma : noValue),
                                file.string())));
}

void check(const Options& options)
{
    for (const fs::path operand : options.operands) {
        std::set<fs::path> files;
        if (!fs::is_directory(operand))
            files.insert(operand);
        std::error_code noFolder;
        for (const fs::path& file : fs::recursive_directory_iterator(operand, noFolder)) {
            if (file.extension() == lightExtension)
                files.insert(file);
        }
        if (files.empty())
            fail("{}: this folder holds no {} files. Make them with --out.", operand.string(),
                 lightExtension);
        std::ranges::for_each(files, checkFile);
    }
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    command
        .add_option(
            "MODEL", options->operands,
            "Hugging Face ids, or profiles made with --preset atlas. With --check, entries or their folder")
        ->required();
    CLI::Option* out =
        command.add_option("--out", options->out, "The folder for the entries' files")->type_name("DIR");
    command
        .add_flag("--check", options->check, "Only check that entries are whole, and keep to the protocol")
        ->excludes(out);
    command.add_flag("--stream", options->request.model.stream, "Read weights from the Hub, and keep none");
    addEngineOptions(command, options->request.engine);
    command.callback([options] {
        if (!options->check && options->out.empty())
            throw CLI::ValidationError("give --out DIR or --check");
        (options->check ? check : prepare)(*options);
    });
}

const Command entry(Command::Group::Atlas, "entry", "Prepare or check a model's entry for the measured atlas",
                    "entry openai-community/gpt2-large --out new-entry", define);

} // namespace
} // namespace ga::app::entry_command
