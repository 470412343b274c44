#include "core/experiments/common/descriptor.h"
#include "core/experiments/diff/report.h"
#include "core/io/files.h"

namespace ga {
namespace {

Settings settingsOf(DiffRequest& request)
{
    return {.model = &request.profile.model,
            .engine = &request.profile.engine,
            .profile = &request.profile,
            .own = {fitRangeSetting(request.profile.fitRange),
                    tableSetting(request.table, "Write the ranked heads to this file")},
            .operands = {&request.names, "PAIR",
                         "A, then B: each a saved profile or a model. Every difference is B − A", 2}};
}

std::string writeTable(const DiffRequest& request, const DiffResult& result)
{
    if (!request.table.empty())
        writeAtomically(request.table, diffTable(result, tableFormatOf(request.table)));
    return {};
}

const Described<DiffRequest, DiffResult> experiment({
    .words = {.name = "diff",
              .summary = "Say what changed from A to B, head by head, with intervals",
              .example = "diff runs/checkpoint-500 runs/checkpoint-1000 --sequences 8 --out diff.json",
              .title = "Changes",
              .question = "What changed?",
              .place = 100,
              .compares = true},
    .settings = settingsOf,
    .run = runDiff,
    .seconds = diffSeconds,
    .write = writeDiff,
    .read = readDiff,
    .explain = explainDiff,
    .tables = tabulateDiff,
    .deliver = writeTable,
});

} // namespace
} // namespace ga
