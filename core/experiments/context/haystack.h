#pragma once

#include "core/corpus/sequences.h"
#include "core/model/pass.h"

#include <array>

/// The prompts of `context`. Facts and passages are spread through a text, and all are asked for at its end:
///
///     opening | text with the facts and passages | plain text | request | each fact again | each passage
///     again
///
/// An answer is right if each of its tokens is the model's first choice, which is what greedy decoding gives.
namespace ga {

struct Haystack {
    static constexpr int depths = 4;
    static constexpr int facts = 2 * depths;
    static constexpr int passages = depths;
    static constexpr int passageTokens = 16;
    static constexpr int copiedTokens = 12; ///< the others are the cue
    static constexpr int lossTokens = 64;

    struct Question {
        int source = 0; ///< where the answer's tokens first stand
        int answer = 0; ///< where they are due again
        int tokens = 0;
    };

    TokenIds ids;
    std::vector<Question> lookups, copies; ///< from the start of the text to its end
    int plainText = 0;                     ///< the first of the tokens whose loss is taken
};

/// How a model did on one haystack.
struct Trial {
    std::vector<double> lookups; ///< 1 or 0
    std::vector<double> copies;  ///< the share of a passage's tokens that were right
    double loss = 0;
    /// By head, if they were read: the mean weight on the token that is to be recalled next.
    std::vector<double> retrieval = {};
};

class Haystacks {
public:
    /// Reads enough text for `longest` tokens, if there is so much. With `useTemplate`, a model that has a
    /// chat template is asked through it.
    Haystacks(const InputRequest& input, bool useTemplate, int longest, const ModelFacts& model,
              ModelSource& source, std::vector<std::string>& notes, const Job& job);

    const Input& text() const { return m_text; }
    bool chats() const { return !m_request.empty(); }
    /// 512, unless the tokenizer or the template needs more.
    int shortest() const;
    /// Differs whenever any haystack would.
    std::string digest() const;

    /// Those of one `index` have the same facts and passages at every length, and end on the same text.
    Haystack make(int length, int index) const;

private:
    struct Needle {
        TokenIds ids;
        int first = 0, end = 0; ///< of its answer
    };

    Needle fact(std::string_view name, int code) const;
    void frameAsChat(const TextFormat& format);

    std::shared_ptr<const Tokenizer> m_tokenizer;
    Input m_text;
    TokenIds m_opening, m_request, m_ordinary;
    int m_vocabulary;
};

/// It points into the haystack. With `readsHeads`, it has a tap for each token of each answer.
Sequence sequenceOf(const Haystack& haystack, bool readsHeads);
/// From the answers to sequenceOf().
Trial scoreOf(const Haystack& haystack, std::span<const NextToken> answers);

} // namespace ga
