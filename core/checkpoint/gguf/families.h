#pragma once

#include "core/checkpoint/gguf/gguf.h"

/// Undoes what llama.cpp's converter did, so that the rest of the program sees a model of transformers.
namespace ga {

/// How one GGUF architecture differs from transformers.
struct GgufFamily {
    std::string_view architecture;
    std::string_view type; ///< the model_type
    /// "gguf=transformers …", where that is not as in Llama. A "#" stands for the layer's number and an "@"
    /// for an expert's. A name with its ending is replaced whole.
    std::string_view names = {};
    std::string_view assumed = {}; ///< what changes attention, and is not in the file
    bool pairsAdjacent = false;    ///< the rows of queries and keys were reordered
    bool normsPlusOne = false;
    std::string_view sharedNames = {}; ///< as `names`, which override them
};

/// Fails, naming those that there are, if we do not have the file's architecture.
const GgufFamily& familyOf(const Gguf& gguf);

/// What llama.cpp's converter makes of a model_type; null if it has no class for it.
const GgufFamily* ggufFamilyFor(std::string_view type);

/// The config that the file stands for, with a note on what had to be assumed.
ConfigFile configOf(const Gguf& gguf);
/// The tensors by the names of transformers, with their rows in its order.
Checkpoint tensorsOf(const Gguf& gguf, const ConfigFile& config);

} // namespace ga
