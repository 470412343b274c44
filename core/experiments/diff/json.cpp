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

json::array placesJson(const std::vector<Example>& examples)
{
    json::array list;
    for (const auto& [sequence, query, key, weight] : examples)
        list.emplace_back(json::object{
            {"sequence", sequence}, {"query", query}, {"key", key}, {"weight", rounded(weight, 4)}});
    return list;
}

std::vector<Example> placesFrom(const JsonView& list)
{
    std::vector<Example> examples;
    for (const JsonView& view : itemsOf(list, 0, limits::experimentSettings))
        examples.push_back({view["sequence"].integer(0, limits::sequences),
                            view["query"].integer(0, limits::sequenceLength),
                            view["key"].integer(0, limits::sequenceLength),
                            static_cast<float>(within(view["weight"], 0, 1e4))});
    return examples;
}

json::object movedJson(const MovedHead& head)
{
    json::object item{{"layer", head.layer}, {"head", head.head}};
    for (const auto& [key, side] : {std::pair("gained", &head.gained), {"lost", &head.lost}})
        item[key] = {{"passages", placesJson(side->strongest)}, {"tokens", placesJson(side->at)}};
    json::object maps{{"sequence", head.sequence}, {"positions", listJson(head.positions)}};
    for (const auto& [key, weights] : {std::pair("a", &head.a), {"b", &head.b}}) {
        json::array& list = maps[key].emplace_array();
        for (const float weight : *weights)
            list.emplace_back(std::round(1e4 * weight) / 1e4);
    }
    item["maps"] = std::move(maps);
    return item;
}

MovedHead movedFrom(const JsonView& view, const Diff& diff)
{
    MovedHead head{view["layer"].integer(), view["head"].integer()};
    if (std::ranges::none_of(diff.heads, [&](const HeadDiff& one) {
            return one.layer == head.layer && one.head == head.head;
        }))
        view.reject("names a head that the model does not have");
    for (const auto& [key, side] : {std::pair("gained", &head.gained), {"lost", &head.lost}})
        *side = {.strongest = placesFrom(view[key]["passages"]), .at = placesFrom(view[key]["tokens"])};
    const JsonView maps = view["maps"];
    head.sequence = maps["sequence"].integer(0, limits::sequences);
    for (const JsonView& position : itemsOf(maps["positions"], 0, limits::experimentSettings))
        head.positions.push_back(position.integer(0, limits::sequenceLength));
    const std::size_t cells = head.positions.size() * head.positions.size();
    for (const auto& [key, weights] : {std::pair("a", &head.a), {"b", &head.b}}) {
        for (const JsonView& weight : itemsOf(maps[key], cells, cells))
            weights->push_back(static_cast<float>(share(weight)));
    }
    return head;
}

void addExplained(json::object& root, const DiffResult& result)
{
    json::array explained;
    std::ranges::transform(result.explained, std::back_inserter(explained), movedJson);
    root["explained"] = std::move(explained);
    root["private_text"] = result.privateText;
    json::array pieces;
    for (const auto& [place, text] : result.excerpts.pieces)
        pieces.emplace_back(json::array{place.first, place.second, text});
    if (!pieces.empty())
        root["excerpts"] = std::move(pieces);
}

void readExplained(DiffResult& result, const JsonView& root)
{
    if (!root["explained"])
        return;
    for (const JsonView& view :
         itemsOf(root["explained"], 0, result.diff.hasMovement() ? limits::experimentSettings : 0))
        result.explained.push_back(movedFrom(view, result.diff));
    result.privateText = root["private_text"].flag();
    for (const JsonView& piece : root["excerpts"] ? root["excerpts"].items() : std::vector<JsonView>()) {
        const std::vector<JsonView> parts = itemsOf(piece, 3, 3);
        result.excerpts.pieces[{parts[0].integer(), parts[1].integer()}] = parts[2].text();
    }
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
    root["loss"] = {{"a", diff.loss.a},
                    {"b", diff.loss.b},
                    {"delta", diff.loss.delta()},
                    {"ci", intervalJson(diff.loss.ci)}};
    root["layers"] = diff.layers;
    json::array heads;
    json::array curves;
    for (const HeadDiff* head : diff.leading()) {
        json::object item{{"layer", head->layer},
                          {"head", head->head},
                          {"moved", head->moved},
                          {"control", head->control},
                          {"stands_out", diff.hasControl() ? json::value(head->standsOut()) : nullptr}};
        for (const auto& [key, value] : shiftJson(head->shifts[Measure::Gamma]))
            item[key] = value;
        item["poor_fit"] = head->doubtful;
        addShifts(item, head->shifts, 1);
        heads.emplace_back(std::move(item));
        curves.emplace_back(json::object{{"a", curveJson(head->a)}, {"b", curveJson(head->b)}});
    }
    root["heads"] = std::move(heads);
    root["curves"] = std::move(curves);
    addExplained(root, result);
}

DiffResult readDiff(const JsonView& root)
{
    Diff diff{.paired = root["paired"].flag(),
              .sequences = root["sequences"].integer(1),
              .ranges = {distancesFrom(root["range"]), rangeFrom(root["anchored_range"])},
              .model = shiftsFrom(root, root["pairs"]),
              .layers = root["layers"].integer(1, limits::layers)};
    const JsonView loss = root["loss"];
    diff.loss = {
        .a = optionalNumber(loss["a"]), .b = optionalNumber(loss["b"]), .ci = intervalFrom(loss["ci"])};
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
        if (items[0]["moved"])
            diff.heads.back().moved = share(item["moved"]);
        if (items[0]["control"])
            diff.heads.back().control = share(item["control"]);
    }
    std::ranges::sort(diff.heads, {}, [](const HeadDiff& head) { return HeadId{head.layer, head.head}; });
    for (HeadId last{-1}; const HeadDiff& head : diff.heads) {
        if (head.head != (head.layer == last.layer ? last.head + 1 : 0))
            root["heads"].reject("must list every head once");
        last = {head.layer, head.head};
    }
    DiffResult result{provenanceFrom(root), sideFrom(root["a"]), sideFrom(root["b"]), std::move(diff)};
    readExplained(result, root);
    return result;
}

} // namespace ga
