#pragma once

#include "core/corpus/input.h"
#include "core/model/pass.h"

/// The test of recall. Passages of random tokens are planted in a text, and repeated at its end. Once a
/// repeat has begun, only a model that can still see the passage can say how it goes on.
namespace ga {

class ModelSource;

/// Where the passages lie in every sequence.
struct PassageLayout {
    static constexpr int shortestSequence = 64;

    struct Passage {
        int first = 0;
        int repeat = 0;

        int distance() const { return repeat - first; }
    };

    /// `count` passages, whose distances are spread evenly from `nearest` to 0.9 of the length. None lies
    /// among the first `sink` tokens, which do not count towards that length.
    PassageLayout(int length, int sink, int count, double nearest);

    /// The tokens of a repeat that are scored. The first few cannot be known, and are its cue.
    int scored() const { return tokens - std::max(1, tokens / 6); }
    /// The positions after which those are to be predicted, passage by passage.
    std::vector<int> queries() const;

    int tokens = 0;                ///< in each passage
    std::vector<Passage> passages; ///< the nearest first
};

class PlantedText {
public:
    PlantedText(Input text, PassageLayout layout, const ModelFacts& model, ModelSource& source,
                std::uint64_t seed, const Job& job);

    const PassageLayout& layout() const { return m_layout; }
    /// Each asks for the scored tokens. They point into this object.
    std::vector<Sequence> sequences() const;
    /// By sequence and passage: the share of its scored tokens that were the model's first choice.
    std::vector<std::vector<double>> recall(const NextTokens& nextTokens) const;

private:
    Input m_text;
    PassageLayout m_layout;
};

/// Fails if sequences are too short to plant passages in.
void checkRoomForPassages(int length, int sink);

} // namespace ga
