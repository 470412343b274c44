#pragma once

#include "core/decay/fit.h"

namespace ga {

/// Interpolates between ranks, as NumPy does. Missing values are left out; with none left, so is the result.
double quantile(std::vector<double> values, double share);

struct Quartiles {
    int count = 0;
    double lowest = noValue;
    double lower = noValue;
    double median = noValue;
    double upper = noValue;
    double highest = noValue;
};

/// Of the values that are not missing.
Quartiles quartilesOf(std::vector<double> values);

} // namespace ga
