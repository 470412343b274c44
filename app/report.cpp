#include "app/report.h"

#include "app/console.h"
#include "app/run_options.h"
#include "core/base/format.h"
#include "core/io/files.h"
#include "core/library/standing.h"
#include "core/library/standing_json.h"
#include "core/profile/field.h"
#include "core/profile/head_table.h"
#include "core/profile/head_words.h"
#include "core/profile/loss_check.h"
#include "core/profile/output.h"
#include "core/profile/wording.h"

#include <CLI/App.hpp>

#include <algorithm>
#include <charconv>

namespace ga::app {
namespace {

constexpr std::size_t lineWidth = 100;

void printDecay(const Decay& decay, bool allIntervals)
{
    const Fit& fit = decay.fit;
    const std::string_view label = decay.kind == CurveKind::Pairs ? "γ" : "Atlas γ";
    if (!fit.valid()) {
        printRow(label, "none: too few distances in the range carry attention");
        return;
    }
    const bool anchored = decay.kind == CurveKind::Anchored;
    printRow(label,
             formatted("{}  {} (R² {}, ΔR² {}){}", number(fit.gamma), gradeName(decay), number(fit.r2),
                       number(fit.deltaR2), anchored ? formatted(", {}", nameOf(phaseOf(decay))) : ""));
    printRow("", formatted("distances {} to {}{}; uniform attention gives {}", fit.range.low, fit.range.high,
                           decay.sampling == Sampling::Binned ? "" : ", without bins",
                           number(decay.uniformGamma)));
    const auto printInterval = [](const ShownInterval& interval) {
        printRow("", formatted("95% interval over the {}: {} to {}", interval.over, number(interval.ends.low),
                               number(interval.ends.high)));
    };
    printInterval(shownInterval(decay.ci, decay.ciFit));
    if (allIntervals && decay.ci.valid())
        printInterval(shownInterval({}, decay.ciFit));
}

void printParts(const Analysis& analysis)
{
    for (const auto& [part, heads, pairs, anchored] : analysis.parts) {
        const Fit& fit = pairs.fit;
        printRow(formatted("  {}", keyOf(part)),
                 formatted("{}  {} (R² {}) on {} to {}{}{}", number(fit.gamma), nameOf(fit.grade()),
                           number(fit.r2), fit.range.low, fit.range.high,
                           pairs.ci.valid()
                               ? formatted("; 95%: {} to {}", number(pairs.ci.low), number(pairs.ci.high))
                               : "",
                           anchored ? "; atlas γ " + number(anchored->fit.gamma) : ""));
    }
}

/// At most twelve lines, the answer first.
void printSummary(const Profile& profile, const Analysis& analysis, const Standing& standing)
{
    const ModelFacts& model = profile.model;
    printLine(wrapped(answerOf(profile, analysis)));
    if (!isGuessing(profile))
        printLine(wrapped(standing.sentence));
    printLine("");
    printRow("Model", formatted("{}{} ({}, {}{}){}", profile.label.empty() ? "" : profile.label + ": ",
                                profile.identity.name, model.type, describeLayers(model),
                                model.quantisation.empty() ? "" : ", " + model.quantisation,
                                profile.identity.base.empty() ? "" : " on " + profile.identity.base));
    printRow(
        "Input",
        formatted("{}; {}{}", describeInput(profile.input), profile.input.description,
                  model.contextLimit > 0 ? formatted("; trained on {} tokens", model.contextLimit) : ""));
    if (profile.loss)
        printRow("Loss", describeLoss(profile));
    printRow("Sinks", describeSinks(profile, analysis));
    if (const Quartiles& gammas = analysis.headGammas; gammas.count > 0 && analysis.pairs.graded)
        printRow("Heads",
                 formatted("{} of {} follow a power law; half of those have a γ from {:.2f} to {:.2f}",
                           gammas.count, analysis.heads.size(), gammas.lower, gammas.upper));
}

void printDetails(const Profile& profile, const Analysis& analysis, bool allIntervals)
{
    if (!profile.identity.fingerprint.empty())
        printRow("Fingerprint", profile.identity.fingerprint);
    if (!profile.annotation.empty())
        printRow("Annotation", profile.annotation);
    printLine("");
    printDecay(analysis.pairs, allIntervals);
    printParts(analysis);
    if (const auto thin = std::ranges::count_if(analysis.heads, &HeadResult::thinTail))
        printRow("", formatted("{} heads put under 1% of their weight in the fit range", thin));
    if (analysis.anchored)
        printDecay(*analysis.anchored, allIntervals);
    printPrediction(analysis.prediction);
    if (const std::string atlas = explainAtlasGamma(analysis); !atlas.empty())
        printLine('\n' + wrapped(formatted("{} {}", atlas, explainTwoGammas())));
}

void printHead(const Profile& profile, const HeadResult& head)
{
    const std::string_view role = nameOf(roleOf(head));
    printLine(wrapped(formatted("Head {}.{}{}{}. {}", head.layer, head.head, role.empty() ? "" : ": ", role,
                                describeHead(head))) +
              '\n');
    printRow("γ", formatted("{}, a {} fit{}; sink mass {:.2f}", number(head.pairs.gamma),
                            nameOf(head.pairs.grade()), head.thinTail() ? " on under 1% of its weight" : "",
                            head.sinkMass));
    const HeadExamples* examples = examplesOf(profile, head);
    if (!examples)
        return;
    for (const auto& [label, tokens] :
         {std::pair("Looks from", &examples->from), {"Looks at", &examples->at}}) {
        if (const std::string list = profile.excerpts.tokenList(*tokens); !list.empty())
            printRow(label, list);
    }
    for (const auto& [title, list] :
         {std::pair("Strongest", &examples->strongest), {"Far", &examples->far}}) {
        if (!list->empty())
            printLine(formatted("\n{:<9} {:>5}  {:>40}  {:>40}", title, "Apart", "From", "At"));
        for (const auto& [sequence, query, key, weight] : *list)
            printLine(formatted("{:<9.2f} {:>5}  {:>40}  {:>40}", weight, std::abs(query - key),
                                excerptText(profile.excerpts.at(sequence, query)),
                                excerptText(profile.excerpts.at(sequence, key))));
    }
}

} // namespace

Range parseRange(std::string_view text)
{
    const auto whole = [](std::string_view digits) {
        int value = 0;
        const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value);
        return problem == std::errc() && end == digits.end() ? value : 0;
    };
    const std::size_t colon = text.find(':');
    const Range range{whole(text.substr(0, colon)), whole(text.substr(colon + 1))};
    if (colon == std::string_view::npos || range.low < 1 || range.high <= range.low)
        throw CLI::ValidationError("--fit-range",
                                   "give two distances as LO:HI with 1 ≤ LO < HI, such as 8:512");
    return range;
}

