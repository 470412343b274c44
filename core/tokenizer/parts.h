#pragma once

#include "core/tokenizer/steps/added_tokens.h"
#include "core/tokenizer/vocabulary.h"

namespace ga::text {

/// How a vocabulary writes its tokens, which must be undone to show them.
struct Spelling {
    bool byteLevel = false;
    bool byteFallback = false;
    std::string continuingPrefix; ///< such as "##"; a token without it starts a word
    std::string endOfWordSuffix;
};

/// Everything that a tokenizer's files say, whichever format they are in.
struct TokenizerParts {
    std::unique_ptr<Vocabulary> vocabulary = std::make_unique<Vocabulary>();
    std::vector<AddedToken> addedTokens;
    std::vector<Normalizer> normalizers;
    std::vector<PreTokenizer> preTokenizers;
    WordEncoder encoder;
    Spelling spelling;
    TokenIds prefix;
    TokenIds suffix;
};

/// The readers of the four formats. Each is given the main file, and finds any others beside it.
TokenizerParts readTokenizerJson(const std::filesystem::path& file);
TokenizerParts readSentencePiece(const std::filesystem::path& file);
TokenizerParts readVocabJson(const std::filesystem::path& file);
TokenizerParts readVocabTxt(const std::filesystem::path& file);

/// Reads an object of tokens and their ids.
void readVocabulary(const JsonView& tokens, Vocabulary& vocabulary);

} // namespace ga::text
