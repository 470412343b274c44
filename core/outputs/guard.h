#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/hub/hub.h"

/// Every file that a user names for writing goes through here before the work starts.
namespace ga {

/// What a run reads and writes. Empty paths are passed over.
struct RunFiles {
    std::vector<std::filesystem::path> outputs;
    std::vector<std::filesystem::path> inputs; ///< files, or folders of them
    std::vector<std::string> models = {};      ///< as the user named them
};

/// The model, its base and its tokenizer.
std::vector<std::string> modelsOf(const ModelReference& model);

/// Fails if an output cannot be written, or would replace an input, another output, a model's weights, or any
/// file of a model's folder that this program did not write. Links and other spellings of a path make no
/// difference.
void checkOutputs(const RunFiles& files);

/// For a name that the program chooses: the first of NAME, NAME-2, NAME-3 and so on that is free, or that
/// `holdsSame` says is the same result.
std::filesystem::path freeOrSame(const std::filesystem::path& wanted,
                                 const std::function<bool(const std::filesystem::path&)>& holdsSame);

/// A folder with a model's config and weights, an adapter's, or a model's folder in the Hugging Face cache.
bool isModelFolder(const std::filesystem::path& folder);

} // namespace ga
