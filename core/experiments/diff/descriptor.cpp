#include "core/experiments/common/descriptor.h"
#include "core/base/limits.h"
#include "core/experiments/diff/report.h"
#include "core/io/files.h"

namespace ga {
namespace {

Settings settingsOf(DiffRequest& request)
{
    return {
        .model = &request.profile.model,
        .engine = &request.profile.engine,
        .profile = &request.profile,
        .own = {fitRangeSetting(request.profile.fitRange),
                tableSetting(request.table, "Write the ranked heads to this file"),
                {"--top", "Only the first N heads in a .tex or .md table",
                 WholeValue{&request.top, 1, limits::layers * limits::heads}},
                {"--moved", "Run the models of saved profiles again, to measure how much attention moved",
                 FlagValue{&request.rerun}},
                {"--control", "Also change A's weights at random by as much, and say which heads stand out",
                 FlagValue{&request.control}}},
        .operands = {&request.names, "PAIR",
                     "A, then B: each a saved profile or a model. Every difference is B − A", 2}};
}

std::string writeTable(const DiffRequest& request, const DiffResult& result)
{
    if (!request.table.empty())
        writeAtomically(request.table,
                        diffTable(result, tableFormatOf(request.table), std::nullopt, request.top));
    return {};
}

const Described<DiffRequest, DiffResult> experiment({
    .words = {.name = "diff",
              .summary = "Say how much of each head's attention moved from A to B, and where to",
              .example = "diff runs/checkpoint-500 runs/checkpoint-1000 --sequences 8 --out diff.json",
              .title = "Changes",
              .question = "What changed?",
              .topic = Topic::Compare,
              .place = 10},
    .settings = settingsOf,
    .run = runDiff,
    .seconds = diffSeconds,
    .write = writeDiff,
    .read = readDiff,
    .answer = answerDiff,
    .explain = explainDiff,
    .tables = tabulateDiff,
    .deliver = writeTable,
});

} // namespace
} // namespace ga
