#pragma once

#include "core/tokenizer/tokenizer.h"

#include <map>

/// The tokenizer of libgamma-atlas-llama.so, which is the only code that sees llama.cpp.
namespace ga {

/// A GGUF file's tokenizer, once it has been checked for all that llama.cpp would abort on.
struct GgufVocabulary {
    std::string file; ///< what messages call it
    /// By their keys in the file.
    std::map<std::string, std::string> texts;
    std::map<std::string, bool> flags;
    std::map<std::string, std::uint32_t> ids;
    std::vector<std::string> tokens;
    std::vector<std::int32_t> types;
    std::vector<float> scores;
    std::vector<std::string> merges;
    std::string characterMap;
};

} // namespace ga

extern "C" {
/// The caller owns the result.
ga::Tokenizer* gammaAtlasLlamaTokenizer(const ga::GgufVocabulary& vocabulary);
}
