#include "core/base/format.h"
#include "core/experiments/reach/report.h"

namespace ga {

using namespace cells;

std::string answerReach(const ReachResult& result)
{
    const ReaderResult& full = result.full();
    std::string text =
        formatted("Full attention finds the topic in {} of {} streams; chance is {}.",
                  percentText(full.greedy.hit), full.greedy.streams, percentText(result.chance()));
    const ReaderResult* widest = nullptr;
    for (const ReaderResult& reader : result.readers)
        widest = reader.coverage.window > 0 ? &reader : widest;
    if (!widest)
        return text;
    return formatted(
        "{} The last {} tokens give {}, for {} of the comparisons{}.", text, widest->coverage.window,
        percentText(widest->greedy.hit),
        percentText(static_cast<double>(widest->compared) / static_cast<double>(full.compared)),
        widest->truncated ? "; cutting the prompt to them gives " + percentText(widest->truncated->hit) : "");
}

std::string explainReach(const ReachResult& result)
{
    const ReaderResult& full = result.full();
    std::string text;
    if (full.randomTies.hit != full.greedy.hit)
        text += formatted(" Under full attention topic and distractor tie, and the earliest wins; breaking "
                          "ties at random gives {}.",
                          percentText(full.randomTies.hit));
    const ReaderResult* decay = nullptr;
    for (const ReaderResult& reader : result.readers)
        decay = reader.coverage.decay < 1 ? &reader : decay;
    if (decay)
        text +=
            formatted(" A decay of {} gives {}, and falls for the distractor in {} of the {} streams that "
                      "have one.",
                      decay->coverage.decay, percentText(decay->greedy.hit),
                      std::lround(decay->greedy.wrong * decay->greedy.streams), result.distracted);
    if (result.provenance.hasModel())
        text += full.coverage.keepSink ? " Every reader keeps the sink." : " The sink is not kept.";
    return text.erase(0, 1);
}

std::vector<ResultTable> tabulateReach(const ReachResult& result)
{
    const bool model = result.provenance.hasModel();
    ResultTable overall{"Readers",
                        {"Reader", "Hit", "Interval, %", "Wrong", "Empty", "Sampled hit",
                         model ? "Prompt cut" : "Random ties", "Compared"}};
    ResultTable byDistance{"Hits by distance", {"Reader"}};
    for (const Range& bucket : result.buckets)
        byDistance.columns.push_back(formatted("{}…{}", bucket.low, bucket.high));
    for (const ReaderResult& reader : result.readers) {
        const ResultCell name{nameOf(reader.coverage), static_cast<double>(overall.rows.size())};
        const ResultCell cut = reader.truncated ? percent(reader.truncated->hit) : ResultCell();
        overall.rows.push_back({name, percent(reader.greedy.hit), ends(reader.greedy.hitInterval(), 100, 1),
                                percent(reader.greedy.wrong), percent(reader.greedy.empty),
                                percent(reader.sampled.hit), model ? cut : percent(reader.randomTies.hit),
                                fixed(static_cast<double>(reader.compared), 0)});
        std::vector<ResultCell>& row = byDistance.rows.emplace_back(1, name);
        for (const AnswerShares& bucket : reader.buckets)
            row.push_back(
                {formatted("{:.0f}% ({})", 100 * bucket.hit, ends(bucket.hitInterval(), 100, 0).text),
                 bucket.hit});
    }
    return {overall, byDistance};
}

} // namespace ga
