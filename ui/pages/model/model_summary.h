#pragma once

#include "core/library/standing.h"
#include "core/profile/analysis.h"

#include <QString>

namespace ga::ui {

/// What a model's card says from its profile alone. It keeps none of the curves.
struct ModelSummary {
    struct Fact {
        QString value;
        QString sentence;
    };

    ModelIdentity identity;
    QString answer;
    Fact gamma, rank, sinks;
    bool rankable = false; ///< it has no rank, but a run on the built-in text would give it one
    bool servable = false;
};

/// Whether experiments can run its model: a causal one at its own θ, with weights that can be opened again.
bool isServable(const Profile& profile);

ModelSummary summaryOf(const Profile& profile, const Analysis& analysis, const Standing& standing);

} // namespace ga::ui
