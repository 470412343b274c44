#pragma once

#include "core/model/engine.h"

namespace ga {

/// How many tokens' inner activations exist at once.
constexpr int mlpTokens = chunkTokens / 2;

/// An MLP with its weights loaded.
class LoadedMlp {
public:
    LoadedMlp(const Engine& engine, int layer, const Mlp& mlp);
    /// `in` may be `out`.
    void operator()(const Matrix& in, const Matrix& out, Combine combine) const;

private:
    Activation m_activation;
    std::optional<LoadedLinear> m_gate;
    LoadedLinear m_up, m_down;
    Buffer m_gates, m_inner;
};

/// out += experts(in). One expert is loaded at a time, and runs on its own tokens only.
void addExperts(const Engine& engine, int layer, const Matrix& in, const Matrix& out);

} // namespace ga
