#include "core/experiments/common/descriptor.h"
#include "core/base/limits.h"
#include "core/experiments/window_cost/report.h"

namespace ga {
namespace {

Settings settingsOf(WindowCostRequest& request)
{
    return {.model = &request.profile.model,
            .engine = &request.profile.engine,
            .profile = &request.profile,
            .own = {
                {"--window",
                 "The windows to try; by default a search from 16 tokens up",
                 ListValue{&request.windows, 1, limits::sequenceLength},
                 "Windows",
                 {},
                 "A search from 16 up"},
                {"--tolerance", "The rise in perplexity to accept; 0.01 is 1%",
                 ShareValue{&request.tolerance}, "Tolerance"},
                {"--share", "The f of D_f", ShareValue{&request.share}},
                sinkSetting(request.keepSink),
            }};
}

const Described<WindowCostRequest, WindowCostResult> experiment({
    .words = {.name = "window-cost",
              .summary = "Measure what a shorter attention window costs in perplexity",
              .example = "window-cost openai-community/gpt2 --text book.txt --out cost.json",
              .title = "Window cost",
              .question = "What would a shorter window cost?",
              .method = "Measure next-token loss as the window shrinks, find the smallest that is enough, "
                        "and check D_f against it.",
              .topic = Topic::Cache,
              .place = 9},
    .settings = settingsOf,
    .run = runWindowCost,
    .seconds = windowCostSeconds,
    .write = writeWindowCost,
    .read = readWindowCost,
    .answer = answerWindowCost,
    .explain = explainWindowCost,
    .tables = tabulateWindowCost,
});

} // namespace
} // namespace ga
