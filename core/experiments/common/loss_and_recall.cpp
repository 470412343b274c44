#include "core/experiments/common/loss_and_recall.h"

#include "core/experiments/common/statistics.h"
#include "core/experiments/common/timing.h"
#include "core/source/model_source.h"

#include <algorithm>

namespace ga {
namespace {

PassageLayout layoutFor(int length, int sink)
{
    return {length, sink, 4, 0.3};
}

} // namespace

LossAndRecall::LossAndRecall(Model& model, ModelSource& source, Input text, int sink, const Job& job)
    : m_model(model), m_reservedBytes(source.streamBytes()), m_text(std::move(text)),
      m_planted(m_text, layoutFor(m_text.length, sink), model.facts(), source, m_text.seed, job)
{
}

Scores LossAndRecall::measure(std::span<const Intervention> interventions, const Job& job,
                              const decltype(Pass::onOutputs)& onOutputs) const
{
    const auto run = [&](Pass pass, const Job& progress) {
        pass.reservedBytes = m_reservedBytes;
        for (std::size_t index = 0; !interventions.empty() && index < pass.sequences.size(); ++index)
            pass.sequences[index].intervention = &interventions[index % interventions.size()];
        return m_model.run(pass, progress);
    };
    Scores scores{.losses = sequenceLosses(
                      run({.sequences = lossSequences(m_text), .onOutputs = onOutputs}, job.step(0, 0.55))),
                  .recallsByDepth = std::vector<double>(layout().passages.size())};
    for (const std::vector<double>& shares :
         m_planted.recall(run({m_planted.sequences()}, job.step(0.55, 1, "recall: ")))) {
        scores.recalls.push_back(meanOf(shares));
        for (std::size_t depth = 0; depth < shares.size(); ++depth)
            scores.recallsByDepth[depth] += shares[depth] / m_text.sequences;
    }
    return scores;
}

double LossAndRecall::seconds(const Timing& timing, InputShape shape)
{
    return timing.pass(shape, shape.length) +
           timing.pass(shape, static_cast<double>(layoutFor(shape.length, 1).queries().size()));
}

} // namespace ga
