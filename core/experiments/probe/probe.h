#pragma once

#include "core/experiments/common/provenance.h"
#include "core/model/engine_options.h"
#include "core/profile/field.h"

/// The distance probe: a pair of tokens A B is planted among random ones, and A comes again later.
namespace ga {

struct ProbeRequest {
    ModelReference model;
    EngineOptions engine;
    /// From the second A back to B. Without any: the powers of two from 4 to 2048, as far as the model goes.
    std::vector<int> distances;
    int trials = 32; ///< pairs at each distance
    std::uint64_t seed = 0;
};

struct ProbedHead {
    /// A head retrieves where it gives B this much more of its attention than the control.
    static constexpr double threshold = 0.1;

    int layer = 0;
    int head = 0;
    std::vector<double> attention; ///< by distance: the mean weight from the second A to B
    /// The same one token earlier: as far apart, but with nothing to match. It is what position alone earns.
    std::vector<double> control;

    double lift(std::size_t distance) const { return attention[distance] - control[distance]; }
    double meanLift() const;
};

/// What the model expects after the second A, at one distance.
struct ProbePrediction {
    double hit = 0;                   ///< the share of trials in which B is the likeliest of all tokens
    double logProbability = 0;        ///< of B, the mean in nats
    double controlLogProbability = 0; ///< of B one token earlier

    double lift() const { return logProbability - controlLogProbability; }
};

struct ProbeResult {
    Provenance provenance;
    int layers = 0;
    int headsPerLayer = 0; ///< in the layer that has the most
    int trials = 0;
    std::vector<int> distances; ///< rising
    std::vector<ProbePrediction> predictions;
    std::vector<ProbedHead> heads; ///< of the attention layers, in order

    /// The largest of the distances at which the head retrieves; 0 if there is none.
    int reach(const ProbedHead& head) const;
    /// The heads that have a reach, the strongest first.
    std::vector<const ProbedHead*> retrievers() const;
    /// The head of a layer that has the largest lift at one of the distances; null if the layer has no heads.
    const ProbedHead* strongest(int layer, std::size_t distance) const;
};

/// One planted pair: A and B are at `query` − distance − 1 and the next position, and A again at `query`.
struct ProbeTrial {
    int query = 0;
    int distance = 0; ///< an index into the distances
};

/// Plants `pairs` pairs for each distance in `ids`, from position `first` on. Their tokens are found nowhere
/// else in it. The trials are in order of query.
std::vector<ProbeTrial> plantPairs(std::span<std::int32_t> ids, int first, std::span<const int> distances,
                                   int pairs, std::uint64_t seed);

double probeSeconds(const ProbeRequest& request, const Job& job);
ProbeResult runProbe(const ProbeRequest& request, const Job& job = {});

/// Every head's reach.
Field reachField(const ProbeResult& result);

} // namespace ga
