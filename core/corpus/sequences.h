#pragma once

#include "core/corpus/input.h"
#include "core/source/model_source.h"

#include <functional>

namespace ga {

/// Makes the sequences, with the model's tokenizer where one is needed. Whatever the user should know about
/// them (too little text, a capped length, a length past training) is appended to `notes`.
Input sequencesFor(const InputRequest& request, const ModelFacts& model, ModelSource& source,
                   std::vector<std::string>& notes, const Job& job);

struct RunningText {
    TokenIds prefix; ///< what the model expects at the start of a sequence
    Input input;     ///< one sequence, without that
};

/// The request's input in one piece, whatever its shape and the model's length. Text is cut at `most` tokens.
RunningText runningText(const InputRequest& request, int most, const ModelFacts& model, ModelSource& source,
                        std::vector<std::string>& notes, const Job& job);

/// What Input::spelling would be under this tokenizer, which may be null.
std::string spellingOf(const Input& input, const Tokenizer* tokenizer);

using TokenTest = std::function<bool(std::int32_t id)>;

/// Seeded ids below `vocabulary`, none of them special. Empty if there are no others.
TokenIds randomIds(InputShape shape, int vocabulary, const TokenTest& isSpecial, std::uint64_t seed);

/// A run of the padding token at either end of a sequence would be measured as if it were text.
void refusePadding(const Input& input, const std::string& origin, const TokenTest& isSpecial);

/// `count` sequences, from number `first` on.
Input partOf(const Input& input, int first, int count);

} // namespace ga
