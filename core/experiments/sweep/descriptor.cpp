#include "core/experiments/common/descriptor.h"
#include "core/experiments/sweep/report.h"

namespace ga {
namespace {

Settings settingsOf(SweepRequest& request)
{
    return {.model = &request.profile.model,
            .engine = &request.profile.engine,
            .profile = &request.profile,
            .own = {
                {"--theta-scale", "Multiples of the rotary base θ", ListValue{&request.scales, 1e-6, 1e6},
                 "θ scales", "Multiples of θ", "Such as 0.5, 1, 2"},
                fitRangeSetting(request.profile.fitRange),
            }};
}

const Described<SweepRequest, SweepResult> experiment({
    .words = {.name = "sweep",
              .summary = "Rescale a rotary model's θ, and see whether γ follows",
              .example = "sweep HuggingFaceTB/SmolLM2-135M-Instruct --theta-scale 0.25,1,4 --out sweep.json",
              .title = "θ sweep",
              .question = "Does θ really move γ?",
              .method = "Profile one rotary model on the same tokens at several multiples of its θ. Loss and "
                        "sink mass show when a rescale has simply broken it.",
              .topic = Topic::Context,
              .place = 5},
    .settings = settingsOf,
    .run = runSweep,
    .seconds = sweepSeconds,
    .write = writeSweep,
    .read = readSweep,
    .answer = answerSweep,
    .explain = explainSweep,
    .tables = tabulateSweep,
});

} // namespace
} // namespace ga
