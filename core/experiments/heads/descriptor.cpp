#include "core/experiments/common/descriptor.h"
#include "core/experiments/heads/report.h"

namespace ga {
namespace {

Settings settingsOf(HeadsRequest& request)
{
    return {.model = &request.profile.model,
            .engine = &request.profile.engine,
            .profile = &request.profile,
            .own = {{"--threshold", "The share of a head's attention that earns it a role",
                     ShareValue{&request.threshold}, "Threshold"}}};
}

const Described<HeadsRequest, HeadsResult> experiment({
    .words = {.name = "heads",
              .summary = "Find the previous-token, duplicate-token, induction and sink heads",
              .example = "heads openai-community/gpt2 --add",
              .title = "Roles",
              .question = "What does each head do?",
              .method = "Feed random tokens twice, and see which heads look at the previous token, at its "
                        "earlier copy, or at what followed that. The input shows which rest on the sink.",
              .topic = Topic::Heads,
              .place = 1},
    .settings = settingsOf,
    .run = runHeads,
    .seconds = headsSeconds,
    .write = writeHeads,
    .read = readHeads,
    .answer = answerHeads,
    .explain = explainHeads,
    .tables = tabulateHeads,
    .headField = roleField,
});

} // namespace
} // namespace ga
