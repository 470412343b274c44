#include "app/command.h"
#include "app/console.h"
#include "app/report.h"
#include "core/atlas/filter.h"
#include "core/atlas/published.h"
#include "core/atlas/summary.h"
#include "core/atlas/table.h"
#include "core/atlas/text.h"
#include "core/base/format.h"
#include "core/library/measured.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

#include <CLI/ExtraValidators.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace ga::app::list_command {
namespace {

struct Options {
    bool json = false;
    bool ids = false;
    std::size_t top = 0;
    std::string table;
    std::string corpus;
    std::string source;
    std::string search;
};

const std::map<std::string, TableFormat> tableFormats{
    {"csv", TableFormat::Csv}, {"latex", TableFormat::Latex}, {"markdown", TableFormat::Markdown}};

json::object measurementJson(const Measurement& row)
{
    return {{"model", row.model.id},
            {"name", row.name},
            {"corpus", nameOf(row.corpus)},
            {"gamma", row.gamma},
            {"r2", row.r2},
            {"grade", gradeJson(row.grade())},
            {"phase", phaseJson(row.phase())},
            {"theta", row.model.theta},
            {"reported_theta", row.reportedTheta},
            {"ci", intervalJson(row.ciFit)},
            {"ci_sequences", intervalJson(row.ci)},
            {"fingerprint", textOrNull(row.model.identity.fingerprint)},
            {"caveat", textOrNull(row.caveat)},
            {"range", rangeJson(row.range)},
            {"source", nameOf(row.source)},
            {"protocol", textOrNull(row.protocol)},
            {"first_token_only", row.firstSinkOnly},
            {"file", row.file.empty() ? json::value() : json::value(row.file.string())}};
}

/// The measured profiles that have no atlas γ, and so no row.
std::vector<const LibraryEntry*> encoders(const AtlasFilter& filter)
{
    std::vector<const LibraryEntry*> found;
    for (const LibraryEntry& entry : measuredEntries()) {
        const Measurement standIn{.model = {.id = entry.model},
                                  .corpus =
                                      entry.file.native().ends_with("text") ? Corpus::Text : Corpus::Random,
                                  .source = Source::Measured};
        if (entry.measurements.empty() && !filtered({&standIn, 1}, filter).empty())
            found.push_back(&entry);
    }
    return found;
}

void printJson(const std::vector<Measurement>& rows, const AtlasFilter& filter)
{
    json::array measurements;
    for (const Measurement& row : rows)
        measurements.emplace_back(measurementJson(row));
    json::array others;
    for (const LibraryEntry* entry : encoders(filter))
        others.emplace_back(json::object{
            {"model", entry->model}, {"source", nameOf(Source::Measured)}, {"file", entry->file.string()}});
    printLine(
        toJsonText(json::object{{"measurements", std::move(measurements)},
                                {"encoders", std::move(others)},
                                {"credit", atlasCredit},
                                {"caveat", mixesTexts(rows) ? json::value(textsDiffer) : json::value()}}));
}

void printRows(const std::vector<Measurement>& rows)
{
    std::size_t width = 5;
    for (const Measurement& row : rows)
        width = std::max(width, std::min<std::size_t>(row.name.size(), 40));
    const int corpusWidth = std::ranges::count(rows, Corpus::TokenIds, &Measurement::corpus) > 0 ? 9 : 6;
    std::string table;
    const auto print = [&](const auto&... cells) {
        table.append(table.empty() ? "" : "\n")
            .append(oneLine(
                formatted("{:<{}}  {:<{}}  {:>7}  {:>5}  {:<8}  {:<9}  {:>8}  {:<9}  {}{}", cells...)));
    };
    print("model", width, "corpus", corpusWidth, "atlas γ", "R²", "grade", "phase", "θ", "distances",
          "source", "");
    for (const Measurement& row : rows) {
        const std::string range = row.range ? formatted("{}–{}", row.range->low, row.range->high) : "–";
        print(row.name, width, nameOf(row.corpus), corpusWidth, number(row.gamma), number(row.r2),
              gradeName(row.r2, row.graded), nameOf(row.phase()),
              std::isfinite(row.model.theta) ? formatted("{:.0f}", row.model.theta) : "–",
              range + (row.shortRange() ? "*" : ""), nameOf(row.source),
              std::string(row.caveat.empty() ? "" : " †") + (row.firstSinkOnly ? " ‡" : ""));
    }
    printLine(table);
}

void printSummary(const std::vector<Measurement>& rows)
{
    const std::vector<Measurement> headline = headlineOf(rows);
    const AtlasSummary summary = summarise(headline);
    printLine("");
    if (headline.size() < rows.size())
        printLine(formatted("These figures are of the {} rows alone.", nameOf(headline[0].source)));
    printLine(formatted("Measurements: {} ({} text, {} random{}), {} with a good fit; median R² {}.",
                        summary.measurements, summary.text, summary.random,
                        summary.tokenIds > 0 ? formatted(", {} token ids", summary.tokenIds) : "",
                        summary.goodFits, number(summary.r2.median)));
    printLine(formatted("Models: {}, {} in Phase A by their mean γ; median γ {}, from {} to {}.",
                        summary.models, summary.modelsInPhaseA, number(summary.modelGamma.median),
                        number(summary.modelGamma.lowest), number(summary.modelGamma.highest)));
    if (std::ranges::any_of(rows, &Measurement::shortRange))
        printLine("* Fitted on a shorter range than the atlas's, which alone can move γ.");
    if (std::ranges::any_of(rows, [](const Measurement& row) { return !row.caveat.empty(); }))
        printLine("† Its input repeats itself, so its γ says little about the model on real text.");
    if (std::ranges::any_of(rows, &Measurement::firstSinkOnly))
        printLine(
            "‡ Only the first token was kept apart as a sink, so its γ may be too low. Measure it again.");
    if (mixesTexts(rows))
        printLine(textsDiffer);
    if (std::ranges::count(rows, Source::Published, &Measurement::source) ==
        std::ssize(publishedMeasurements()))
        printLine(atlasSummaryNote);
    printLine(atlasCredit);
}

void printMeasuredFiles(const std::vector<Measurement>& rows, const AtlasFilter& filter)
{
    if (const auto row = std::ranges::find(rows, Source::Measured, &Measurement::source); row != rows.end())
        printLine(formatted("A measured row has a profile for show, figure, diff and report, such as {}.",
                            row->file.string()));
    std::string names;
    for (const LibraryEntry* entry : encoders(filter))
        names += ' ' + entry->file.string();
    if (!names.empty())
        printLine("Measured encoders, which have no atlas γ:" + names);
}

void run(const Options& options)
{
    AtlasFilter filter{.search = options.search};
    if (!options.corpus.empty())
        filter.corpus = corpusNamed(options.corpus);
    filter.source = sourceNamed(options.source);
    if (options.ids) {
        std::set<std::string> printed;
        for (const Measurement& row : filtered(publishedMeasurements(), filter)) {
            if (const auto [id, isNew] = printed.insert(huggingFaceId(row.model)); isNew)
                printLine(*id);
        }
        return;
    }

    const LibraryContents library = readLibrary();
    printNotes(library.problems);
    const std::vector<Measurement> rows = filtered(wholeAtlas(library), filter);
    if (options.json) {
        printJson(rows, filter);
    } else if (!options.table.empty()) {
        const std::string table = atlasTable(
            std::span(rows).first(options.top > 0 ? std::min(options.top, rows.size()) : rows.size()),
            tableFormats.at(options.table));
        printLine(std::string_view(table).substr(0, table.size() - 1));
    } else if (rows.empty()) {
        printNotes({"no measurement matches."});
        printMeasuredFiles(rows, filter);
    } else {
        printRows(rows);
        printSummary(rows);
        printMeasuredFiles(rows, filter);
    }
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    command.add_option("--search", options->search, "Only models whose name or family has these words");
    command.add_option("--corpus", options->corpus, "Only measurements on this input")
        ->check(CLI::IsMember({"text", "random", "token-ids"}));
    CLI::Option* source =
        command
            .add_option("--source", options->source,
                        "Only the published ones, those measured under the open protocol, or your own")
            ->check(CLI::IsMember({"published", "measured", "mine"}));
    CLI::Option* json = command.add_flag("--json", options->json, "Print JSON");
    CLI::Option* table =
        command.add_option("--table", options->table, "Print a table for a spreadsheet or a paper")
            ->check(CLI::IsMember({"csv", "latex", "markdown"}))
            ->excludes(json);
    command.add_option("--top", options->top, "Only the table's first N rows")->type_name("N")->needs(table);
    command
        .add_flag("--ids", options->ids, "Print the published models' ids, one a line, as a list for batch")
        ->excludes(json, table, source);
    command.callback([options] { run(*options); });
}

const Command list(Command::Group::Atlas, "list", "List the atlas: published, measured and your own",
                   "list --search pythia", define);

} // namespace
} // namespace ga::app::list_command
