#pragma once

#include "core/attention/matrix.h"

#include <span>
#include <vector>

/// What an attention kernel is given, and what it gives back. H is heads and n is tokens.
namespace ga {

/// One weight, P[query, key], to read from every head.
struct Tap {
    int query = 0;
    int key = 0;
};

/// The key that one query favours among some. Without any, its weight is 0.
struct Glance {
    static constexpr int far = 64; ///< the least distance of a far one

    int key = 0;
    float weight = 0;
};

/// One layer's attention on one sequence.
struct AttentionTask {
    Matrix queries;      ///< [n, H × head size]
    Matrix keys, values; ///< [n, key heads × head size, or value size]
    Matrix output;       ///< [n, H × value size]. If it is empty, so may `values` be.
    int heads = 0;
    bool encoder = false;

    float scale = 1;
    float cap = 0;
    int window = 0;
    std::span<const float> slopes;  ///< [H] or empty: a score loses slope × distance
    std::span<const float> keyBias; ///< [H, n] or empty: added to every score of a key

    std::span<const Tap> taps; ///< in order of query
    int mapHead = -1;          ///< the head whose whole map to keep

    // An Intervention's, on top of the model's own.
    std::span<const int> keyWindows = {}; ///< [key heads] or empty; 0 for none
    int keptFirst = 0;
    double decay = 1;

    bool chunked = false; ///< `window` does not slide: a query sees back to the last multiple of it
    std::span<const float> offsetBias =
        {}; ///< [H, 2n − 1] or empty: added to a score, by n − 1 + key − query
    std::span<const float> sinkLogits = {}; ///< [H] or empty: a causal head's learned sink
    bool findsSinks = false;                ///< further ones, by the rule of sink_rule.h
    int windowStep = 1;                     ///< an Intervention's
    bool findsGlances = false;

    int length() const { return queries.rows; }
    int headSize() const { return queries.columns / heads; }
    int valueSize() const { return output.columns / heads; }
    int keyHeads() const { return keys.columns / headSize(); }
    /// The tokens 1 … innerEnd() − 1 are the inner ones. The others are always sinks.
    int innerEnd() const { return encoder && length() > 1 ? length() - 1 : length(); }
    /// The model's own window; n if there is none.
    int reach() const;
    /// The window of `keyWindows`; n if there is none.
    int keyWindow(int keyHead) const;
    /// What one query sees of such a window.
    int windowAt(int query, int keyWindow) const
    {
        return keyWindow < length() ? keyWindow - (windowStep - 1 - query % windowStep) : keyWindow;
    }
    /// What a score loses for each token of distance.
    float slope(int head, bool sink) const;
};

/// What is left of one layer's attention on one sequence.
struct AttentionSums {
    explicit AttentionSums(const AttentionTask& task);

    std::vector<double>
        distance;            ///< [H, innerEnd() − 1]: the sum of the pairs at each distance, without sinks
    std::vector<float> sink; ///< [H, n]: each query's weight on the tokens that are sinks
    std::vector<float> lastToken;   ///< [H, n]: the part of that on an encoder's last token; else empty
    std::vector<float> learnedSink; ///< [H, n]: the weight on a learned sink, which is no token; else empty
    std::vector<double> behind,
        ahead;                 ///< an encoder's `distance`, of keys up to the query and of keys from it on
    std::vector<int> sinkKeys; ///< the inner keys that were found to be sinks, in order
    std::vector<double> sinkTotals; ///< for each, its weight summed over the heads and the inner queries
    std::vector<float> furtherSink; ///< [H, n]: the part of `sink` on those; empty if none were looked for
    std::vector<float> entropy;     ///< [H, n]; not finite if the scores overflowed
    std::vector<int> peak;          ///< [H, n]: the distance to each query's strongest key other than a sink
    std::vector<float> taps;        ///< [H, taps]
    std::vector<float> map;         ///< [n, n], if one was asked for
    /// [H, n], if they were asked for: among the keys but the sinks and the query's own, and among the far
    /// ones.
    std::vector<Glance> glances, farGlances;
};

/// How one layer's attention on one sequence differs from one model to another. Each is [H, n].
struct AttentionChange {
    std::vector<float> moved; ///< ½ Σ |P − Q| over a query's keys
    std::vector<Glance> gained,
        lost; ///< the inner key whose weight rose most, and fell most, with the amount
};

} // namespace ga
