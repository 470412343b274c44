#pragma once

#include "core/model/architecture.h"
#include "core/profile/pipeline.h"

namespace ga {

/// How long passes through a causal model take on this machine. It needs only the model's config.
class Timing {
public:
    Timing(const ModelReference& model, const EngineOptions& engine, const Job& job);

    const Architecture& architecture() const { return m_architecture; }
    const ModelFacts& facts() const { return m_architecture.facts; }
    /// In seconds, with the next token predicted at `positions` places of each sequence.
    double pass(InputShape shape, double positions = 0) const;

private:
    Architecture m_architecture;
    EngineOptions m_engine;
};

} // namespace ga
