#include "app/drawing/figure_kind.h"
#include "app/drawing/window.h"
#include "app/drawing_plugin.h"
#include "app/report.h"
#include "app/run_options.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/outputs/guard.h"
#include "core/profile/head_words.h"
#include "ui/export/export.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <map>

namespace ga::app {
namespace {

using ui::ExportOptions;

const std::string contentGroup = "What to show";
const std::string pageGroup = "The page";

std::map<std::string, const FigureKind*>& kinds()
{
    static std::map<std::string, const FigureKind*> byName;
    return byName;
}

struct Options {
    std::string kind;
    std::string out;
    FigureRequest request;
    ReportOptions fit;
    std::string size = ui::paperSizes[1].name;
    std::optional<double> width;
    std::optional<double> height;
    std::optional<double> fontSize;
    ExportOptions page;
};

/// Unlike CLI::Range, it refuses "nan".
CLI::Validator between(double low, double high)
{
    return {[low, high](const std::string& text) {
                double value = 0;
                const bool read =
                    std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
                return read && value >= low && value <= high
                           ? std::string()
                           : formatted("give a number from {} to {}", low, high);
            },
            ""};
}

HeadPlace parseHead(const std::string& text)
{
    const auto named = headNamed(text);
    if (!named)
        rejectUsage("--head: give a layer and a head, both counted from 0, such as 5.1");
    return {named->first, named->second};
}

void addContentOptions(CLI::App& command, Options& options)
{
    FigureRequest& request = options.request;
    command.option_defaults()->group(contentGroup);
    command.add_option("--corpus", request.corpus, "Only these measurements (default: both)")
        ->check(CLI::IsMember({"text", "random", "token-ids", "both"}));
    command
        .add_option("--source", request.source,
                    "Only these measurements; both is published and mine (default: all)")
        ->check(CLI::IsMember({"published", "measured", "mine", "both", "all"}));
    command.add_option("--search", request.search, "Only models whose name or family has these words");
    command.add_option("--x", request.x, "The scatter's x axis (default: theta)")
        ->check(CLI::IsMember({"theta", "parameters"}));
    command.add_option("--model", request.models, "A published model whose curves to draw; may be repeated")
        ->type_name("ID")
        ->allow_extra_args(false);
    command
        .add_option_function<std::vector<std::string>>(
            "--head",
            [&request](const std::vector<std::string>& heads) {
                std::ranges::transform(heads, std::back_inserter(request.heads), parseHead);
            },
            "A head, counted from 0; may be repeated")
        ->type_name("LAYER.HEAD")
        ->allow_extra_args(false);
    command
        .add_option("--roles", request.roles,
                    "A saved result of `heads` or `context`, whose heads are marked too")
        ->type_name("FILE");
    command
        .add_option_function<std::string>(
            "--curve",
            [&request](const std::string& name) {
                request.curve = name == "pairs" ? CurveKind::Pairs : CurveKind::Anchored;
            },
            "Which curve (default: pairs)")
        ->check(CLI::IsMember({"pairs", "anchored"}));
    addFitOptions(command, options.fit);
    command.add_flag("--apart", request.apart,
                     "Also draw windowed and full layers apart, and an encoder's left and right");
    std::string keys;
    for (const Measure measure : allMeasures())
        keys += (keys.empty() ? "" : ", ") + quantityOf(measure).key;
    command
        .add_option_function<std::string>(
            "--measure",
            [&request](const std::string& key) {
                checkUsage("--measure", [&] { request.measure = measureNamed(key); });
            },
            "The number for each head (default: gamma): " + keys)
        ->type_name("NAME");
    command
        .add_option_function<std::string>(
            "--against",
            [&request](const std::string& key) {
                checkUsage("--against", [&] { request.against = measureNamed(key); });
            },
            "The number on the x axis of head-scatter (default: sink_mass)")
        ->type_name("NAME");
    command.add_option("--text", request.text, "The text of a map (default: the built-in text's opening)")
        ->type_name("FILE");
    command.add_flag("--hide-sink", request.hideSink, "Leave the sink's column out of a map");
    addModelPartOptions(command, request.model);
    command.add_option("--theta", request.theta, "The rotary base of a prediction")->check(between(1, 1e13));
    command.add_option("--length", request.length, "The length T of a prediction (default: 2000)")
        ->check(between(1, limits::sequenceLength));
}

void addLimitsOption(CLI::App& command, const std::string& flags, const std::string& help, ui::Limits& limits)
{
    const auto take = [&limits, flag = flags.substr(0, flags.find(','))](const std::string& text) {
        const QStringList ends = QString::fromStdString(text).replace(u'−', u'-').split(':');
        bool sound = ends.size() == 2;
        const auto end = [&](int index) {
            return !sound || ends[index].isEmpty() ? std::nullopt
                                                   : std::optional(ends[index].toDouble(&sound));
        };
        limits = {end(0), end(1)};
        if (!sound)
            rejectUsage(flag + ": give two numbers as LO:HI, such as -1:2.5, or leave one out");
    };
    command.add_option_function<std::string>(flags, take, help)->type_name("LO:HI");
}

void addPageOptions(CLI::App& command, Options& options)
{
    const CLI::Validator side = between(ExportOptions::smallestSide, ExportOptions::largestSide);
    command.option_defaults()->group(pageGroup);
    command.add_option("--size", options.size, "85 mm wide, 170 mm wide (the default), or 16:9")
        ->check(CLI::IsMember({"column", "page", "slide"}));
    command.add_option("--width", options.width, "In millimetres")->type_name("MM")->check(side);
    command.add_option("--height", options.height, "In millimetres (default: what suits the figure)")
        ->type_name("MM")
        ->check(side);
    command.add_option("--font-size", options.fontSize, "In points (default: 7.5, 9 or 14, by the size)")
        ->type_name("PT")
        ->check(between(ExportOptions::smallestFont, ExportOptions::largestFont));
    command.add_option("--dpi", options.page.dpi, "Of a PNG (default: 300)")
        ->check(between(ExportOptions::smallestDpi, ExportOptions::largestDpi));
    command.add_flag("--dark", options.page.dark, "Light marks on a dark ground");
    ui::Edits& edits = options.page.edits;
    const auto setTitle = [&edits](const std::string& text) { edits.title = QString::fromStdString(text); };
    command.add_option_function<std::string>("--title", setTitle, "In place of the figure's own");
    command
        .add_flag_callback(
            "--no-title", [&options] { options.page.title = false; }, "Leave out the title")
        ->excludes("--title");
    addLimitsOption(command, "--x-range", "The ends of the x axis; of a field, its first and last head",
                    edits.x);
    addLimitsOption(command, "--y-range", "The ends of the y axis; of a field, its first and last layer",
                    edits.y);
    addLimitsOption(command, "--colour-range,--color-range", "The ends of the colour bar", edits.colors);
    command.add_flag_callback(
        "--no-values", [&edits] { edits.values = false; }, "Leave out the numbers in a field's cells");
    command.add_flag_callback(
        "--no-marks", [&edits] { edits.marks = false; }, "Leave out the marks of the heads' roles");
    command.add_flag_callback(
        "--no-caption", [&options] { options.page.caption = false; },
        "Leave out the protocol and the credit, to give them in your own caption");
}

const FigureKind& checkedKind(const CLI::App& command, const Options& options)
{
    const auto found = kinds().find(options.kind);
    if (found == kinds().end()) {
        std::string names;
        for (const auto& [name, kind] : kinds())
            names += (names.empty() ? "" : ", ") + name;
        rejectUsage(formatted("\"{}\" is not a kind of figure. Choose one of {}", options.kind, names));
    }
    const FigureKind& kind = *found->second;
    for (const CLI::Option* option : command.get_options())
        if (option->get_group() == contentGroup && option->count() > 0 &&
            std::ranges::count(kind.flags, option->get_name()) == 0)
            rejectUsage(formatted("the {} figure does not take {}", kind.name, option->get_name()));
    const auto count = std::ssize(options.request.files);
    const int bound = count < kind.files.least ? kind.files.least : kind.files.most;
    if (count < kind.files.least || count > kind.files.most)
        rejectUsage(formatted("the {} figure takes {} {} file{}, not {}", kind.name,
                              count < bound ? "at least" : "at most", bound, bound == 1 ? "" : "s", count));
    return kind;
}

ExportOptions pageOf(const Options& options)
{
    const auto& paper = *std::ranges::find(ui::paperSizes, options.size, &ui::PaperSize::name);
    ExportOptions page = options.page;
    page.width = options.width.value_or(paper.width);
    page.height = options.height.value_or(paper.height * page.width / paper.width);
    page.fontSize = options.fontSize.value_or(paper.fontSize);
    return page;
}

void run(const CLI::App& command, Options& options)
{
    const FigureKind& kind = checkedKind(command, options);
    checkUsage("--out", [&] { ui::formatOf(options.out); });
    // The map's file may be a model's folder.
    const std::vector<std::string>& named = options.request.files;
    RunFiles files{{options.out}, {options.request.text}, modelsOf(options.request.model)};
    files.models.push_back(named.empty() ? "" : named[0]);
    std::ranges::copy_if(named, std::back_inserter(files.inputs),
                         [](const std::string& file) { return !std::filesystem::is_directory(file); });
    checkOutputs(files);
    options.request.fit = {options.fit.fitRange,
                           options.fit.everyDistance ? Sampling::EveryDistance : Sampling::Binned};
    const ui::FigurePtr figure = kind.make(options.request);

    checkUsage("a limit", [&] { ui::checkEdits(options.page.edits, figure->scales()); });
    withoutDisplay([&] { ui::exportFigure(*figure, options.out, pageOf(options)); });
}

} // namespace

void gammaAtlasDefineFigure(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    command.add_option("KIND", options->kind, "One of the kinds listed below")->required();
    command.add_option("FILE", options->request.files,
                       "Profiles, imports or saved experiments, as the kind needs");
    command
        .add_option("--out", options->out,
                    "Ends in .pdf, .svg, .png or .csv; for the atlas, a diff or a series also .tex or .md")
        ->type_name("FILE")
        ->required();
    addContentOptions(command, *options);
    addPageOptions(command, *options);
    std::string list = "Kinds:\n";
    for (const auto& [name, kind] : kinds())
        list += formatted("  {}: {}\n", name, kind->summary);
    command.footer(list + '\n' + command.get_footer());
    command.callback([&command, options] { run(command, *options); });
}

FigureKind::FigureKind(std::string name, std::string summary, FileCount files, std::vector<std::string> flags,
                       Make make)
    : name(std::move(name)), summary(std::move(summary)), files(files), flags(std::move(flags)),
      make(std::move(make))
{
    kinds()[this->name] = this;
}

void rejectUsage(const std::string& problem)
{
    throw CLI::ValidationError(problem);
}

} // namespace ga::app
