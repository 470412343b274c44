#include "core/experiments/common/descriptor.h"
#include "core/experiments/plan/formats.h"
#include "core/experiments/plan/report.h"

namespace ga {
namespace {

Settings settingsOf(PlanRequest& request)
{
    constexpr int largestSink = 1024;
    ExportValue destination{&request.format, &request.exportPath, {}, exportFiles};
    for (const PlanFormat& format : planFormats())
        destination.formats.emplace_back(format.name);
    return {
        .model = &request.profile.model,
        .engine = &request.profile.engine,
        .profile = &request.profile,
        .own = {
            {"--tolerance", "Find the smallest cache that raises perplexity by at most this; 0.02 is 2%",
             ShareValue{&request.tolerance}, "Tolerance", "Plan's tolerance", "Not used"},
            {.flag = "--cache",
             .help = "The share of the full cache to keep, such as 0.25",
             .value = ShareValue{&request.cache},
             .label = "Cache",
             .name = "Cache to keep",
             .unless = "--tolerance",
             .required = true},
            {"--by", "What gets a window of its own: each key-value head, or each layer",
             ChoiceValue{&request.by, {"head", "layer"}}, "By", "Window by"},
            {"--recall", "The share of full attention's recall to keep; 0 goes by the text alone",
             ShareValue{&request.recallGoal, true}, "Recall", "Recall to keep"},
            {"--sink",
             "How many first tokens every head keeps (default: 1, or 32 if the model has sinks among those)",
             WholeValue{&request.sink, 0, largestSink}},
            {"--curve",
             "More shares of the cache to check, for the figure of cost",
             ListValue{&request.curve, 0.001, 1.0},
             "Also check",
             {},
             "Such as 0.15, 0.5"},
            {"--export",
             "Plan within what DuoAttention, MoA, vLLM or transformers can load, and write it there",
             destination, "Export"},
        }};
}

const Described<PlanRequest, PlanResult> experiment({
    .words = {.name = "plan",
              .summary = "Choose a window for each head to fit a smaller cache, and check it on other text",
              .example = "plan openai-community/gpt2 --cache 0.25 --text book.txt --out plan.json",
              .title = "Cache plan",
              .question = "How small can the cache be?",
              .method =
                  "Keep the whole context for the heads that recall needs, give each other head the window "
                  "that loses least, and check the plan on other text.",
              .topic = Topic::Cache,
              .place = 8},
    .settings = settingsOf,
    .run = runPlan,
    .seconds = planSeconds,
    .write = writePlan,
    .read = readPlan,
    .answer = judgePlan,
    .explain = explainPlan,
    .tables = tabulatePlan,
    .deliver = exportPlan,
});

} // namespace
} // namespace ga
