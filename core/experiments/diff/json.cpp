#include "core/base/limits.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/diff/report.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {

using namespace stored;

namespace {

constexpr std::array<std::string_view, comparedMeasures.size()> keys{"pairs", "anchored", "sink_mass",
                                                                     "span90"};

json::object shiftJson(const Shift& shift)
{
    return {{"a", shift.a}, {"b", shift.b}, {"delta", shift.delta()},     {"ci", intervalJson(shift.ci)},
            {"p", shift.p}, {"q", shift.q}, {"changed", shift.changed()}, {"rounding", shift.rounding}};
}

Shift shiftFrom(const JsonView& view)
{
    if (!view)
        return {};
    const auto chance = [](const JsonView& value) { return value ? share(value) : noValue; };
    return {.a = optionalNumber(view["a"]),
            .b = optionalNumber(view["b"]),
            .rounding = within(view["rounding"], 0),
            .ci = intervalFrom(view["ci"]),
            .p = chance(view["p"]),
            .q = chance(view["q"])};
}

/// From measure number `first` on. One that neither profile has is null.
void addShifts(json::object& object, const Shifts& shifts, std::size_t first)
{
    for (std::size_t index = first; index < keys.size(); ++index) {
        const Shift& shift = shifts.all[index];
        object[keys[index]] =
            index > 0 && std::isnan(shift.a) && std::isnan(shift.b) ? json::value() : shiftJson(shift);
    }
}

Shifts shiftsFrom(const JsonView& object, const JsonView& pairs)
{
    Shifts shifts{{shiftFrom(pairs)}};
    for (std::size_t index = 1; index < keys.size(); ++index)
        shifts.all[index] = shiftFrom(object[keys[index]]);
    return shifts;
}

json::array curveJson(const Curve& curve)
{
    json::array points;
    for (const auto [distance, attention] : curve)
        points.emplace_back(json::array{rounded(distance, 6), rounded(attention, 6)});
    return points;
}

Curve curveFrom(const JsonView& list)
{
    Curve curve;
    for (const JsonView& point : itemsOf(list, 0, binOf(limits::sequenceLength) + 1)) {
        const std::vector<JsonView> both = itemsOf(point, 2, 2);
        curve.push_back({within(both[0], curve.empty() ? 1 : curve.back().distance, limits::sequenceLength),
                         within(both[1], attentionFloor / 2, 2)});
    }
    return curve;
}

json::object sideJson(const DiffSide& side)
{
    return {{"name", side.name}, {"fingerprint", textOrNull(side.fingerprint)}, {"input", side.input}};
}

DiffSide sideFrom(const JsonView& view)
{
    return {view["name"].text(), view["fingerprint"].textOr(""), view["input"].text()};
}

} // namespace

void writeDiff(json::object& root, const DiffResult& result)
{
    const Diff& diff = result.diff;
    root["direction"] = "B - A";
    root["a"] = sideJson(result.a);
    root["b"] = sideJson(result.b);
    root["paired"] = diff.paired;
    root["sequences"] = diff.sequences;
    root["sequences_needed"] = orNull(diff.sequencesNeeded);
    root["false_discovery_rate"] = falseDiscoveryRate;
    root["range"] = rangeJson(diff.ranges.pairs);
    root["anchored_range"] = rangeJson(diff.ranges.anchored);
    addShifts(root, diff.model, 0);
    root["layers"] = diff.layers;
    json::array heads;
    json::array curves;
    for (const HeadDiff* head : diff.ranked()) {
        json::object item{{"layer", head->layer}, {"head", head->head}};
        for (const auto& [key, value] : shiftJson(head->shifts[Measure::Gamma]))
            item[key] = value;
        item["poor_fit"] = head->doubtful;
        addShifts(item, head->shifts, 1);
        heads.emplace_back(std::move(item));
        curves.emplace_back(json::object{{"a", curveJson(head->a)}, {"b", curveJson(head->b)}});
    }
    root["heads"] = std::move(heads);
    root["curves"] = std::move(curves);
}

DiffResult readDiff(const JsonView& root)
{
    Diff diff{.paired = root["paired"].flag(),
              .sequences = root["sequences"].integer(1),
              .ranges = {distancesFrom(root["range"]), rangeFrom(root["anchored_range"])},
              .model = shiftsFrom(root, root["pairs"]),
              .layers = root["layers"].integer(1, limits::layers)};
    if (root["sequences_needed"])
        diff.sequencesNeeded = root["sequences_needed"].integer(2);
    const std::vector<JsonView> items = root["heads"].items();
    const std::vector<JsonView> curves = itemsOf(root["curves"], items.size(), items.size());
    for (std::size_t index = 0; index < items.size(); ++index) {
        const JsonView& item = items[index];
        diff.heads.push_back({item["layer"].integer(0, diff.layers - 1),
                              item["head"].integer(0, limits::heads - 1), shiftsFrom(item, item),
                              item["poor_fit"].flag(), curveFrom(curves[index]["a"]),
                              curveFrom(curves[index]["b"])});
    }
    std::ranges::sort(diff.heads, {}, [](const HeadDiff& head) { return HeadId{head.layer, head.head}; });
    for (HeadId last{-1}; const HeadDiff& head : diff.heads) {
        if (head.head != (head.layer == last.layer ? last.head + 1 : 0))
            root["heads"].reject("must list every head once");
        last = {head.layer, head.head};
    }
    return {provenanceFrom(root), sideFrom(root["a"]), sideFrom(root["b"]), std::move(diff)};
}

} // namespace ga
