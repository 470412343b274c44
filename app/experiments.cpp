#include "app/command.h"
#include "app/experiment_report.h"
#include "app/report.h"
#include "app/run_options.h"
#include "core/base/limits.h"
#include "core/io/files.h"

#include <CLI/App.hpp>
#include <CLI/ExtraValidators.hpp>

namespace ga::app {
namespace {

void addProfileOptions(CLI::App& command, ProfileRequest& request)
{
    addSourceOptions(command, request.input);
    addShapeOptions(command, request.input);
    addAnchorWidthOption(command, request.anchorWidth);
    addEngineOptions(command, request.engine);
}

void defineSweep(CLI::App& command)
{
    const auto request = std::make_shared<SweepRequest>();
    addModelOptions(command, request->profile.model)->required();
    addListOption(command, "--theta-scale", "Multiples of the rotary base θ", request->scales, 1e-6, 1e6);
    addProfileOptions(command, request->profile);
    command
        .add_option_function<std::string>(
            "--fit-range",
            [request](const std::string& text) { request->profile.fitRange = parseRange(text); },
            "The distances of the pairs fit (default: 8 to half the length)")
        ->type_name("LO:HI");
    defineExperiment(command, [request](const Job& job) { return runSweep(*request, job); });
}

void defineReach(CLI::App& command)
{
    const auto request = std::make_shared<ReachRequest>();
    const auto copy = std::make_shared<std::string>();
    StreamOptions& generated = request->generated;
    addModelOptions(command, request->model)
        ->description("A model's folder, or a Hugging Face id; without one, an ideal reader answers");
    addListOption(command, "--window", "Readers that see only the last so many tokens", request->windows, 1,
                  limits::sequenceLength);
    addListOption(command, "--decay",
                  "Readers whose weights are multiplied by this for each token of distance", request->decays,
                  0.001, 1.0);
    addSinkOptions(command, request->keepSink);
    CLI::Option* count = command.add_option("--count", generated.count, "How many streams to generate")
                             ->check(CLI::Range(1, limits::sequences))
                             ->capture_default_str();
    addListOption(command, "--filler", "Words between the first sentence and the question", generated.fillers,
                  4, limits::sequenceLength / 2);
    CLI::Option* share =
        command.add_option("--distractors", generated.distractorShare, "The share of streams that have one")
            ->check(CLI::Range(0.0, 1.0))
            ->capture_default_str();
    command
        .add_option("--streams", request->file, "Your own streams: JSON Lines with \"text\" and \"topic\"")
        ->type_name("FILE")
        ->excludes(count, share, "--filler");
    command.add_option("--write-streams", *copy, "Also write the generated streams, as --streams reads them")
        ->type_name("FILE")
        ->excludes("--streams");
    addSeedOption(command, request->seed);
    addEngineOptions(command, request->engine);
    defineExperiment(command, [request, copy](const Job& job) {
        if (!copy->empty())
            writeAtomically(*copy, streamsJsonLines(streamsFor(*request)));
        return runReach(*request, job);
    });
}

void defineWindowCost(CLI::App& command)
{
    const auto request = std::make_shared<WindowCostRequest>();
    addModelOptions(command, request->profile.model)->required();
    addListOption(command, "--window", "The windows to try; by default a search from 16 tokens up",
                  request->windows, 1, limits::sequenceLength);
    addSinkOptions(command, request->keepSink);
    for (CLI::Option* share : {command.add_option("--tolerance", request->tolerance,
                                                  "The rise in perplexity to accept; 0.01 is 1%"),
                               command.add_option("--share", request->share, "The f of D_f")})
        share->check(positive())->check(CLI::Range(0.0, 1.0))->capture_default_str();
    addProfileOptions(command, request->profile);
    defineExperiment(command, [request](const Job& job) { return runWindowCost(*request, job); });
}

void defineProbe(CLI::App& command)
{
    const auto request = std::make_shared<ProbeRequest>();
    addModelOptions(command, request->model)->required();
    addListOption(command, "--distance", "In tokens; by default 4, 8, … 2048, as far as the model goes",
                  request->distances, 2, limits::sequenceLength);
    command.add_option("--trials", request->trials, "Pairs to plant at each distance")
        ->check(CLI::Range(1, limits::sequences))
        ->capture_default_str();
    addSeedOption(command, request->seed);
    addEngineOptions(command, request->engine);
    defineExperiment(command, [request](const Job& job) { return runProbe(*request, job); });
}

const Command sweep("sweep", "Rescale a rotary model's θ, and see whether γ follows",
                    "sweep HuggingFaceTB/SmolLM2-135M-Instruct --theta-scale 0.25,1,4 --out sweep.json",
                    defineSweep);
const Command reach("reach", "Test how far back a window, a decay or full attention finds a fact",
                    "reach openai-community/gpt2 --window 16,64 --out reach.json", defineReach);
const Command windowCost("window-cost", "Measure what a shorter attention window costs in perplexity",
                         "window-cost openai-community/gpt2 --text book.txt --out cost.json",
                         defineWindowCost);
const Command probe("probe", "Find the heads that retrieve a planted token, and how far each reaches",
                    "probe openai-community/gpt2 --out probe.json", defineProbe);

} // namespace
} // namespace ga::app
