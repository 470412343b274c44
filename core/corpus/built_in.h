#pragma once

#include "core/corpus/text_sequences.h"

/// The text that comes with the program. data/texts.md describes it.
namespace ga {

constexpr int builtInDocumentCount = 16;

/// In the order in which they are read.
std::vector<std::string> builtInDocuments();

constexpr std::string_view builtInDescription = "built-in documents (model-written)";

/// Up to `shape.sequences` sequences. They are the start of each document, then what follows in
/// each, and so on. Only a length that some document does not reach joins them.
TokenIds builtInSequences(const Tokenizer& tokenizer, InputShape shape, const Frame& frame);

} // namespace ga
