#pragma once

#include "core/attention/task.h"
#include "core/model/facts.h"
#include "core/model/rotary.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace ga {

struct NextToken;

/// Asks for the logits of the token that follows one position.
struct LogitRequest {
    int position = 0;
    std::vector<std::int32_t> tokens;   ///< whose logits are wanted
    const NextToken* against = nullptr; ///< an earlier answer, with its `state`, to take the divergence from
};

/// A profile checks its loss at so many positions, which takes no memory worth planning for.
constexpr int lossSample = 128;

struct NextToken {
    std::vector<float> logits;  ///< of the tokens that were asked for
    double logNormaliser = 0;   ///< a logit less this is a log-probability
    std::int32_t likeliest = 0; ///< in the whole vocabulary
    /// What the output matrix read, if the pass keeps it. It stands for all the logits, in far less room.
    std::vector<float> state = {};
    double divergence = 0; ///< KL(the request's `against` ‖ this), in nats
};

/// What a layer caches.
enum class Cached { Keys, Values, Latent };

/// What a causal model is made to do otherwise on one sequence.
struct Intervention {
    /// By layer and key-value head, or empty. W keeps distances 0 … W − 1, and 0 means no window.
    std::vector<std::vector<int>> windows;
    int keptFirst = 0; ///< how many first tokens stay in sight of those windows
    /// Before rows are normalised, a weight is multiplied by decay^distance. The first token's is not, if it
    /// is kept.
    double decay = 1;

    struct Replacement {
        int layer = 0;
        int head = 0;
        std::vector<float> output; ///< [head size]: what the head gives at every position
    };
    std::vector<Replacement> replaced;
    /// The windows move in blocks of so many tokens: only a block's last query sees all W keys. Each window
    /// must be a multiple of it, and the first token be kept.
    int windowStep = 1;
    std::optional<Rotary> rotary = {}; ///< in place of that of the global layers
    /// Changes what a layer caches, in host memory, before any query reads it. Keys are rotated already.
    std::function<void(int layer, Cached, const Matrix& rows)> store = {};
};

/// The same window for every head; none for 0.
Intervention uniformWindow(const ModelFacts& model, int window, bool keepFirst);

struct Sequence {
    std::span<const std::int32_t> ids;
    std::vector<Tap> taps; ///< in order of query; read in every layer
    std::vector<LogitRequest> logitRequests;
    const Intervention* intervention = nullptr; ///< must outlive the pass
};

/// What to run through a model, and what to keep. Sequences may differ in length.
struct Pass {
    std::vector<Sequence> sequences;

    struct Head {
        int layer = 0;
        int head = 0;
        bool whole = true; ///< otherwise the taps are all that is wanted
    };
    /// The head whose whole map to keep. The pass ends at its layer, and gives no logits.
    std::optional<Head> map;

    /// Called on the working thread with each layer's attention on each sequence. Within a layer, sequences
    /// come in order; layers interleave if the batch has to be split.
    std::function<void(int layer, int sequence, const AttentionSums&)> onAttention;
    /// Memory that the caller will come to hold during the pass, which the pass must leave free.
    std::uint64_t reservedBytes = 0;
    /// Called like `onAttention`, with the heads' outputs [n, H × head size] before any is replaced.
    std::function<void(int layer, int sequence, const Matrix& outputs)> onOutputs = {};
    bool findsSinks = false; ///< further ones, which the sums then keep apart
    bool findsGlances = false;
    /// Called like `onAttention`, with what the scores are made from, in host memory. It has no values or
    /// taps.
    std::function<void(int layer, int sequence, const AttentionTask&)> onScores = {};
    bool keepsStates = false; ///< in each NextToken
};

/// By sequence, then by LogitRequest.
using NextTokens = std::vector<std::vector<NextToken>>;

} // namespace ga
