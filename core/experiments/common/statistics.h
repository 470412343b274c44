#pragma once

#include "core/corpus/input.h"
#include "core/decay/jackknife.h"
#include "core/model/pass.h"

namespace ga {

/// Asks, after every token but the last, for the one that follows.
std::vector<LogitRequest> nextTokenRequests(std::span<const std::int32_t> ids);
/// Each of the input's sequences, with those requests. They point into it.
std::vector<Sequence> lossSequences(const Input& input);
/// Of the first token that was asked for, in nats.
double logProbability(const NextToken& answer);
/// Each sequence's mean next-token loss, in nats, from the logits of nextTokenRequests().
std::vector<double> sequenceLosses(const NextTokens& nextTokens);

/// Wilson's 95% interval of a share of `count` trials.
Interval wilsonInterval(double share, int count);

/// How a model did, sequence by sequence.
struct Scores {
    std::vector<double> losses;         ///< of the next token, in nats
    std::vector<double> recalls;        ///< over all passages
    std::vector<double> recallsByDepth; ///< the mean over sequences, for each passage
};

/// A mean difference, with its interval over sequences.
struct Effect {
    double delta = 0;
    Interval ci;
};

/// `after` − `before`. Each sequence is set against itself, so how hard a text is does not widen the
/// interval.
Effect effectOf(std::span<const double> before, std::span<const double> after);

} // namespace ga
