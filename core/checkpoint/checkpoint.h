#pragma once

#include "core/base/json.h"
#include "core/checkpoint/tensor.h"

#include <map>

namespace ga {

/// A model's tensors by their stored names, whatever files hold them.
using Checkpoint = std::map<std::string, StoredTensor>;

/// Opens the weights in a model's folder: safetensors or pytorch_model.bin, whole or sharded.
Checkpoint openCheckpoint(const std::filesystem::path& folder);

/// Fails if any of the checkpoint's files changed or vanished since it was opened.
void checkUnchanged(const Checkpoint& checkpoint);

struct ConfigFile {
    std::filesystem::path path;
    json::value value;
};

/// Reads the config.json of a folder, or a config file itself. What has no usable config (GGUF, an adapter
/// alone) and a quantised model are told what they are and what to load instead.
ConfigFile readConfig(const std::filesystem::path& folderOrFile);

} // namespace ga
