#pragma once

#include "core/hub/hub.h"

#include <array>

namespace ga {

enum class ModelKind { Folder, Adapter, Gguf };

constexpr const char* adapterConfigName = "adapter_config.json";
constexpr std::array<const char*, 2> adapterNames{"adapter_model.safetensors", "adapter_model.bin"};
/// LongLoRA and LLaVA keep the embeddings and norms that they trained whole beside the adapter.
constexpr std::array trainedBesideNames{"trainable_params.bin", "non_lora_trainables.bin"};

/// A model whose place is settled.
struct Pin {
    ModelLocation location; ///< a folder; on the Hub, the commit's snapshot and the id
    ModelKind kind = ModelKind::Folder;
    std::string file;        ///< the GGUF file, or the weights that were named; may be empty otherwise
    std::string tag;         ///< what chooses that file on the Hub
    bool hubAnswered = true; ///< if not, the cache has all that is needed, and the Hub is left alone
};

/// The files of a folder and of those in it, by their paths from it.
std::vector<std::string> pathsIn(const std::filesystem::path& folder);

/// The file that the weights start at, if all of them are on the disk. Otherwise "".
std::string weightsAtHand(const Pin& pin);
/// All the files of the weights that start at `first`.
std::vector<std::string> weightFiles(const Pin& pin, const std::string& first);
/// The size of those at hand.
std::uint64_t weightBytes(const Pin& pin);

/// Whether the disk has what is needed. Weights with no tokenizer will do, as random tokens need none.
bool isUsable(const Pin& pin, Need need);

/// The models that a snapshot of the cache has, in whole or in part.
std::vector<Pin> modelsInSnapshot(const ModelLocation& snapshot);

} // namespace ga
