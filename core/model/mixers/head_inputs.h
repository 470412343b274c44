#pragma once

#include "core/model/mixers/mixer.h"

namespace ga {

/// Makes an attention layer's queries, keys and values, rotated and ready to score.
class HeadInputs {
public:
    struct Made {
        Matrix queries, keys, values;
    };

    HeadInputs(const Engine& engine, int layer, bool withValues, Workspace& workspace);
    /// They are valid until the workspace is used again.
    Made operator()(const Chunk& chunk, const Matrix& in) const;

private:
    /// A projection and the norm that follows it.
    struct Step {
        LoadedLinear linear;
        int outputs = 0;
        std::optional<Norm> norm;
    };

    Step load(const Projection& projection, const std::string& norm, bool plainNorm) const;
    Step loadLatent(const Projection& projection, const std::string& norm) const;
    void apply(const Step& step, const Matrix& in, const Matrix& out) const;
    Matrix apply(const Step& step, const Matrix& in, Workspace::Slot slot) const;
    void rotate(const Chunk& chunk, const Matrix& heads) const;
    void store(const Chunk& chunk, Cached cached, const Matrix& rows) const;

    const Engine& m_engine;
    int m_index;
    const Attention& m_attention;
    Workspace& m_workspace;
    Step m_query;
    std::optional<Step> m_key, m_value, m_queryLatent, m_keyValueLatent, m_rotatedKey;
    bool m_shares; ///< later layers read these keys and values
};

} // namespace ga
