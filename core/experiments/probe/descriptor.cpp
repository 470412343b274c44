#include "core/experiments/common/descriptor.h"
#include "core/base/limits.h"
#include "core/experiments/probe/report.h"

namespace ga {
namespace {

Settings settingsOf(ProbeRequest& request)
{
    return {.model = &request.model,
            .engine = &request.engine,
            .own = {
                {"--distance",
                 "In tokens; by default 4, 8, … 2048, as far as the model goes",
                 ListValue{&request.distances, 2, limits::sequenceLength},
                 "Distances",
                 {},
                 "4, 8, … 2048"},
                {"--trials", "Pairs to plant at each distance",
                 WholeValue{&request.trials, 1, limits::sequences}, "Trials"},
                seedSetting(request.seed),
            }};
}

const Described<ProbeRequest, ProbeResult> experiment({
    .words = {.name = "probe",
              .summary = "Find the heads that retrieve a planted token, and how far each reaches",
              .example = "probe openai-community/gpt2 --out probe.json",
              .title = "Distance probe",
              .question = "Which heads retrieve, and from how far?",
              .method = "Plant a pair of tokens, repeat the first at a set distance, and see which heads "
                        "attend to the second.",
              .topic = Topic::Heads,
              .place = 2},
    .settings = settingsOf,
    .run = runProbe,
    .seconds = probeSeconds,
    .write = writeProbe,
    .read = readProbe,
    .answer = answerProbe,
    .explain = explainProbe,
    .tables = tabulateProbe,
    .headField = reachField,
});

} // namespace
} // namespace ga
