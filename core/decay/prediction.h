#pragma once

#include "core/decay/fit.h"

namespace ga {

constexpr int defaultPadeLength = atlasRange.high;
constexpr double defaultWindowShare = 0.9;

/// γ_Padé = (2θ − T√2) / (2θ + T√2), for a rotary base θ at length T.
double padeGamma(double theta, double length = defaultPadeLength);
/// θ (1 − γ) √2 / (1 + γ), in tokens; missing unless −1 < γ < 1.
double horizon(double theta, double gamma);
/// D_f: the smallest D whose distances 1 … D hold `share` of the sum of d^−γ over 1 … `length`.
double windowFor(double gamma, int length, double share = defaultWindowShare);

/// How far each quantity can be trusted, to be shown wherever it is.
namespace standing {
constexpr std::string_view pade = "gets the centre of the atlas, not one model's value";
constexpr std::string_view horizon = "unvalidated; it only says something for a measured γ";
constexpr std::string_view window = "unvalidated";
} // namespace standing

/// What follows from θ and, if there is one, a measured γ. What does not apply is missing.
struct Prediction {
    double theta = noValue;
    int length = defaultPadeLength;
    double share = defaultWindowShare;
    double gammaPade = noValue;
    double horizon = noValue; ///< from γ_Padé it is just `length`
    double window = noValue;  ///< D_f
};

/// `theta` is missing for a model without rotary positions. The horizon and D_f use `measuredGamma` if it is
/// given, and γ_Padé if not.
Prediction predict(double theta, int length = defaultPadeLength, double share = defaultWindowShare,
                   double measuredGamma = noValue);

} // namespace ga
