#pragma once

#include "core/tokenizer/steps/stages.h"
#include "core/tokenizer/vocabulary.h"

/// The three ways to turn a word into ids. An encoder refers to its vocabulary, which must outlive it.
namespace ga::text {

struct Merge {
    std::string_view left; ///< both are needed only while the encoder is built
    std::string_view right;
};
/// Reads "left right".
Merge parseMerge(std::string_view line);

struct BpeOptions {
    std::optional<std::string> unknown; ///< without it, unknown characters are dropped
    std::string continuingPrefix;
    std::string endOfWordSuffix;
    bool fuseUnknown = false;
    bool byteFallback = false;
    bool ignoreMerges = false; ///< a word that is in the vocabulary stays whole
};
/// `merges` are in order of priority.
WordEncoder bpeEncoder(const Vocabulary& vocabulary, const std::vector<Merge>& merges, BpeOptions options);

struct WordPieceOptions {
    std::string unknown = "[UNK]";
    std::string continuingPrefix = "##";
    int longestWord = 100; ///< in characters; a longer word is unknown
};
WordEncoder wordPieceEncoder(const Vocabulary& vocabulary, const WordPieceOptions& options);

struct UnigramOptions {
    std::vector<double> scores; ///< by id
    std::optional<std::int32_t> unknown;
    bool byteFallback = false;
};
WordEncoder unigramEncoder(const Vocabulary& vocabulary, UnigramOptions options);

} // namespace ga::text
