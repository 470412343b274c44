#include "core/experiments/common/descriptor.h"
#include "core/experiments/series/report.h"
#include "core/io/files.h"

namespace ga {
namespace {

Settings settingsOf(SeriesRequest& request)
{
    return {
        .model = &request.profile.model,
        .engine = &request.profile.engine,
        .profile = &request.profile,
        .own = {{"--revisions", "The branches or tags of a Hugging Face id that are its checkpoints",
                 TextValue{&request.revisions, "R,…", [](const std::string& text) { parseRevisions(text); }}},
                {"--head",
                 "The heads whose paths the figure series-heads shows (default: those that move most)",
                 TextValue{&request.heads, "L.H,…", [](const std::string& text) { parseHeads(text); }}},
                fitRangeSetting(request.profile.fitRange),
                {"--profiles", "Also keep each checkpoint's profile in this folder",
                 FolderValue{&request.profiles}},
                tableSetting(request.table, "Write a row for each step to this file")},
        .operands = {&request.names, "CHECKPOINTS",
                     "A trainer's output folder, a model with --revisions, or several profiles or models"},
        .audience = &request.audience};
}

std::string writeTable(const SeriesRequest& request, const SeriesResult& result)
{
    if (!request.table.empty())
        writeAtomically(request.table, seriesTable(result, tableFormatOf(request.table)));
    return {};
}

const Described<SeriesRequest, SeriesResult> experiment({
    .words =
        {.name = "series",
         .summary = "Follow γ and the induction heads through the checkpoints of a training run",
         .example =
             "series EleutherAI/pythia-70m --revisions step0,step512,step1000,step143000 --out series.json",
         .title = "Series",
         .question = "How did it change through training?",
         .topic = Topic::Compare,
         .place = 11},
    .settings = settingsOf,
    .run = runSeries,
    .seconds = seriesSeconds,
    .write = writeSeries,
    .read = readSeries,
    .answer = answerSeries,
    .tables = tabulateSeries,
    .deliver = writeTable,
});

} // namespace
} // namespace ga
