#include "core/profile/token_words.h"

#include "core/corpus/sequences.h"
#include "core/profile/sinks.h"
#include "core/tokenizer/tokenizer.h"

#include <ranges>

namespace ga {

void addTokenWords(Profile& profile, const Tokenizer* tokenizer)
{
    if (!tokenizer)
        return;
    profile.input.spelling = spellingOf(profile.input, tokenizer);

    std::vector<const HeadExamples*> heads;
    for (const LayerCurves& layer : profile.layers) {
        for (const HeadExamples& head : layer.examples)
            heads.push_back(&head);
    }
    profile.excerpts = excerptsOf(heads, profile.input, *tokenizer);

    constexpr int mostNamed = 12;
    for (const SinkToken& token : sinkTokensOf(profile) | std::views::take(mostNamed)) {
        // A token that starts a text may lose its space.
        if (token.id < tokenizer->size())
            profile.tokenTexts[token.id] = tokenizer->pieces({token.id, token.id}).back();
    }
}

} // namespace ga
