#include "core/experiments/plan/planner.h"

#include "core/base/error.h"

#include <cmath>
#include <map>
#include <ranges>

namespace ga {
namespace {

/// The most of a budget that recall may claim. With none left for the others, the model would not work at
/// all.
constexpr double recallsPart = 0.75;
constexpr double forbidden = std::numeric_limits<double>::infinity();

int reachOf(const AttentionLayer& layer, int length)
{
    return layer.window > 0 ? std::min(layer.window, length) : length;
}

/// Of one key-value head.
std::uint64_t bytesOf(const AttentionLayer& layer, int window, int sink, int length)
{
    return cachedNumberBytes * layer.cachedSize * std::min(window + sink, reachOf(layer, length));
}

/// The windows to choose from: four to an octave from 8, and last the whole length.
std::vector<int> ladderFor(const Evidence& evidence, const PlanRules& rules)
{
    int widest = evidence.length - rules.sink - 1;
    for (const LayerFacts& layer : evidence.model.layerFacts)
        widest = rules.slidingStays && layer.window > 0 ? std::min(widest, layer.window) : widest;
    std::vector<int> ladder;
    for (int rung = 0; ladder.empty() || ladder.back() < widest / rules.step * rules.step; ++rung) {
        const auto steps = static_cast<int>(std::ceil(8 * std::exp2(rung / 4.0) / rules.step));
        const int window = std::min(steps, std::max(1, widest / rules.step)) * rules.step;
        if (ladder.empty() || window > ladder.back())
            ladder.push_back(window);
    }
    ladder.push_back(evidence.length);
    return ladder;
}

/// The key-value heads that get one window: one, or a whole layer's.
struct Unit {
    AttentionLayer layer;
    int firstHead = 0;
    int heads = 0;
    double passage = 0;
    std::vector<double> bytes; ///< by rung
    std::vector<double> lost;  ///< by rung: the attention that falls outside, or `forbidden`
    std::size_t rung = 0;
};

std::vector<Unit> unitsOf(const Evidence& evidence, const PlanRules& rules, const std::vector<int>& ladder)
{
    std::vector<Unit> units;
    for (const AttentionLayer& layer : attentionLayers(evidence.model)) {
        const int size = rules.byLayer ? layer.kvHeads : 1;
        for (int first = 0; first < layer.kvHeads; first += size) {
            Unit& unit = units.emplace_back(layer, first, size);
            const auto heads = std::span(evidence.heads[layer.number]).subspan(first, size);
            for (const HeadEvidence& head : heads)
                unit.passage += head.passage;
            const int reach = reachOf(layer, evidence.length);
            for (const int window : ladder) {
                unit.bytes.push_back(
                    static_cast<double>(size * bytesOf(layer, window, rules.sink, evidence.length)));
                const double sinkLost = rules.sink == 0 ? 1 - 1.0 * window / reach : 0;
                double& lost = unit.lost.emplace_back();
                for (const HeadEvidence& head : window + rules.sink < reach ? heads : heads.first(0))
                    lost += head.beyond[window] + sinkLost * head.sink;
            }
            if (rules.slidingStays && layer.window > 0)
                unit.lost.back() = forbidden;
        }
    }
    return units;
}

/// The strongest first.
std::vector<Unit*> retrieversAmong(std::vector<Unit>& units, double share)
{
    std::vector<Unit*> ranked;
    double wanted = 0;
    for (Unit& unit : units) {
        ranked.push_back(&unit);
        wanted += share * unit.passage;
    }
    std::ranges::stable_sort(ranked, std::greater(), &Unit::passage);
    std::size_t count = 0;
    while (count < ranked.size() && wanted > 0)
        wanted -= ranked[count++]->passage;
    ranked.resize(count);
    return ranked;
}

void addHeads(std::vector<HeadId>& heads, const Unit& unit)
{
    for (int head = 0; head < unit.heads; ++head)
        heads.push_back({unit.layer.number, unit.firstHead + head});
}

/// `windowOf(layer, head)` may be wider than the layer sees.
template <typename WindowOf>
CachePlan planOf(const Evidence& evidence, int sink, const WindowOf& windowOf)
{
    CachePlan plan{evidence.length, sink, std::vector<std::vector<int>>(evidence.model.layers)};
    for (const AttentionLayer& layer : attentionLayers(evidence.model)) {
        const int reach = reachOf(layer, plan.length);
        for (int head = 0; head < layer.kvHeads; ++head) {
            const int window = windowOf(layer.number, head);
            plan.windows[layer.number].push_back(window + sink < reach ? window : reach);
            plan.bytes += bytesOf(layer, window, sink, plan.length);
            plan.fullBytes += bytesOf(layer, reach, sink, plan.length);
        }
    }
    return plan;
}

/// Gives each unit a rung, within the rules.
class Allotment {
public:
    Allotment(const Evidence& evidence, const PlanRules& rules)
        : m_levels(rules.levels), m_ladder(ladderFor(evidence, rules)),
          m_units(unitsOf(evidence, rules, m_ladder))
    {
        for (Unit& unit : m_units) {
            m_fullBytes += unit.bytes.back();
            const bool joins =
                !m_groups.empty() && m_levels != Levels::Any &&
                (m_levels == Levels::OneAndFull || m_groups.back()[0]->layer.number == unit.layer.number);
            (joins ? m_groups.back() : m_groups.emplace_back()).push_back(&unit);
        }
    }

