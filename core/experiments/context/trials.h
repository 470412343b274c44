#pragma once

#include "core/experiments/context/haystack.h"
#include "core/model/model.h"

namespace ga {

/// Runs haystacks through a model. The user's cache keeps the outcomes, so no run repeats an earlier one's.
class Trials {
public:
    /// The heads are read on the first so many haystacks of each length.
    static constexpr int withHeads = 4;

    Trials(Model& model, ModelSource& source, const Haystacks& haystacks, const Job& job);

    /// Those that earlier runs did, from index 0 on.
    std::vector<Trial> recalled(const Stretch& stretch, int length) const;
    /// Adds the next `count` to `trials`, in one pass.
    void extend(std::vector<Trial>& trials, const Stretch& stretch, int length, int count, const Job& job);

private:
    std::string keyOf(const Stretch& stretch, int length) const;

    Model& m_model;
    ModelSource& m_source;
    const Haystacks& m_haystacks;
    std::string m_key;
};

} // namespace ga
