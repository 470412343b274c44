#include "core/experiments/common/descriptor.h"
#include "core/base/limits.h"
#include "core/experiments/context/report.h"

namespace ga {
namespace {

Settings settingsOf(ContextRequest& request)
{
    return {
        .model = &request.profile.model,
        .engine = &request.profile.engine,
        .profile = &request.profile,
        .own = {
            {"--max-length",
             "The longest prompt; by default what the model was made for, times the factor of --rope",
             WholeValue{&request.maxLength, 1, limits::sequenceLength}, "Up to", "Longest prompt",
             "The model's length"},
            {"--rope",
             "Also measure under these scalings of the positions: linear, ntk or yarn",
             TextValue{&request.rope, "KIND:FACTOR,…", [](const std::string& text) { parseStretches(text); }},
             "Scalings",
             {},
             "Such as yarn:2, ntk:2"},
            {"--minutes", "Stop within this time; the same command goes on from there",
             AmountValue{&request.minutes, "min"}, "Stop after", "Time to spend"},
            {"--template", "Ask through the model's chat template, if it has one (the default)",
             SwitchValue{&request.useTemplate, "--no-template", "Ask in plain text", "Its own", "None"},
             "Template"},
        }};
}

const Described<ContextRequest, ContextResult> experiment({
    .words =
        {.name = "context",
         .summary = "Measure how much context a model really uses, and print the settings to run",
         .example = "context HuggingFaceTB/SmolLM2-135M-Instruct --out context.json",
         .title = "Useful context",
         .question = "How much context does it really use?",
         .method =
             "Hide eight facts and four random passages in ever longer text, and ask for them at its end. An "
             "answer counts if greedy decoding would give it.",
         .topic = Topic::Context,
         .place = 4,
         .headline = "Useful context"},
    .settings = settingsOf,
    .run = runContext,
    .seconds = contextSeconds,
    .write = writeContext,
    .read = readContext,
    .answer = answerContext,
    .headline = headlineContext,
    .explain = explainContext,
    .tables = tabulateContext,
    .lines = [](const ContextResult& result) { return result.lines; },
    .headField = retrievalField,
});

} // namespace
} // namespace ga
