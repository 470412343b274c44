#include "core/experiments/common/timing.h"

#include "core/experiments/common/provenance.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"
#include "core/source/model_source.h"

namespace ga {

Timing::Timing(const ModelReference& model, const EngineOptions& engine, const Job& job) : m_engine(engine)
{
    const ModelSource source(model, job, Need::Config);
    causalModelFacts(source);
    m_architecture = describeModel(source.config());
}

double Timing::pass(InputShape shape, double positions) const
{
    const Workload work{shape.length, shape.sequences, positions > 0};
    const Rates rates = ratesOf(m_engine);
    return estimateRun(m_architecture, work, m_engine, rates).seconds +
           (work.predicts ? predictionSeconds(m_architecture, work, positions, rates) : 0);
}

} // namespace ga
