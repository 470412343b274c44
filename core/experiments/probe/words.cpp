#include "core/base/format.h"
#include "core/experiments/probe/report.h"

#include <algorithm>

namespace ga {

using namespace cells;

std::string answerProbe(const ProbeResult& result)
{
    constexpr std::size_t named = 5;
    const std::vector<const ProbedHead*> found = result.retrievers();
    if (found.empty())
        return "No head finds what followed a repeated token.";
    std::string names;
    for (const ProbedHead* head : std::span(found).first(std::min(named, found.size())))
        names += formatted("{}{}.{}", names.empty() ? "" : ", ", head->layer, head->head);
    const auto farthest = std::ranges::count_if(
        found, [&](const ProbedHead* head) { return result.reach(*head) == result.distances.back(); });
    return formatted("Of {} heads, {} can find what followed a repeated token, led by {}. At {} tokens, the "
                     "farthest tried, {} still can.",
                     result.heads.size(), found.size(), names, result.distances.back(),
                     farthest > 0 ? std::to_string(farthest) : "none");
}

std::string explainProbe(const ProbeResult& result)
{
    const ProbePrediction& first = result.predictions.front();
    const ProbePrediction& last = result.predictions.back();
    std::string text =
        formatted("The repeat changes that token's log-probability by {:+.1f} nats at distance {}",
                  first.lift(), result.distances.front());
    text += result.distances.size() > 1
                ? formatted(", and by {:+.1f} at {}.", last.lift(), result.distances.back())
                : ".";
    text += " One token among random ones is a weak cue, which even a model that recalls well seldom acts "
            "on: its useful context says how far it recalls.";
    return text;
}

std::vector<ResultTable> tabulateProbe(const ProbeResult& result)
{
    ResultTable heads{"Heads", {"Head", "Reach"}};
    ResultTable predictions{"Predictions", {"Distance", "Log-probability", "Without the repeat", "Gain"}};
    for (std::size_t index = 0; index < result.distances.size(); ++index) {
        const ProbePrediction& prediction = result.predictions[index];
        heads.columns.push_back(formatted("At {}", result.distances[index]));
        predictions.rows.push_back({fixed(result.distances[index], 0), fixed(prediction.logProbability, 2),
                                    fixed(prediction.controlLogProbability, 2), fixed(prediction.lift(), 2)});
    }
    for (const ProbedHead* head : result.retrievers()) {
        std::vector<ResultCell> row{
            {formatted("{}.{}", head->layer, head->head), static_cast<double>(head - result.heads.data())},
            fixed(result.reach(*head), 0)};
        for (const double attention : head->attention)
            row.push_back(fixed(attention, 2));
        heads.rows.push_back(std::move(row));
    }
    return heads.rows.empty() ? std::vector{predictions} : std::vector{heads, predictions};
}

} // namespace ga
