// A command for each experiment, made from its descriptor.
#include "app/command.h"
#include "app/console.h"
#include "app/keeping.h"
#include "app/report.h"
#include "app/run_options.h"
#include "app/setting_options.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/experiments/common/result_file.h"
#include "core/library/library.h"

#include <list>

namespace ga::app::experiment_commands {
namespace {

struct Options {
    Setup setup;
    Keeping keeping;
    bool json = false;
    bool estimate = false;
};

void printTable(const ResultTable& table)
{
    std::vector<std::string> lines(table.rows.size() + 1);
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        std::vector<std::string> cells{table.columns[column]};
        for (const std::vector<ResultCell>& row : table.rows)
            cells.push_back(oneLine(row[column].text));
        std::ptrdiff_t width = 0;
        for (const std::string& cell : cells) // in characters: the bytes that continue one do not count
            width =
                std::max(width, std::ranges::count_if(cell, [](char byte) { return (byte & 0xC0) != 0x80; }));
        for (std::size_t line = 0; line < lines.size(); ++line)
            lines[line] += column == 0 ? formatted("{:<{}}", cells[line], width)
                                       : formatted("  {:>{}}", cells[line], width);
    }
    printLine('\n' + table.name);
    for (const std::string& line : lines)
        printLine(line);
}

void printResult(const ExperimentResult& result)
{
    const Provenance& provenance = result.provenance();
    const Experiment& experiment = result.experiment();
    printLine(wrapped(experiment.answer(result)) + '\n');
    if (!experiment.words().compares())
        printRow("Model", provenance.hasModel() ? formatted("{} ({}, {})", provenance.model.name,
                                                            provenance.device, provenance.precision)
                                                : "none: the ideal reader");
    printRow("Input", provenance.input);
    for (const ResultTable& table : experiment.tables(result))
        printTable(table);
    if (const std::string details = experiment.details(result); !details.empty())
        printLine('\n' + wrapped(details));
    for (const auto& [runtime, line] : experiment.lines(result).named())
        printLine(formatted("\n{}:\n  {}", runtime, oneLine(line)));
}

std::string timeSentence(double seconds)
{
    return formatted("It will take about {}.", formatSeconds(seconds));
}

void printEstimate(const Options& options)
{
    const double seconds = options.setup.seconds(consoleJob());
    printLine(options.json ? toJsonText(json::object{{"estimate", {{"seconds", seconds}}}})
                           : timeSentence(seconds));
}

void run(const Options& options)
{
    RunFiles files = filesOf(options.setup.settings);
    files.outputs.emplace_back(options.keeping.out);
    checkOutputs(files);
    checkExperimentName(options.keeping.out);
    if (options.keeping.add)
        checkExperimentsFolder(libraryFolder());
    if (const double seconds = options.setup.seconds(consoleJob()); seconds >= 1)
        printNotes({timeSentence(seconds)});

    const ExperimentResult result = options.setup.run(consoleJob());
    const Keepable keepable{
        result.experiment().words().name, experimentExtension,
        [&](const std::filesystem::path& path, Audience audience) { saveExperiment(result, path, audience); },
        [&] { return addExperiment(result, libraryFolder()); }};
    keepAndReport(options.keeping, keepable, [&] {
        printNotes(result.provenance().notes);
        if (options.json)
            printLine(toJsonText(savedJson(result, options.keeping.audience)));
        else
            printResult(result);
        if (const std::string done = options.setup.deliver(result); !done.empty())
            printNotes({done});
    });
}

void define(CLI::App& command, const Experiment& experiment)
{
    const auto options = std::make_shared<Options>(experiment.setUp());
    addSettings(command, options->setup.settings);
    command.add_option("--out", options->keeping.out, "Save the result as JSON, for `figure` and the window")
        ->type_name("FILE");
    addAudienceOption(command, options->keeping.audience);
    command.add_flag("--add", options->keeping.add,
                     "Add the result to the library, where the window lists it");
    command.add_flag("--json", options->json, "Print the whole result as JSON");
    command.add_flag("--estimate", options->estimate, "Only print the time that the run would take");
    command.callback([options, &command] {
        checkRequired(command, options->setup.settings);
        if (Audience* audience = options->setup.settings.audience)
            *audience = options->keeping.audience;
        (options->estimate ? printEstimate : run)(*options);
    });
}

/// The experiments are in a shared library, whose constants are made before this program's.
struct Registration {
    Registration()
    {
        for (const Experiment* experiment : experiments()) {
            const ExperimentWords& words = experiment->words();
            using enum Command::Group;
            commands.emplace_back(std::array{Heads, Context, Cache, Compare}[static_cast<int>(words.topic)],
                                  words.name.c_str(), words.summary.c_str(), words.example.c_str(),
                                  [experiment](CLI::App& command) { define(command, *experiment); });
        }
    }

    std::list<Command> commands;
};

const Registration registration;

} // namespace
} // namespace ga::app::experiment_commands
