#pragma once

#include "core/checkpoint/checkpoint.h"

/// GGUF, llama.cpp's format: settings, tokenizer and tensors in one file, or in a few parts.
namespace ga {

struct Gguf {
    std::string name;     ///< of the file, or of its first part
    json::value metadata; ///< an object; its texts need not be valid UTF-8
    Checkpoint tensors;   ///< as fp32 or as plain floats, under GGUF's names, with shapes in PyTorch's order
    Checkpoint stored;    ///< their bytes, each under "NAME:TYPE:SHAPE"
    std::map<std::string, std::int64_t> elementsByType; ///< of the quantised types

    JsonView operator[](std::string_view key) const { return JsonView(metadata, name)[key]; }
};

/// Reads and checks one file's header. The values stay where they are.
Gguf readGguf(const std::shared_ptr<const ByteSource>& file);
/// The whole model that the file `name` is, or is a part of.
Gguf openGguf(const std::string& name, const FileOpener& open);

/// All the parts of "NAME-00002-of-00003.gguf", in order. Any other name is its own only part.
std::vector<std::string> ggufParts(const std::string& name);
/// Without its folders, its ending and the number of its part.
std::string ggufStem(const std::string& name);
/// The files among `names` that each start a model: no later part, image encoder, importance matrix, or
/// layers that predict further tokens.
std::vector<std::string> ggufModelsAmong(const std::vector<std::string>& names);

/// Such as "Q4_K_M"; empty if all the tensors are plain floats.
std::string quantisationOf(const Gguf& gguf);

/// Adds a LoRA adapter in GGUF to the model's tensors.
void applyGgufAdapter(Gguf& model, const Gguf& adapter);

} // namespace ga
