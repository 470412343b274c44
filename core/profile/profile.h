#pragma once

#include "core/attention/protocol.h"
#include "core/corpus/input.h"
#include "core/decay/range.h"
#include "core/model/facts.h"
#include "core/profile/examples.h"
#include "core/source/identity.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ga {

/// Which keys are kept out of the curves: every sink that a run finds, or only the first token and an
/// encoder's last. Results under the two are never ranked, diffed or joined.
enum class Sinks { All, First };

struct RunFacts {
    int anchorWidth = Anchors::defaultWidth;
    double thetaScale = 1; ///< the model's `theta` already includes it
    std::string device;    ///< "cpu", "cuda" or "reference"
    std::string precision; ///< "fp32", "bf16" or "int8"
    std::string programVersion;
    std::string created; ///< ISO 8601, UTC
    double loadSeconds = 0;
    double measureSeconds = 0;
    std::string inputFlags = {}; ///< of the command that makes the same input, with no folders; may be empty
    std::string protocol = {};   ///< such as "atlas-2" for a run that is the open protocol, or part of it
    Sinks sinks = Sinks::All;
    std::string series = {}; ///< if a series kept it: a hash that the others of that run share
};

/// One attention layer's measurement. H is its heads, B sequences, D pairDistances(), K binOf(D − 1) + 1, and
/// A the number of anchored distances.
struct LayerCurves {
    std::vector<float> pairs;    ///< [H, D]: A(d) over all pairs and sequences
    std::vector<float> binned;   ///< [H, B, K]: one sequence's mean of A(d) over each bin; 0 if it is empty
    std::vector<float> anchored; ///< [H, B, A]
    std::vector<float> sinkMass; ///< [H]
    std::vector<float> entropy;  ///< [H]
    std::vector<float> peakDistance; ///< [H]
    /// [H, B]: one sequence's sink mass, and its A(0). Profiles from before version 1.2 have nothing from
    /// here on.
    std::vector<float> sequenceSink = {};
    std::vector<float> sequenceSelf = {};
    std::vector<float> lastTokenMass =
        {}; ///< [H]: the part of an encoder's sink mass that is on its last token
    std::vector<float> learnedSinkMass = {}; ///< [H]: on a learned sink, which `sinkMass` leaves out
    /// An encoder's `pairs` and `binned` for the keys before the query, and for those after it.
    std::vector<float> leftPairs = {}, rightPairs = {}, leftBinned = {}, rightBinned = {};
    std::vector<float> furtherSinkMass = {}; ///< [H]: the part of `sinkMass` on the sinks that were found
    /// [H, 3]: on repeated random tokens, the mean weight on the previous token, on the earlier copy of the
    /// query's own, and on what followed that copy. An encoder has none.
    std::vector<float> roleScores = {};
    std::vector<HeadExamples> examples = {}; ///< [H]. Like the scores, they may be absent.
    /// [H, D], as a zlib stream: how many rows peak at each distance. It lets `peakDistance` be extended.
    std::vector<std::int32_t> peakCounts = {};
};

/// An inner key that is a sink in one layer and sequence.
struct FoundSink {
    int layer = 0; ///< the model's own number
    int sequence = 0;
    int position = 0;
    float mass = 0; ///< its mean weight, over the layer's heads and all queries

    bool operator==(const FoundSink&) const = default;
};

/// How well the model predicts a sample of its input.
struct LossCheck {
    double nats = 0;
    int tokens = 0;
};

/// The curves of one model on one input. It keeps no conclusions, so that any range can be refitted.
struct Profile {
    ModelIdentity identity;
    ModelFacts model;
    Input input;
    RunFacts run;
    std::vector<std::string> notes; ///< what the program has to say about this run
    std::string label;              ///< the user's name for it; empty means the model's name
    std::string annotation;         ///< the user's own notes
    std::optional<Range> fitRange;  ///< the user's choice for the pairs fit

    std::vector<LayerCurves> layers;   ///< one for each of attentionLayers(model)
    std::vector<float> sequencePairs;  ///< [B, D]: each sequence's A(d), averaged over all heads
    std::vector<FoundSink> sinks = {}; ///< by layer, sequence and position
    std::map<std::int32_t, std::string> tokenTexts = {}; ///< of the tokens that hold most of those, by id
    std::optional<LossCheck> loss = {}; ///< absent if the model cannot predict, and before version 1.3

    Excerpts excerpts = {}; ///< empty without a tokenizer, and wherever the ids are

    const std::string& title() const { return label.empty() ? identity.name : label; }
    bool firstSinkOnly() const { return run.sinks == Sinks::First; }
    int distances() const { return pairDistances(input.length, model.encoder); }
    int bins() const { return binOf(distances() - 1) + 1; }
    Anchors anchors() const { return anchorsFor(input.length, run.anchorWidth, model.encoder); }
};

} // namespace ga
