#pragma once

#include "core/base/job.h"
#include "core/checkpoint/checkpoint.h"
#include "core/model/backend.h"
#include "core/model/engine_options.h"
#include "core/model/facts.h"
#include "core/model/pass.h"

#include <memory>
#include <string>

namespace ga {

/// A model, checked and ready to run. It holds no weights between passes.
class Model {
public:
    /// `thetaScale` multiplies the rotary base. `makeGpu` may stand in for CUDA.
    Model(const ConfigFile& config, const Checkpoint& tensors, const EngineOptions& options,
          double thetaScale = 1, const BackendMaker& makeGpu = {});
    ~Model();

    const ModelFacts& facts() const;
    /// False for an encoder, and for weights that were saved without their language-model head.
    bool canPredict() const;
    /// "cpu", "cuda" or "reference".
    std::string device() const;
    /// "fp32", "bf16" or "int8": what is really used.
    std::string precision() const;
    /// What the user should know about the model or the options.
    const std::vector<std::string>& notes() const;

    /// Runs layer by layer, and skips whatever nothing that was asked for depends on. If the GPU that
    /// `auto` took fails, the CPU finishes, which changes the three above.
    NextTokens run(const Pass& pass, const Job& job = {});

private:
    NextTokens runInParts(const Pass& pass, const Job& job);
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace ga
