#include "core/experiments/common/descriptor.h"
#include "core/base/limits.h"
#include "core/experiments/reach/report.h"

namespace ga {
namespace {

Settings settingsOf(ReachRequest& request)
{
    StreamOptions& generated = request.generated;
    return {
        .model = &request.model,
        .engine = &request.engine,
        .standIn = "Ideal reader",
        .own = {
            {"--window", "Readers that see only the last so many tokens",
             ListValue{&request.windows, 1, limits::sequenceLength}, "Windows", "Readers' windows", "None"},
            {"--decay",
             "Readers whose weights are multiplied by this for each token of distance",
             ListValue{&request.decays, 0.001, 1.0},
             "Decays",
             {},
             "None"},
            {"--streams",
             "Your own streams: JSON Lines with \"text\" and \"topic\"",
             FileValue{&request.file, false, "JSON Lines (*.jsonl *.json *.txt)"},
             "Streams",
             {},
             "Generated tickets"},
            {"--count",
             "How many streams to generate",
             WholeValue{&generated.count, 1, limits::sequences},
             "Count",
             "Stream count",
             {},
             "--streams"},
            {"--filler", "Words between the first sentence and the question",
             ListValue{&generated.fillers, 4, limits::sequenceLength / 2}, "Filler", "Filler words",
             "Such as 8, 40", "--streams"},
            {.flag = "--distractors",
             .help = "The share of streams that have one",
             .value = ShareValue{&generated.distractorShare, true},
             .label = "Distractors",
             .unless = "--streams"},
            {.flag = "--write-streams",
             .help = "Also write the generated streams, as --streams reads them",
             .value = FileValue{&request.copy, true},
             .unless = "--streams"},
            sinkSetting(request.keepSink),
            seedSetting(request.seed),
        }};
}

const Described<ReachRequest, ReachResult> experiment({
    .words = {.name = "reach",
              .summary = "Test how far back a window, a decay or full attention finds a fact",
              .example = "reach openai-community/gpt2 --window 16,64 --out reach.json",
              .title = "Reach",
              .question = "How far back is a fact found?",
              .method = "Readers with a window, a decay or full attention are asked for the topic that a "
                        "ticket began with. The ideal reader needs no download.",
              .topic = Topic::Context,
              .place = 6},
    .settings = settingsOf,
    .run = runReach,
    .seconds = reachSeconds,
    .write = writeReach,
    .read = readReach,
    .answer = answerReach,
    .explain = explainReach,
    .tables = tabulateReach,
});

} // namespace
} // namespace ga