std::string wrapped(std::string text)
{
    for (std::size_t start = 0; text.size() - start > lineWidth;) {
        const std::size_t space = text.rfind(' ', start + lineWidth);
        if (space == std::string::npos || space < start)
            break;
        text[space] = '\n';
        start = space + 1;
    }
    return text;
}

void addFitOptions(CLI::App& command, ReportOptions& options)
{
    command
        .add_option_function<std::string>(
            "--fit-range", [&options](const std::string& text) { options.fitRange = parseRange(text); },
            "The distances of the fit (default: 8 to half the length)")
        ->type_name("LO:HI");
    command.add_flag("--every-distance", options.everyDistance, "Fit every distance, without bins");
}

void addReportOptions(CLI::App& command, ReportOptions& options)
{
    addFitOptions(command, options);
    command.add_option("--curves", options.curves, "Write every head's pairs curve to this file")
        ->type_name("CSV");
    command
        .add_option_function<std::string>(
            "--table",
            [&options](const std::string& file) {
                checkUsage("--table", [&] { tableFormatOf(options.table = file); });
            },
            "Write the table of heads to this file, as .csv, .tex or .md")
        ->type_name("FILE");
    command.add_option("--top", options.top, "Only the N heads of that table that look farthest")
        ->type_name("N")
        ->check(positive())
        ->needs("--table");
    command.add_flag("--details", options.details,
                     "Also print the baseline, the atlas γ, its phase and what is predicted from it");
    command.add_flag("--all-intervals", options.allIntervals,
                     "The details, with the interval over the fitted points too");
    command.add_flag("--json", options.json, "Print the result, with every head, as JSON");
}

void reportProfile(const Profile& profile, const ReportOptions& options)
{
    const Sampling sampling = options.everyDistance ? Sampling::EveryDistance : Sampling::Binned;
    const Analysis analysis = analyse(profile, {options.fitRange, sampling}, consoleJob());
    if (!options.curves.empty())
        writeCurves(profile, options.curves);
    if (!options.table.empty())
        writeAtomically(options.table,
                        headTable(profile, analysis,
                                  options.top > 0 ? farthestHeads(analysis, options.top) : analysis.heads,
                                  tableFormatOf(options.table)));

    printNotes(profile.notes);
    if (options.fitRange && options.fitRange != analysis.pairs.fit.range)
        printNotes({formatted("this profile has distances up to {}, so the fit range was cut there.",
                              widestFitRange(profile).high)});
    const HeadResult* head =
        options.head ? &checkedHead(profile, analysis, options.head->first, options.head->second) : nullptr;
    if (const std::string remark = remarkOnExamples(profile); head && !remark.empty())
        printNotes({remark});
    if (head && !options.json) {
        printHead(profile, *head);
        return;
    }
    const Standing standing = standingOf(profile);
    if (options.json) {
        json::object result = profileJson(profile, analysis);
        result["standing"] = standingJson(standing);
        if (head)
            result["head"] = headStoryJson(profile, *head);
        printLine(toJsonText(result));
        return;
    }
    printSummary(profile, analysis, standing);
    if (options.details || options.allIntervals)
        printDetails(profile, analysis, options.allIntervals);
    else
        printRow("More", "--details adds the baseline, the atlas γ and its phase; --json has every head");
}

void printRow(std::string_view label, std::string_view text)
{
    printLine(formatted("{:<12}{}", label, oneLine(text)));
}

void printPrediction(const Prediction& prediction)
{
    printRow("γ_Padé", std::isnan(prediction.gammaPade)
                           ? "not applicable: the model has no rotary positions"
                           : formatted("{} for θ = {:.10g} at T = {} ({})", number(prediction.gammaPade),
                                       prediction.theta, prediction.length, standing::pade));
    if (std::isfinite(prediction.horizon))
        printRow("Horizon", formatted("{:.0f} tokens ({})", prediction.horizon, standing::horizon));
    if (std::isfinite(prediction.window))
        printRow(formatted("D_{:.4g}", prediction.share),
                 formatted("{:.0f} of T = {} tokens ({})", prediction.window, prediction.length,
                           standing::window));
}

std::string number(double value)
{
    return std::isfinite(value) ? formatted("{:.3f}", value) : "–";
}

} // namespace ga::app
