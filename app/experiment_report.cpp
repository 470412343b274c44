#include "app/experiment_report.h"

#include "app/console.h"
#include "app/report.h"
#include "app/run_options.h"
#include "core/base/error.h"
#include "core/experiments/result_file.h"
#include "core/experiments/result_json.h"
#include "core/experiments/wording.h"
#include "core/library/library.h"

#include <CLI/App.hpp>
#include <CLI/ExtraValidators.hpp>

namespace ga::app {
namespace {

struct Output {
    std::string file;
    bool add = false;
    bool json = false;
};

void printTable(const ResultTable& table)
{
    std::vector<std::string> lines(table.rows.size() + 1);
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        std::vector<std::string> cells{table.columns[column]};
        for (const std::vector<ResultCell>& row : table.rows)
            cells.push_back(row[column].text);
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
    const Provenance& provenance = provenanceOf(result);
    printRow("Model", provenance.hasModel() ? formatted("{} ({}, {})", provenance.model.name,
                                                        provenance.device, provenance.precision)
                                            : "none: the ideal reader");
    printRow("Input", provenance.input);
    for (const ResultTable& table : tablesOf(result))
        printTable(table);
    printLine('\n' + wrapped(explain(result)));
}

void checkNotAnInput(const CLI::App& command, const std::string& out)
{
    for (const char* flag : {"--text", "--token-ids", "--streams"}) {
        const CLI::Option* option = command.get_option_no_throw(flag);
        for (const std::string& file : option ? option->results() : CLI::results_t()) {
            if (std::error_code absent; std::filesystem::equivalent(file, out, absent))
                fail("{}: the result would replace its own input. Choose another --out.", out);
        }
    }
}

} // namespace

void defineExperiment(CLI::App& command, std::function<ExperimentResult(const Job&)> run)
{
    const auto output = std::make_shared<Output>();
    command.add_option("--out", output->file, "Save the result as JSON, for `figure` and the window")
        ->type_name("FILE");
    command.add_flag("--add", output->add, "Add the result to the library, where the window lists it");
    command.add_flag("--json", output->json, "Print the whole result as JSON");
    command.callback([&command, output, run = std::move(run)] {
        checkNotAnInput(command, output->file);
        checkWritable(output->file);
        checkExperimentName(output->file);
        const ExperimentResult result = run(consoleJob());
        if (!output->file.empty())
            saveExperiment(result, output->file);
        if (output->add)
            printNotes(
                {formatted("Added to the library as {}.", addExperiment(result, libraryFolder()).string())});
        printNotes(provenanceOf(result).notes);
        if (output->json)
            printLine(toJsonText(experimentJson(result)));
        else
            printResult(result);
    });
}

void addSinkOptions(CLI::App& command, bool& keepSink)
{
    CLI::Option* keep = command.add_flag("--keep-sink", "The first token is always in sight (the default)");
    command
        .add_flag_callback(
            "--drop-sink", [&keepSink] { keepSink = false; }, "The first token is treated like any other")
        ->excludes(keep);
}

template <typename Number>
void addListOption(CLI::App& command, const char* flag, const char* help, std::vector<Number>& values,
                   Number low, Number high)
{
    std::string defaults;
    for (const Number value : values)
        defaults += formatted("{}{}", defaults.empty() ? "" : ",", value);
    command.add_option(flag, values, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(positive())
        ->check(CLI::Range(low, high).description(""))
        ->type_name("X,Y,…")
        ->default_str(defaults);
}

template void addListOption(CLI::App&, const char*, const char*, std::vector<int>&, int, int);
template void addListOption(CLI::App&, const char*, const char*, std::vector<double>&, double, double);

} // namespace ga::app
