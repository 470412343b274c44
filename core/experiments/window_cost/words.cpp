#include "core/base/format.h"
#include "core/experiments/window_cost/report.h"

#include <array>

namespace ga {

using namespace cells;

std::string answerWindowCost(const WindowCostResult& result)
{
    const WindowPoint& enough = result.sufficient();
    const WindowPoint& full = result.full();
    const std::string within =
        formatted("within {:g}% of full perplexity ({:.2f}), with the sink {}", 100 * result.tolerance,
                  std::exp(full.loss), result.keepSink ? "kept" : "dropped");
    if (&enough == &full)
        return formatted("No window tried below the full {} tokens stays {}.", full.window, within);
    return formatted("The smallest window tried that stays {}, is {} of {} tokens. Recall was not tested.",
                     within, enough.window, full.window);
}

std::string explainWindowCost(const WindowCostResult& result)
{
    const WindowPoint& enough = result.sufficient();
    const WindowPoint& full = result.full();
    const std::string text =
        &enough == &full
            ? ""
            : formatted("Its key-value cache takes {} in place of {}. That holds at {} tokens: on longer "
                        "sequences the same window may cost much more. ",
                        formatBytes(enough.cacheBytes), formatBytes(full.cacheBytes), full.window);
    const WindowPoint* predicted = result.predicted();
    if (!predicted)
        return text + "The input is too short for an atlas γ, so there is no D_f.";
    constexpr std::array<std::string_view, 4> verdicts{"", "it is too small", "it is about right",
                                                       "it is safe, but at least twice what is needed"};
    return formatted("{}D_f ({}) is {}, for f = {}, T = {} and γ = {:.3f} ({} fit). It changes perplexity by "
                     "{:+.2f}%: for this model and input {}.",
                     text, standing::window, predicted->window - 1, result.prediction.share,
                     result.prediction.length, result.anchored.gamma, nameOf(result.anchored.grade()),
                     100 * predicted->excess, verdicts[static_cast<int>(result.verdict())]);
}

std::vector<ResultTable> tabulateWindowCost(const WindowCostResult& result)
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
                              &point == &result.full() ? ResultCell() : ends(point.excessCi, 100, 2),
                              {formatBytes(point.cacheBytes), static_cast<double>(point.cacheBytes)}});
    }
    return {table};
}

} // namespace ga
