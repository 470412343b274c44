#pragma once

#include "core/decay/range.h"

#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace ga {

/// A number that is missing. It is written as null in JSON, as an empty cell in CSV and as a dash on screen.
constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

/// Attention at or below this is left out of every fit.
constexpr double attentionFloor = 1e-30;
constexpr int minimumBins = 4;
constexpr int minimumPoints = 3;
/// The distances that the atlas was fitted on.
constexpr Range atlasRange{30, 2000};

struct CurvePoint {
    double distance = 0;
    double attention = 0;
};
/// In order of distance.
using Curve = std::vector<CurvePoint>;

struct Interval {
    double low = noValue;
    double high = noValue;

    bool valid() const { return std::isfinite(low) && std::isfinite(high); }
    double width() const { return high - low; }
    bool spans(double value) const { return low <= value && value <= high; }
};

/// From worst to best. `None` is for a missing R².
enum class Grade { None, Poor, Coarse, Good };
/// Good above 0.95, coarse from 0.85, poor below.
Grade gradeOf(double r2);
/// "good", "coarse", "poor" or "no fit".
std::string_view nameOf(Grade grade);

enum class Phase { A, B, Undecided };
/// A below 1 and B above. Undecided if the interval spans 1 or there is no γ.
Phase phaseOf(double gamma, Interval interval = {});
/// "Phase A", "Phase B" or "undecided".
std::string_view nameOf(Phase phase);

/// The line A(d) = exp(logScale) · d^−γ, and how well it fits.
struct PowerLaw {
    double gamma = noValue;
    double logScale = noValue;
    double r2 = noValue; ///< also missing for a flat curve, whose γ is 0

    bool valid() const { return std::isfinite(gamma); }
    Grade grade() const { return gradeOf(r2); }
    double at(double distance) const { return std::exp(logScale - gamma * std::log(distance)); }
};

/// A power law with what it was fitted to. With too few points, it has the points and no γ.
struct Fit : PowerLaw {
    Range range;
    Curve points;
    std::vector<double> residuals; ///< per point: log A − log of the line
    double deltaR2 = noValue;      ///< R² minus that of an exponential on the same points
};

enum class Sampling { Binned, EveryDistance };

/// The points of `attention[d]` inside `range` that lie above the floor: one for each quarter-octave bin, or
/// for each distance.
Curve samplePoints(std::span<const double> attention, Range range, Sampling sampling);
/// Fits `attention[d]` on `range`. There is no γ with fewer than `minimumBins` points.
Fit fitCurve(std::span<const double> attention, Range range, Sampling sampling = Sampling::Binned);
/// Fits those of the points that lie in `range`, without bins. The fit's range is that of these points.
Fit fitPoints(const Curve& curve, Range range = atlasRange);

} // namespace ga
