#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ga {

enum class PositionScheme { Rotary, Alibi, Learned };

/// What a model's config says about its attention.
struct ModelFacts {
    std::string type; ///< the config's model_type
    int layers = 0;
    int heads = 0;
    int kvHeads = 0;
    int headSize = 0;
    int hiddenSize = 0;
    int vocabulary = 0;          ///< rows of the embedding, which may be more than the tokenizer has tokens
    int experts = 0;             ///< 0 for a dense model
    std::int64_t parameters = 0; ///< in the weight matrices, computed from the shapes
    bool encoder = false;
    PositionScheme position = PositionScheme::Learned;
    std::optional<double> theta; ///< the rotary base; that of the global layers where there are two
    double rotaryFraction = 0;
    std::string rotaryScaling; ///< "linear", "yarn" and so on; empty for none
    /// The training length, or 0 if unknown. With learned positions no sequence can be longer.
    int contextLimit = 0;
    std::vector<int> windows; ///< per layer: W keeps distances 0 … W − 1, and 0 means no window
};

/// Reads a folder's config.json, or a config file. Fails on whatever the forward pass cannot follow exactly.
ModelFacts readModelFacts(const std::filesystem::path& folderOrFile);

} // namespace ga
