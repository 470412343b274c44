#pragma once

#include "core/model/engine.h"

namespace ga {

/// The vocabulary is scored this many tokens at a time, so that its matrix is never whole in memory.
constexpr int vocabularySlice = 4096;

/// Answers the batch's questions from its final hidden states, and appends the answers to `predictions`.
void predict(const Engine& engine, const Batch& batch, Predictions& predictions, const Job& progress);

} // namespace ga
