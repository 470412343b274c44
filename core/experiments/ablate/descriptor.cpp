#include "core/experiments/common/descriptor.h"
#include "core/experiments/ablate/report.h"

namespace ga {
namespace {

Settings settingsOf(AblationRequest& request)
{
    return {
        .model = &request.profile.model,
        .engine = &request.profile.engine,
        .profile = &request.profile,
        .own = {
            {.flag = "--head",
             .help = "The heads to take out together, each as its layer and its number, from 0",
             .value = TextValue{&request.heads, "L.H,…", [](const std::string& text) { parseHeads(text); }},
             .label = "Heads",
             .name = "Heads to ablate",
             .placeholder = "Such as 5.5, 6.9",
             .required = true},
            {"--by", "What replaces a head's output: its mean on the input, or zero",
             ChoiceValue{&request.method, {"mean", "zero"}}, "Replace by"},
        }};
}

const Described<AblationRequest, AblationResult> experiment({
    .words = {.name = "ablate",
              .summary = "Take heads out, and measure loss and recall beside as many random heads",
              .example = "ablate openai-community/gpt2 --head 5.1,5.5,6.9,7.2,7.10",
              .title = "Ablation",
              .question = "Does the model need these heads?",
              .method =
                  "Replace their output, and measure next-token loss and the recall of planted passages. "
                  "As many random heads are the control.",
              .topic = Topic::Heads,
              .place = 3},
    .settings = settingsOf,
    .run = runAblation,
    .seconds = ablationSeconds,
    .write = writeAblation,
    .read = readAblation,
    .answer = answerAblation,
    .explain = explainAblation,
    .tables = tabulateAblation,
});

} // namespace
} // namespace ga
