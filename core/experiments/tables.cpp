#include "core/base/format.h"
#include "core/experiments/statistics.h"
#include "core/experiments/wording.h"

namespace ga {
namespace {

const ResultCell noCell{"–"};

ResultCell fixed(double value, int decimals = 3)
{
    return std::isfinite(value) ? ResultCell{formatted("{:.{}f}", value, decimals), value} : noCell;
}

ResultCell percent(double share)
{
    return {percentText(share), share};
}

/// A change in perplexity, which a broken model makes too large to write out.
ResultCell change(double share)
{
    return {share < 9 ? formatted("{:+.2f}%", 100 * share) : formatted("× {:.3g}", 1 + share), share};
}

ResultCell ends(Interval interval, double scale, int decimals)
{
    if (!interval.valid())
        return noCell;
    return {formatted("{:.{}f}…{:.{}f}", scale * interval.low, decimals, scale * interval.high, decimals),
            interval.width()};
}

ResultCell graded(const Fit& fit)
{
    return fit.valid() ? ResultCell{formatted("{:.3f} {}", fit.gamma, nameOf(fit.grade())), fit.gamma}
                       : noCell;
}

std::vector<ResultTable> tabulate(const SweepResult& result)
{
    ResultTable table{
        "Scales",
        {"Scale", "θ", "Anchored γ", "Interval", "γ_Padé", "Pairs γ", "Sink", "Loss", "Perplexity"}};
    for (const SweepPoint& point : result.points) {
        ResultCell perplexity = change(result.excess(point));
        perplexity.text += result.broken(point) ? " broken" : "";
        table.rows.push_back({{formatted("× {}", point.scale), point.scale},
                              {formatted("{:.8g}", point.theta), point.theta},
                              point.anchored ? graded(point.anchored->fit) : noCell,
                              point.anchored ? ends(point.anchored->ci, 1, 2) : noCell,
                              fixed(point.gammaPade),
                              graded(point.pairs.fit),
                              fixed(point.sinkMass),
                              fixed(point.loss),
                              perplexity});
    }
    return {table};
}

std::vector<ResultTable> tabulate(const ReachResult& result)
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
        const ResultCell cut = reader.truncated ? percent(reader.truncated->hit) : noCell;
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

std::vector<ResultTable> tabulate(const WindowCostResult& result)
{
    ResultTable table{"Windows", {"Window", "Loss", "Perplexity", "Change", "Interval, %", "Cache"}};
    for (const WindowPoint& point : result.points) {
        ResultCell window = fixed(point.window, 0);
        window.text += &point == &result.full() ? " (full)" : "";
        window.text += &point == result.predicted() ? " (D_f)" : "";
        table.rows.push_back({window,
                              fixed(point.loss),
                              fixed(std::exp(point.loss), 2),
                              change(point.excess),
                              &point == &result.full() ? noCell : ends(point.excessCi, 100, 2),
                              {formatBytes(point.cacheBytes), static_cast<double>(point.cacheBytes)}});
    }
    return {table};
}

std::vector<ResultTable> tabulate(const ProbeResult& result)
{
    ResultTable heads{"Heads", {"Head", "Reach"}};
    ResultTable predictions{
        "Predictions", {"Distance", "First choice", "Interval, %", "Log-probability", "Without the repeat"}};
    for (std::size_t index = 0; index < result.distances.size(); ++index) {
        const ProbePrediction& prediction = result.predictions[index];
        heads.columns.push_back(formatted("At {}", result.distances[index]));
        predictions.rows.push_back({fixed(result.distances[index], 0), percent(prediction.hit),
                                    ends(wilsonInterval(prediction.hit, result.trials), 100, 1),
                                    fixed(prediction.logProbability, 2),
                                    fixed(prediction.controlLogProbability, 2)});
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

} // namespace

std::vector<ResultTable> tablesOf(const ExperimentResult& result)
{
    return std::visit([](const auto& one) { return tabulate(one); }, result);
}

} // namespace ga
