#include "core/experiments/wording.h"

#include "core/base/format.h"

#include <algorithm>

namespace ga {
namespace {

std::string gammaChange(const SweepPoint& low, const SweepPoint& high)
{
    const bool anchored =
        low.anchored && high.anchored && low.anchored->fit.valid() && high.anchored->fit.valid();
    const Fit& from = anchored ? low.anchored->fit : low.pairs.fit;
    const Fit& to = anchored ? high.anchored->fit : high.pairs.fit;
    if (!from.valid() || !to.valid())
        return "The input is too short for a γ.";
    return formatted("From θ × {} to θ × {}, the {} γ goes from {:.3f} ({} fit) to {:.3f} ({} fit), a change "
                     "of {:+.3f}. γ_Padé at T = {} changes by {:+.3f}.",
                     low.scale, high.scale, anchored ? "anchored" : "pairs", from.gamma, nameOf(from.grade()),
                     to.gamma, nameOf(to.grade()), to.gamma - from.gamma, low.padeLength,
                     high.gammaPade - low.gammaPade);
}

std::string paragraphOf(const SweepResult& result)
{
    const std::vector<SweepPoint>& points = result.points;
    if (points.size() == 1)
        return "One scale shows no trend. Give several to see whether θ moves γ.";
    std::string broken;
    std::vector<const SweepPoint*> whole;
    for (const SweepPoint& point : points) {
        if (result.broken(point))
            broken += formatted("{}× {}", broken.empty() ? "" : ", ", point.scale);
        else
            whole.push_back(&point);
    }
    const std::string text = gammaChange(points.front(), points.back());
    const std::string limit =
        formatted("{:g}% above that at θ × {}", 100 * SweepResult::brokenExcess, result.baseline().scale);
    if (broken.empty())
        return formatted("{} Perplexity is nowhere more than {}, so the model still works.", text, limit);
    return formatted(
        "{} But at θ {} perplexity is more than {}: there γ describes a broken model.{}", text, broken, limit,
        whole.size() > 1 ? " The other scales still work. " + gammaChange(*whole.front(), *whole.back())
                         : "");
}

std::string paragraphOf(const ReachResult& result)
{
    const ReaderResult& full = result.full();
    std::string text =
        formatted("Full attention finds the topic in {} of {} streams; chance is {}.",
                  percentText(full.greedy.hit), full.greedy.streams, percentText(result.chance()));
    if (full.randomTies.hit != full.greedy.hit)
        text += formatted(" Topic and distractor tie there, and the earliest wins; breaking ties at random "
                          "gives {}.",
                          percentText(full.randomTies.hit));
    const ReaderResult* widest = nullptr;
    const ReaderResult* decay = nullptr;
    for (const ReaderResult& reader : result.readers) {
        widest = reader.coverage.window > 0 ? &reader : widest;
        decay = reader.coverage.decay < 1 ? &reader : decay;
    }
    if (widest) {
        text += formatted(
            " The last {} tokens give {}, for {} of the comparisons", widest->coverage.window,
            percentText(widest->greedy.hit),
            percentText(static_cast<double>(widest->compared) / static_cast<double>(full.compared)));
        text += widest->truncated
                    ? formatted("; cutting the prompt to them gives {}.", percentText(widest->truncated->hit))
                    : ".";
    }
    if (decay)
        text +=
            formatted(" A decay of {} gives {}, and falls for the distractor in {} of the {} streams that "
                      "have one.",
                      decay->coverage.decay, percentText(decay->greedy.hit),
                      std::lround(decay->greedy.wrong * decay->greedy.streams), result.distracted);
    if (result.provenance.hasModel())
        text += full.coverage.keepSink ? " Every reader keeps the sink." : " The sink is not kept.";
    return text;
}

std::string paragraphOf(const WindowCostResult& result)
{
    const WindowPoint& enough = result.sufficient();
    const WindowPoint& full = result.full();
    const std::string within =
        formatted("within {:g}% of full perplexity ({:.2f}), with the sink {}", 100 * result.tolerance,
                  std::exp(full.loss), result.keepSink ? "kept" : "dropped");
    const std::string text =
        &enough == &full
            ? formatted("No window tried below the full {} tokens stays {}.", full.window, within)
            : formatted("The smallest window tried that stays {}, is {} of {} tokens. Its key-value cache "
                        "takes {} in place of {}.",
                        within, enough.window, full.window, formatBytes(enough.cacheBytes),
                        formatBytes(full.cacheBytes));
    const WindowPoint* predicted = result.predicted();
    if (!predicted)
        return text + " The input is too short for an anchored γ, so there is no D_f.";
    constexpr std::array<std::string_view, 4> verdicts{"", "it is too small", "it is about right",
                                                       "it is safe, but at least twice what is needed"};
    return formatted(
        "{} D_f ({}) is {}, for f = {}, T = {} and γ = {:.3f} ({} fit). It changes perplexity by "
        "{:+.2f}%: for this model and input {}.",
        text, standing::window, predicted->window - 1, result.prediction.share, result.prediction.length,
        result.anchored.gamma, nameOf(result.anchored.grade()), 100 * predicted->excess,
        verdicts[static_cast<int>(result.verdict())]);
}

std::string paragraphOf(const ProbeResult& result)
{
    constexpr std::size_t named = 5;
    const std::vector<const ProbedHead*> found = result.retrievers();
    std::string text = "No head finds what followed a repeated token.";
    if (!found.empty()) {
        std::string names;
        for (const ProbedHead* head : std::span(found).first(std::min(named, found.size())))
            names += formatted("{}{}.{}", names.empty() ? "" : ", ", head->layer, head->head);
        const auto farthest = std::ranges::count_if(
            found, [&](const ProbedHead* head) { return result.reach(*head) == result.distances.back(); });
        text =
            formatted("Of {} heads, {} can find what followed a repeated token, led by {}. At {} tokens, the "
                      "farthest tried, {} still can.",
                      result.heads.size(), found.size(), names, result.distances.back(),
                      farthest > 0 ? std::to_string(farthest) : "none");
    }
    const ProbePrediction& first = result.predictions.front();
    const ProbePrediction& last = result.predictions.back();
    text +=
        formatted(" At distance {} the repeat changes that token's log-probability by {:+.1f} nats, and it "
                  "is the model's first choice in {} of trials.",
                  result.distances.front(), first.lift(), percentText(first.hit));
    if (result.distances.size() > 1)
        text += formatted(" At {} that is {:+.1f} nats and {}.", result.distances.back(), last.lift(),
                          percentText(last.hit));
    return text;
}

} // namespace

std::string nameOf(const Restriction& coverage)
{
    if (coverage.window > 0)
        return formatted("Last {}", coverage.window);
    return coverage.decay < 1 ? formatted("Decay {}", coverage.decay) : "Full";
}

std::string_view nameOf(WindowVerdict verdict)
{
    constexpr std::array<std::string_view, 4> names{"none", "too small", "right", "too large"};
    return names[static_cast<int>(verdict)];
}

std::string subjectOf(const Provenance& provenance)
{
    return provenance.hasModel() ? provenance.model.name : "Ideal reader";
}

std::string percentText(double share)
{
    return formatted("{:.1f}%", 100 * share);
}

std::string explain(const ExperimentResult& result)
{
    return std::visit([](const auto& one) { return paragraphOf(one); }, result);
}

} // namespace ga
