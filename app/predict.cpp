#include "app/command.h"
#include "app/console.h"
#include "app/report.h"
#include "core/atlas/forecast.h"
#include "core/atlas/published.h"
#include "core/base/format.h"
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/profile/output.h"
#include "core/source/model_source.h"

namespace ga::app::predict_command {
namespace {

struct Options {
    ModelReference model;
    std::optional<double> theta;
    std::optional<double> gamma;
    int length = defaultPadeLength;
    double share = defaultWindowShare;
    bool json = false;
};

void requireBetween(const char* flag, std::optional<double> value, double low, double high)
{
    if (value && !(*value > low && *value < high))
        throw CLI::ValidationError(flag, formatted("give a number above {:g} and below {:g}", low, high));
}

void printAtlas(const Forecast& result)
{
    const auto& [prediction, measured, placement, error] = result;
    if (placement.nearest.empty())
        return;
    printRow("Atlas", formatted("{} is above {:.0f}% of the {} published γ's on text",
                                measured ? "γ" : "γ_Padé", placement.percentile, placement.count));
    if (measured)
        printRow("", std::string(textsDiffer));
    for (const Measurement& near : placement.nearest)
        printRow(&near == placement.nearest.data() ? "Nearest" : "",
                 formatted("{}  {:<6}  {}", number(near.gamma), nameOf(near.grade()), near.name));
    printRow("Error",
             formatted("on {} Phase A rows, γ_Padé is off by a median {:.1f}%; guessing {} for all, by "
                       "{:.1f}%",
                       error.count, 100 * error.pade, number(error.constantGuess), 100 * error.constant));
}

void run(const Options& options)
{
    if (options.model.model.empty() && !options.theta)
        throw CLI::ValidationError("give a model, a config file or --theta");
    requireBetween("--theta", options.theta, 0, 1e30);
    requireBetween("--gamma", options.gamma, -ForecastRequest::largestGamma, ForecastRequest::largestGamma);
    requireBetween("--share", options.share, 0, 1);

    json::value name;
    double theta = options.theta.value_or(noValue);
    if (!options.theta) {
        const ModelSource source(options.model, consoleJob(), Need::Config);
        const ModelFacts facts = describeModel(source.config()).facts;
        printNotes(source.config().notes);
        name = source.name();
        theta = facts.theta.value_or(noValue);
        if (!facts.rotaryScaling.empty())
            printNotes({formatted("γ_Padé knows only θ, and not this model's {} rotary scaling.",
                                  facts.rotaryScaling)});
    }
    const Forecast result = forecast({theta, options.length, options.share, options.gamma.value_or(noValue)});
    const Prediction& prediction = result.prediction;
    if (options.json) {
        printLine(toJsonText(json::object{{"model", name},
                                          {"theta", theta},
                                          {"length", prediction.length},
                                          {"gamma_pade", prediction.gammaPade},
                                          {"measured_gamma", orNull(options.gamma)},
                                          {"unvalidated", unvalidatedJson(prediction)},
                                          {"atlas_percentile", result.placement.percentile}}));
        return;
    }
    if (name.is_string())
        printRow("Model", name.get_string());
    printPrediction(prediction);
    printAtlas(result);
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    CLI::Option* model =
        command.add_option("MODEL", options->model.model, "A model, as profile takes it, or its config.json");
    command.add_option("--revision", options->model.revision, "A branch, tag or commit of the id")
        ->needs(model);
    command.add_option("--base", options->model.base, "The base, if MODEL is an adapter")
        ->type_name("MODEL")
        ->needs(model);
    command.add_option("--theta", options->theta, "A rotary base θ, in place of a model")->excludes(model);
    command.add_option("--length", options->length, "The length T")
        ->check(CLI::Range(1, limits::sequenceLength))
        ->capture_default_str();
    command.add_option("--gamma", options->gamma, "A measured γ, for the horizon and D_f (default: γ_Padé)");
    command.add_option("--share", options->share, "The share f of attention that the window D_f holds")
        ->capture_default_str();
    command.add_flag("--json", options->json, "Print JSON");
    command.callback([options] { run(*options); });
}

const Command predictCommand(Command::Group::Atlas, "predict",
                             "Predict γ from a model's config or from θ, without weights",
                             "predict --theta 10000 --length 2000", define);

} // namespace
} // namespace ga::app::predict_command
