#pragma once

#include "core/atlas/measurement.h"

namespace ga {

/// Which measurements are shown. Whatever is empty lets everything through.
struct AtlasFilter {
    std::string search; ///< words that must all occur in the name, id, family or type, in any letter case
    std::string family;
    std::optional<AttentionKind> attention;
    std::optional<bool> moe;
    std::optional<PositionScheme> position;
    std::optional<Grade> grade;
    std::optional<Corpus> corpus;
    std::optional<Source> source;
    std::optional<Phase> phase = {}; ///< of a model, by the mean of its measurements that pass the rest

    bool operator==(const AtlasFilter&) const = default;
};

std::vector<Measurement> filtered(std::span<const Measurement> measurements, const AtlasFilter& filter);

/// The families that occur, in alphabetical order.
std::vector<std::string> familiesOf(std::span<const Measurement> measurements);

/// Null if no measurement has this key.
const Measurement* findMeasurement(std::span<const Measurement> measurements, std::string_view key);

} // namespace ga
