#pragma once

#include "core/base/json.h"
#include "core/profile/pipeline.h"
#include "tests/support/scratch.h"

#include <map>

namespace ga::test {

struct TensorValues {
    std::vector<std::int64_t> shape;
    std::vector<float> values;
};
using Tensors = std::map<std::string, TensorValues>;

/// Flips the lowest bit of the last weight in a folder's model.safetensors: the least that training could do.
void changeWeights(const std::filesystem::path& folder);

/// Rewrites a folder's model.safetensors.
void editTensorsIn(const std::filesystem::path& folder, const std::function<void(Tensors&)>& edit);

/// A copy of a case of tests/oracle/family_cases.py for a test to change. Its config is in the old dialect.
class Variant {
public:
    explicit Variant(const std::string& name);

    const std::filesystem::path& folder() const { return m_folder; }
    /// Adds or replaces keys of the config.
    void set(const json::object& settings) const;
    void editTensors(const std::function<void(Tensors&)>& edit) const;
    /// Multiplies every tensor whose name starts with `prefix`.
    void scale(const std::string& prefix, float factor) const;
    /// On the case's own token ids.
    Profile profile(const EngineOptions& engine = {.device = Device::Cpu}) const;

private:
    Scratch m_scratch;
    std::filesystem::path m_folder;
};

} // namespace ga::test
