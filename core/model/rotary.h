#pragma once

#include <string>
#include <vector>

namespace ga {

/// Rotary position embeddings, with their scaling.
struct Rotary {
    static constexpr double leastTheta = 1;
    static constexpr double greatestTheta = 1e30;

    double theta = 0;
    int dimensions = 0;         ///< how many of a head's are rotated
    bool adjacentPairs = false; ///< pairs 2i with 2i + 1, not i with i + dimensions / 2

    std::string scaling;  ///< empty, "linear", "dynamic", "llama3", "yarn", "longrope" or "proportional"
    int turningPairs = 0; ///< proportional: the later pairs stand still
    double factor = 1;
    double originalLength = 0;
    double amplitude = 1; ///< multiplies every sine and cosine
    /// llama3 and yarn: a pair that turns fewer than `slowTurns` times over the original length is slowed by
    /// `factor`, one that turns more than `fastTurns` times is kept, and those between are blended.
    double slowTurns = 0;
    double fastTurns = 0;
    bool truncate = true; ///< yarn: the blend starts and ends at whole pairs
    std::vector<double> shortFactors,
        longFactors; ///< what divides each pair's frequency, if the model lists it
};

/// A scaling that a runtime puts on a model that has none, for lengths past its training.
struct Stretch {
    std::string kind; ///< "linear", "ntk" or "yarn"; empty for none
    double factor = 1;

    bool operator==(const Stretch&) const = default;
};

/// NTK raises θ until the slowest pair is slowed by the factor. YaRN has its authors' defaults.
Rotary stretched(Rotary rotary, const Stretch& stretch, int trainedLength);

/// [length, dimensions]: for each position the pairs' cosines, then their sines. Some scalings depend on the
/// length, so a short table is not the start of a long one.
std::vector<float> rotaryTable(const Rotary& rotary, int length);

} // namespace ga
