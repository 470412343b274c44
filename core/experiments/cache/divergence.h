#pragma once

#include "core/experiments/cache/cache.h"
#include "core/experiments/common/passages.h"
#include "core/model/architecture.h"
#include "core/model/model.h"

namespace ga {

class Timing;

/// How far a model's predictions move from those with an f16 cache, on each sequence's second half. Of those
/// it keeps the final states, from which the logits are made again, and so needs no room for logits.
class CacheTest {
public:
    /// Runs the f16 cache. `keptFirst` tokens stay free of the passages that test recall.
    CacheTest(Model& model, ModelSource& source, const Architecture& architecture, Input text, int keptFirst,
              const Job& job);

    double fullRecall() const { return m_fullRecall; }
    /// The row has neither its types nor its size.
    CacheRow measure(const Intervention& cache, const Job& job) const;
    Sensitivity sensitivity(bool rotation, const Job& job) const;

    /// Of one measure(), and of sensitivity().
    static double seconds(const Timing& timing, InputShape shape);
    static double sensitivitySeconds(const Timing& timing, InputShape shape);

private:
    /// Asks for the positions `first` … `end − 2` of a sequence, against f16's answers once those are there.
    Sequence sequenceOf(int index, int first, int end, const std::vector<NextToken>* against) const;
    /// The sequences' answers, and the recall.
    std::pair<NextTokens, double> run(const Intervention& cache, const Job& job) const;
    std::vector<double> sampleDivergences(const std::vector<Intervention>& caches, const Job& job) const;
    int sampleLength() const;

    Model& m_model;
    const Architecture& m_architecture;
    std::uint64_t m_reservedBytes;
    Input m_text;
    PlantedText m_planted;
    NextTokens m_full;
    std::vector<NextToken> m_sample; ///< f16's answers on the sample for sensitivity()
    double m_fullRecall = 0;
};

} // namespace ga
