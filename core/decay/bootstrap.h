#pragma once

#include "core/decay/fit.h"

/// 95% percentile intervals of γ, from 2,000 resamples that are the same on every run.
namespace ga {

/// Resamples the fitted points. A resample that holds only one of them has no slope, and is left out.
Interval pointInterval(const Fit& fit);

/// Resamples sequences. One object serves every curve of a profile, so all heads share the same resamples.
class SequenceBootstrap {
public:
    explicit SequenceBootstrap(int sequences);

    /// `values` is [sequences, columns], and the fitted point i follows column `columnOf[i]`: a resample
    /// scales the point as it scales that column's mean. There is no interval from a single sequence.
    Interval interval(const Fit& fit, std::span<const int> columnOf, std::span<const float> values) const;

private:
    int m_sequences;
    /// [distinct resamples, sequences]: each sequence's share. Four sequences have only 35 distinct ones.
    std::vector<float> m_shares;
    std::vector<int> m_rows; ///< for each resample, its row of m_shares
};

} // namespace ga
