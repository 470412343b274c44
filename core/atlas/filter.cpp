#include "core/atlas/filter.h"

#include "core/atlas/summary.h"
#include "core/atlas/text.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace ga {
namespace {

template <typename Wanted, typename Actual>
bool allows(const std::optional<Wanted>& wanted, const Actual& actual)
{
    return !wanted || *wanted == actual;
}

bool hasWords(const Measurement& measurement, std::string_view words)
{
    const AtlasModel& model = measurement.model;
    const std::string text =
        folded(measurement.name + ' ' + model.id + ' ' + model.family + ' ' + model.type);
    return std::ranges::all_of(std::views::split(words, ' '), [&](const auto& word) {
        return text.find(std::string_view(word.begin(), word.end())) != std::string::npos;
    });
}

} // namespace

std::vector<Measurement> filtered(std::span<const Measurement> measurements, const AtlasFilter& filter)
{
    const std::string words = folded(filter.search);
    std::vector<Measurement> kept;
    for (const Measurement& measurement : measurements) {
        const AtlasModel& model = measurement.model;
        if (allows(filter.corpus, measurement.corpus) && allows(filter.source, measurement.source) &&
            allows(filter.grade, measurement.grade()) && allows(filter.attention, model.attention()) &&
            allows(filter.moe, model.moe) && allows(filter.position, model.position) &&
            (filter.family.empty() || filter.family == model.family) && hasWords(measurement, words))
            kept.push_back(measurement);
    }
    if (!filter.phase)
        return kept;
    std::set<std::string> keys;
    for (const ModelGammas& model : gammasByModel(kept)) {
        if (phaseOf(model.mean) == filter.phase)
            keys.insert(model.keys.begin(), model.keys.end());
    }
    std::erase_if(kept, [&](const Measurement& one) { return !keys.contains(one.key); });
    return kept;
}

std::vector<std::string> familiesOf(std::span<const Measurement> measurements)
{
    std::vector<std::string> families;
    for (const Measurement& measurement : measurements) {
        const std::string& family = measurement.model.family;
        if (!family.empty() && std::ranges::find(families, family) == families.end())
            families.push_back(family);
    }
    std::ranges::sort(families, {}, folded);
    return families;
}

const Measurement* findMeasurement(std::span<const Measurement> measurements, std::string_view key)
{
    const auto found = std::ranges::find(measurements, key, &Measurement::key);
    return found == measurements.end() ? nullptr : &*found;
}

} // namespace ga
