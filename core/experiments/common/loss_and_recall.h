#pragma once

#include "core/decay/fit.h"
#include "core/experiments/common/passages.h"
#include "core/experiments/common/statistics.h"
#include "core/model/model.h"

namespace ga {

class Timing;

/// Loss on a text, and recall of passages at four depths in a copy of it. Every measurement has the same
/// tokens.
class LossAndRecall {
public:
    /// The passages avoid the first `sink` tokens.
    LossAndRecall(Model& model, ModelSource& source, Input text, int sink, const Job& job);

    const PassageLayout& layout() const { return m_planted.layout(); }
    /// Sequence i runs under intervention i, or all under the only one. `onOutputs` sees the plain text.
    Scores measure(std::span<const Intervention> interventions, const Job& job,
                   const decltype(Pass::onOutputs)& onOutputs = {}) const;

    /// Of one measure().
    static double seconds(const Timing& timing, InputShape shape);

private:
    Model& m_model;
    std::uint64_t m_reservedBytes;
    Input m_text;
    PlantedText m_planted;
};

} // namespace ga
