#pragma once

#include "core/base/json_fwd.h"
#include "core/model/rotary.h"

#include <utility>

/// The programs that serve models, and how each is told to use some settings.
namespace ga {

class ModelSource;

/// A line is empty where that runtime cannot do it.
struct RunLines {
    std::string llamaCpp, ollama, vllm;

    /// Those that there are, each after its runtime's name.
    std::vector<std::pair<std::string, std::string>> named() const;
};

struct Serving {
    int length = 0; ///< 0 leaves it to the runtime
    Stretch stretch = {};
    std::string keys = {}, values = {}; ///< llama.cpp's cache types; empty leaves them to it
    bool rotation = true;
    std::string ollamaType = {}, vllmType = {};
};

/// vLLM is given whole models of transformers, and no GGUF file or adapter.
bool vllmLoads(const ModelSource& source);
RunLines linesFor(const ModelSource& source, const Serving& serving);

json::object linesJson(const RunLines& lines);
RunLines linesFrom(const JsonView& view);

} // namespace ga
