#pragma once

#include "core/profile/analysis.h"
#include "core/profile/field.h"

#include <QString>

namespace ga::ui {

/// One step of the tour: a head, the quantity that shows it best, and what to see in it.
struct TourStop {
    QString title;
    QString text;
    int cell = 0;
    Measure measure = Measure::Gamma;
};

/// The head of exampleMap(), and then a local head, a far-reaching one, the sink and the uniform baseline,
/// each found in the profile's numbers.
std::vector<TourStop> tourOf(const Analyzer& analyzer, const Analysis& analysis);

} // namespace ga::ui
