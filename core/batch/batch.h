#pragma once

#include "core/base/error.h"
#include "core/io/audience.h"
#include "core/profile/pipeline.h"

namespace ga {

/// Part `index` of `count`, from 1: every count-th model of the list.
struct Shard {
    int index = 1;
    int count = 1;
};

struct BatchRequest {
    std::vector<ModelReference> models;
    std::filesystem::path folder; ///< it is made if need be
    ProfileRequest settings;      ///< for every run, apart from the model and the kind of input
    std::vector<InputKind> inputs{InputKind::Text, InputKind::Random};
    Shard shard;
    Audience audience = Audience::Anyone;
};

enum class BatchStatus { Done, Skipped, Failed };

/// "done", "skipped" or "failed".
std::string_view nameOf(BatchStatus status);

struct BatchRun {
    ModelReference model;
    InputKind input = InputKind::Text;
    /// Its name depends on the model and on every setting that changes the result, and on nothing else.
    /// If that file is of other weights or tokens, or from another device, the fingerprint is added to the
    /// name.
    std::filesystem::path file;
    BatchStatus status = BatchStatus::Done;
    std::string error; ///< the cause
    std::optional<Remedy> remedy = {};
    std::vector<std::string> notes; ///< among them those of a new profile
};

/// Profiles each model on each input that has no profile of its present weights yet, and carries on past a
/// run that fails. It fails as a whole only on what would fail every run. `onRun` gets each run as it ends.
std::vector<BatchRun> runBatch(const BatchRequest& request, const Job& job = {},
                               const std::function<void(const BatchRun&)>& onRun = {});

} // namespace ga
