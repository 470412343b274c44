#pragma once

#include "core/model/pass.h"
#include "core/profile/profile.h"

#include <array>

/// Where heads look on a start token followed by a run of random tokens, twice.
namespace ga {

class ModelSource;
class Tokenizer;

/// So many make the scores steady to about 0.01.
constexpr int mostRoleSequences = 40;

InputShape repeatsFor(const ModelFacts& model, int sequences);
Input repeatedTokens(const ModelFacts& model, int sequences, ModelSource& source, std::uint64_t seed,
                     const Job& job);

/// The same from sequences of random ids. `tokenizer` may be null.
Input repeated(Input input, const ModelFacts& model, const Tokenizer* tokenizer);
/// About a twentieth of an input.
int usualRoleSequences(const Input& input);

/// Its sequences ride at the end of a profile's pass.
class RoleScorer {
public:
    explicit RoleScorer(Input repeats);

    /// They point into this object.
    std::vector<Sequence> sequences() const;
    void add(int layer, const AttentionSums& sums);
    /// Once the profile has all its layers. The scores are those of the sequences so far.
    void addTo(Profile& profile) const;

private:
    Input m_repeats;
    std::vector<Tap> m_taps;
    std::vector<int> m_scoreOf; ///< by tap
    struct Sums {
        std::vector<double> scores; ///< [H, 3]
        int sequences = 0;
    };
    std::array<double, 3> m_counts{};
    std::map<int, Sums> m_sums; ///< by layer
};

} // namespace ga