    std::vector<Unit>& units() { return m_units; }
    double fullBytes() const { return m_fullBytes; }
    int windowOf(const Unit& unit) const { return m_ladder[unit.rung]; }

    double leastBytes() const
    {
        double bytes = 0;
        for (const Unit& unit : m_units)
            bytes += unit.lost.front() == forbidden ? unit.bytes.back() : unit.bytes.front();
        return bytes;
    }

    /// Puts a price on bytes, and finds by bisection the lowest at which everyone's own best choice fits.
    void spend(double budget)
    {
        constexpr int steps = 40;
        double low = -40;
        double high = 60;
        for (int step = 0; step < steps; ++step) {
            const double middle = (low + high) / 2;
            (chooseAt(std::exp2(middle) / m_fullBytes) <= budget ? high : low) = middle;
        }
        for (double left = budget - chooseAt(std::exp2(high) / m_fullBytes); widen(left);) {
        }
    }

private:
    using Levels = PlanRules::Levels;
    using Group = std::vector<Unit*>;

    /// Each group takes the one or two rungs that suit it best. Returns the bytes of all.
    double chooseAt(double price)
    {
        const std::size_t last = m_ladder.size() - 1;
        const auto burden = [&](const Unit* unit, std::size_t rung) {
            return unit->lost[rung] + price * unit->bytes[rung];
        };
        double bytes = 0;
        for (const Group& group : m_groups) {
            std::tuple<double, std::size_t, std::size_t> best{forbidden, last, last};
            for (std::size_t narrow = 0; narrow <= last; ++narrow) {
                for (std::size_t wide = m_levels == Levels::OneAndFull ? last : narrow;
                     wide <= (m_levels == Levels::Any ? narrow : last); ++wide) {
                    double sum = 0;
                    for (const Unit* unit : group)
                        sum += std::min(burden(unit, narrow), burden(unit, wide));
                    best = std::min(best, {sum, narrow, wide});
                }
            }
            const auto [sum, narrow, wide] = best;
            for (Unit* unit : group) {
                unit->rung = burden(unit, wide) < burden(unit, narrow) ? wide : narrow;
                bytes += unit->bytes[unit->rung];
            }
        }
        return bytes;
    }

