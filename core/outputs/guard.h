#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// Every file that a user names for writing goes through here before the work starts.
namespace ga {

/// What a run reads and writes. Empty paths are passed over.
struct RunFiles {
    std::vector<std::filesystem::path> outputs;
    std::vector<std::filesystem::path> inputs; ///< files, or folders of them
    std::string model;                         ///< as the user named it
};

/// Fails if an output cannot be written, or would replace an input, another output, a model's weights, or any
/// file of a model's folder that this program did not write. Links and other spellings of a path make no
/// difference.
void checkOutputs(const RunFiles& files);

/// A folder with a model's config and weights, an adapter's, or a model's folder in the Hugging Face cache.
bool isModelFolder(const std::filesystem::path& folder);

} // namespace ga
