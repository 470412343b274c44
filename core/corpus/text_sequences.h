#pragma once

#include "core/corpus/documents.h"
#include "core/corpus/input.h"

/// From documents to sequences of tokens.
namespace ga {

/// What goes around each sequence.
struct Frame {
    TokenIds prefix;
    TokenIds suffix;
    TokenIds dropped; ///< taken off the start of a sequence's own text, so that it is not there twice
};

/// The BOS token as `bos` and the model's files have it. `fallback` is the id that the model's config names.
Frame frameOf(const TextFormat& format, Bos bos, bool encoder, std::optional<std::int32_t> fallback,
              std::vector<std::string>& notes);

/// Up to `shape.sequences` sequences in a row, from `start` and then the documents. The last may be short.
/// `paths` gets how many of the reader's files and folders they took.
TokenIds joinedSequences(std::string start, DocumentReader& documents, const Tokenizer& tokenizer,
                         InputShape shape, const Frame& frame, std::size_t* paths = nullptr);

/// One from the start of each document that is long enough. Fails if none is.
TokenIds documentStarts(DocumentReader& documents, const Tokenizer& tokenizer, InputShape shape,
                        const Frame& frame, std::vector<std::string>& notes);

} // namespace ga
