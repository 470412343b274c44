#pragma once

#include "core/base/json.h"
#include "core/checkpoint/tensor.h"

#include <functional>
#include <map>

namespace ga {

/// A model's tensors by their stored names, whatever files hold them.
using Checkpoint = std::map<std::string, StoredTensor>;

/// Opens one of a model's files by its name. Null if there is none.
using FileOpener = std::function<std::shared_ptr<const ByteSource>(const std::string& name)>;
FileOpener filesIn(const std::filesystem::path& folder);

/// Opens the weights that start at `first`: safetensors, a file from torch.save(), or an index of shards. An
/// index is read from the disk, and the others through `open`.
Checkpoint openCheckpoint(const std::filesystem::path& first, const FileOpener& open,
                          std::vector<std::string>& notes);
/// The weights of a folder, as they are stored.
Checkpoint openCheckpoint(const std::filesystem::path& folder);

/// Fails if any of the checkpoint's files changed or vanished since it was opened.
void checkUnchanged(const Checkpoint& checkpoint);

/// Differs whenever any of its tensors may. Empty if that cannot be told without reading them.
std::string stampOf(const Checkpoint& checkpoint);

/// A model's settings, in the terms of transformers.
struct ConfigFile {
    std::filesystem::path path; ///< a config.json, or the GGUF file that they were worked out from
    json::value value;
    std::string quantisation;       ///< such as "Q4_K_M" or "GPTQ 4-bit"; empty for none
    std::vector<std::string> notes; ///< what the user should know of how the model was read
    std::vector<std::pair<int, std::string>> notesPast = {}; ///< the same, if sequences are longer than this

    /// What messages call the model.
    std::string origin() const { return path.extension() == ".json" ? path.parent_path() : path; }
};

/// Reads the config.json of a folder, or a config file itself.
ConfigFile readConfig(const std::filesystem::path& folderOrFile);

} // namespace ga
