#pragma once

#include "core/decay/fit.h"
#include "core/model/pass.h"

namespace ga {

/// Asks, after every token but the last, for the one that follows.
std::vector<Question> nextTokenQuestions(std::span<const std::int32_t> ids);
/// Of the question's first token, in nats.
double logProbability(const NextToken& answer);
/// Each sequence's mean next-token loss, in nats, from the answers to nextTokenQuestions().
std::vector<double> sequenceLosses(const Predictions& predictions);

double meanOf(std::span<const double> values);
/// The 95% percentile bootstrap of the mean, from 2,000 resamples. A single value has none.
Interval meanInterval(std::span<const double> values, std::uint64_t seed);
/// Wilson's 95% interval of a share of `count` trials.
Interval wilsonInterval(double share, int count);

} // namespace ga
