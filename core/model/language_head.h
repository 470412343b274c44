#pragma once

#include "core/model/engine.h"

namespace ga {

/// The vocabulary is scored this many tokens at a time, so that its matrix is never whole in memory.
constexpr int vocabularySlice = 4096;

/// Computes the logits that the batch asks for from its final hidden states, and appends them to
/// `nextTokens`.
void readNextTokens(const Engine& engine, const Batch& batch, NextTokens& nextTokens, const Job& progress);

} // namespace ga
