#pragma once

#include "core/attention/task.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace ga {

/// Asks for the logits of the token that follows one position.
struct LogitRequest {
    int position = 0;
    std::vector<std::int32_t> tokens; ///< whose logits are wanted
};

/// Its name in version 1.0.
using Question = LogitRequest;

struct NextToken {
    std::vector<float> logits;  ///< of the tokens that were asked for
    double logNormaliser = 0;   ///< a logit less this is a log-probability
    std::int32_t likeliest = 0; ///< in the whole vocabulary
};

struct Sequence {
    std::span<const std::int32_t> ids;
    std::vector<Tap> taps; ///< in order of query; read in every layer
    std::vector<LogitRequest> questions;
};

/// What to run through a model, and what to keep. Sequences may differ in length.
struct Pass {
    std::vector<Sequence> sequences;
    Restriction restriction; ///< applies in every layer

    struct Head {
        int layer = 0;
        int head = 0;
    };
    /// The head whose whole map to keep. The pass ends at its layer, and gives no logits.
    std::optional<Head> map;

    /// Called on the working thread with each layer's attention on each sequence. Within a layer, sequences
    /// come in order; layers interleave if the batch has to be split.
    std::function<void(int layer, int sequence, const AttentionSums&)> onAttention;
    /// Memory that the caller will come to hold during the pass, which the pass must leave free.
    std::uint64_t reservedBytes = 0;
};

/// By sequence, then by LogitRequest.
using Predictions = std::vector<std::vector<NextToken>>;

} // namespace ga
