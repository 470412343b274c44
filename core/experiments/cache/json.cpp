#include "core/base/limits.h"
#include "core/experiments/cache/report.h"
#include "core/experiments/common/stored.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {

using namespace stored;

namespace {

json::value countOrNull(int count)
{
    return count > 0 ? json::value(count) : nullptr;
}

int countFrom(const JsonView& view)
{
    return view ? view.integer(1) : 0;
}

json::object rowJson(const CacheResult& result, const CacheRow& row)
{
    return {{"keys", textOrNull(row.types.keys)},
            {"values", textOrNull(row.types.values)},
            {"bytes", row.bytes},
            {"kl", row.kl},
            {"kl_ci", intervalJson(row.klCi)},
            {"same_top", row.sameTop},
            {"recall", row.recall},
            {"verdict", nameOf(result.verdict(row))},
            {"fits", countOrNull(row.fits)}};
}

CacheRow rowFrom(const JsonView& view, const CacheTypes& types)
{
    const CacheRow row{types,
                       exactly<std::uint64_t>(view["bytes"]),
                       within(view["kl"], 0),
                       intervalFrom(view["kl_ci"]),
                       share(view["same_top"]),
                       share(view["recall"]),
                       countFrom(view["fits"])};
    if (row.bytes == 0)
        view["bytes"].reject("must be above 0");
    return row;
}

} // namespace

void writeCache(json::object& root, const CacheResult& result)
{
    root["length"] = result.length;
    root["rotation"] = result.rotation;
    root["plan"] = nullptr;
    json::array types;
    for (const CacheRow& row : result.rows) {
        if (row.types.keys.empty())
            root["plan"] = rowJson(result, row);
        else
            types.emplace_back(rowJson(result, row));
    }
    root["types"] = std::move(types);
    json::array layers;
    for (const auto& [first, last, kl] : result.sensitivity.layers)
        layers.emplace_back(json::object{{"first", first}, {"last", last}, {"kl", kl}});
    root["sensitivity"] = {{"keys", result.sensitivity.keys},
                           {"values", result.sensitivity.values},
                           {"layers", std::move(layers)}};
    root["budget_gb"] = result.budget > 0 ? json::value(result.budget) : nullptr;
    root["trained_length"] = countOrNull(result.trainedLength);
    root["useful_length"] = countOrNull(result.usefulLength);
    const CacheRow& chosen = result.choice(llamaCppTakes);
    root["choice"] = {{"keys", chosen.types.keys},
                      {"values", chosen.types.values},
                      {"length", countOrNull(result.lengthFor(chosen))}};
    root["commands"] = linesJson(result.lines);
}

CacheResult readCache(const JsonView& root)
{
    const JsonView parts = root["sensitivity"];
    CacheResult result{.provenance = provenanceFrom(root),
                       .length = root["length"].integer(1, limits::sequenceLength),
                       .rotation = root["rotation"].flag(),
                       .sensitivity = {optionalNumber(parts["keys"]), optionalNumber(parts["values"])},
                       .budget = root["budget_gb"] ? within(root["budget_gb"], 0) : 0,
                       .trainedLength = countFrom(root["trained_length"]),
                       .usefulLength = countFrom(root["useful_length"]),
                       .lines = linesFrom(root["commands"])};
    for (const JsonView& view : itemsOf(root["types"], 1, std::size_t{2} * limits::experimentSettings)) {
        const std::vector<CacheTypes> types =
            parseCacheTypes(view["keys"].text() + '/' + view["values"].text());
        if (types.size() != 1)
            view.reject("must name one type for keys and one for values");
        result.rows.push_back(rowFrom(view, types[0]));
    }
    if (root["plan"])
        result.rows.push_back(rowFrom(root["plan"], {}));
    for (const JsonView& band : itemsOf(parts["layers"], 0, limits::experimentSettings)) {
        const int first = band["first"].integer(0, limits::layers);
        result.sensitivity.layers.push_back(
            {first, band["last"].integer(first, limits::layers), within(band["kl"], 0)});
    }
    return result;
}

} // namespace ga