    /// Uses some of what a price leaves over: the units of a group that share a rung move up together.
    bool widen(double& left)
    {
        struct Move {
            double worth = 0;
            double bytes = 0;
            Group units;
            std::size_t rung = 0;
        } best;
        for (const Group& group : m_groups) {
            std::map<std::size_t, Group> byRung;
            for (Unit* unit : group)
                byRung[unit->rung].push_back(unit);
            for (const auto& [from, units] : byRung) {
                for (std::size_t to = from + 1; to < m_ladder.size(); ++to) {
                    double saved = 0;
                    double bytes = 0;
                    for (const Unit* unit : units) {
                        saved += unit->lost[from] - unit->lost[to];
                        bytes += unit->bytes[to] - unit->bytes[from];
                    }
                    if (bytes > 0 && bytes <= left && saved / bytes > best.worth)
                        best = {saved / bytes, bytes, units, to};
                }
            }
        }
        for (Unit* unit : best.units)
            unit->rung = best.rung;
        left -= best.bytes;
        return !best.units.empty();
    }

    Levels m_levels;
    std::vector<int> m_ladder;
    std::vector<Unit> m_units;
    std::vector<Group> m_groups;
    double m_fullBytes = 0;
};

} // namespace

std::vector<HeadId> retrievalHeads(const Evidence& evidence, bool byLayer, double share)
{
    std::vector<Unit> units = unitsOf(evidence, {byLayer}, {});
    std::vector<HeadId> heads;
    for (const Unit* unit : retrieversAmong(units, share))
        addHeads(heads, *unit);
    return heads;
}

double smallestShare(const Evidence& evidence, const PlanRules& rules)
{
    const Allotment allotment(evidence, rules);
    return allotment.leastBytes() / allotment.fullBytes();
}

double smallestShareWithRecall(const Evidence& evidence, const PlanRules& rules)
{
    Allotment allotment(evidence, rules);
    double claimed = 0;
    for (const Unit* unit : retrieversAmong(allotment.units(), evidence.neededShare))
        claimed += unit->bytes.back() - unit->bytes.front();
    return std::min(1.0, (allotment.leastBytes() + claimed / recallsPart) / allotment.fullBytes());
}

CachePlan choosePlan(const Evidence& evidence, const PlanRules& rules, double share)
{
    Allotment allotment(evidence, rules);
    const double budget = std::round(share * allotment.fullBytes());
    if (budget < allotment.leastBytes())
        fail("at {} tokens the smallest such plan takes {:.1f}% of the cache. Allow that much, or use a "
             "longer "
             "length.",
             evidence.length, std::ceil(1000 * allotment.leastBytes() / allotment.fullBytes()) / 10);

    std::vector<HeadId> forRecall;
    int needed = 0;
    double room = (share < 1 ? recallsPart : 1) * (budget - allotment.leastBytes());
    for (Unit* unit : retrieversAmong(allotment.units(), evidence.neededShare)) {
        needed += unit->heads;
        if (const double more = unit->bytes.back() - unit->bytes.front();
            more <= room && unit->lost.back() != forbidden) {
            room -= more;
            std::fill(unit->lost.begin(), unit->lost.end() - 1, forbidden);
            addHeads(forRecall, *unit);
        }
    }
    allotment.spend(budget);

    std::map<HeadId, int> windows;
    for (const Unit& unit : allotment.units())
        windows[{unit.layer.number, unit.firstHead}] = allotment.windowOf(unit);
    CachePlan plan = planOf(evidence, rules.sink, [&](int layer, int head) {
        return windows.at({layer, rules.byLayer ? 0 : head});
    });
    plan.forRecall = std::move(forRecall);
    plan.neededForRecall = needed;
    return plan;
}

CachePlan uniformPlan(const Evidence& evidence, int window, int sink)
{
    return planOf(evidence, sink, [&](int /*layer*/, int /*head*/) { return window; });
}

int uniformWindowFor(const Evidence& evidence, const CachePlan& plan)
{
    const auto wider = std::views::iota(2, plan.length + 1);
    const auto fits = [&](int window) {
        return uniformPlan(evidence, window, plan.sink).bytes <= plan.bytes;
    };
    return 1 + static_cast<int>(std::ranges::partition_point(wider, fits) - wider.begin());
}

} // namespace ga
