#pragma once

#include "core/checkpoint/gguf/gguf.h"

namespace ga {

/// Gives keys and tensors the names that llama.cpp's converter gives them, where Ollama's has others, and
/// takes apart the matrices that either has merged. What does not fit is left for the later checks to name.
void toCommonLayout(Gguf& gguf);

} // namespace ga
