#include "core/batch/batch.h"

#include "app/command.h"
#include "app/console.h"
#include "app/run_options.h"
#include "core/base/error.h"

#include "core/batch/model_list.h"
#include "core/profile/open_protocol.h"
#include "core/profile/profile_metadata.h"

#include <CLI/ExtraValidators.hpp>

#include <algorithm>
#include <sstream>

namespace ga::app::batch_command {
namespace {

struct Options {
    BatchRequest request;
    std::string list;
    std::string out;
    std::string only;
    bool json = false;
};

Shard shardFrom(const std::string& text)
{
    Shard shard;
    char slash = 0;
    std::istringstream stream(text);
    if (!(stream >> shard.index >> slash >> shard.count) || !stream.eof() || slash != '/' ||
        shard.index < 1 || shard.index > shard.count)
        throw CLI::ValidationError("--shard", "it must be I/N with I from 1 to N, such as 2/8");
    return shard;
}

json::object runJson(const BatchRun& run)
{
    const bool failed = run.status == BatchStatus::Failed;
    return {{"model", run.model.model},
            {"revision", run.model.revision.empty() ? json::value() : json::value(run.model.revision)},
            {"input", nameOf(run.input)},
            {"status", nameOf(run.status)},
            {"file", failed ? json::value() : json::value(run.file.string())},
            {"error", failed ? json::value(withRemedy(run.error, run.remedy)) : json::value()}};
}

void report(const BatchRun& run, bool asJson)
{
    const std::string name = formatted("{} on {}", nameOf(run.model), nameOf(run.input));
    for (const std::string& note : run.notes)
        printNotes({formatted("{}: {}", name, note)});
    const std::string line =
        formatted("{:<7}  {}: {}", nameOf(run.status), name,
                  run.status == BatchStatus::Failed ? withRemedy(run.error, run.remedy) : run.file.string());
    if (asJson)
        printNotes({line});
    else
        printLine(oneLine(line));
}

void run(Options options)
{
    BatchRequest& request = options.request;
    checkUsage("--preset", [&] { checkOpenProtocol(request.settings); });
    request.models = readModelList(options.list);
    request.folder = options.out;
    if (!options.only.empty())
        request.inputs = {options.only == "text" ? InputKind::Text : InputKind::Random};
    const std::vector<BatchRun> runs =
        runBatch(request, consoleJob(), [&](const BatchRun& one) { report(one, options.json); });

    const auto count = [&](BatchStatus status) {
        return std::ranges::count(runs, status, &BatchRun::status);
    };
    if (options.json) {
        json::array all;
        for (const BatchRun& one : runs)
            all.emplace_back(runJson(one));
        printLine(storedJsonText(json::object{{"runs", std::move(all)}}));
    } else {
        printLine(formatted("{} done, {} skipped, {} failed.", count(BatchStatus::Done),
                            count(BatchStatus::Skipped), count(BatchStatus::Failed)));
    }
    if (const auto first = std::ranges::find(runs, BatchStatus::Failed, &BatchRun::status);
        first != runs.end())
        fail("{}: {} of {} runs failed, and the same command tries only those again. The first: {}",
             options.list, count(BatchStatus::Failed), runs.size(), withRemedy(first->error, first->remedy));
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    BatchRequest& request = options->request;
    command
        .add_option("LIST", options->list,
                    "A file with one model a line: a path, a Hugging Face id[@revision], or ollama:NAME")
        ->required();
    command.add_option("--out", options->out, "The folder for the profiles; those already in it are skipped")
        ->type_name("DIR")
        ->required();
    const auto takeShard = [&request](const std::string& text) { request.shard = shardFrom(text); };
    command
        .add_option_function<std::string>("--shard", takeShard,
                                          "Only every Nth model, from the Ith; I is 1 to N")
        ->type_name("I/N");
    command.add_option("--only", options->only, "One kind of input in place of both")
        ->check(CLI::IsMember({"text", "random"}));
    addModelPartOptions(command, request.settings.model);
    addTextOptions(command, request.settings.input);
    addFramingOptions(command, request.settings.input);
    addShapeOptions(command, request.settings.input);
    addMethodOptions(command, request.settings);
    addEngineOptions(command, request.settings.engine);
    addAudienceOption(command, request.audience);
    command.add_flag("--json", options->json, "Print JSON");
    command.callback([options] { run(*options); });
}

const Command batch(Command::Group::Measure, "batch", "Profile a list of models on text and on random tokens",
                    "batch models.txt --out profiles --shard 1/4", define);

} // namespace
} // namespace ga::app::batch_command
