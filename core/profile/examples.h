#pragma once

#include "core/corpus/input.h"

#include <map>
#include <span>

/// The places in an input that show what a head does.
namespace ga {

class Tokenizer;

struct Example {
    int sequence = 0;
    int query = 0;
    int key = 0;
    float weight = 0;

    bool operator==(const Example&) const = default;
};

/// Each list has the strongest first.
struct HeadExamples {
    std::vector<Example> strongest, far;
    /// The tokens that it most looks from, and at. Each is given by its first place, as both query and key.
    std::vector<Example> from, at;

    bool operator==(const HeadExamples&) const = default;
};

/// A token in its surroundings.
struct Excerpt {
    std::string before, token, after;
};

/// The text around examples, so that they can be read without the tokenizer.
struct Excerpts {
    std::map<std::pair<int, int>, std::string> pieces; ///< by sequence and position

    bool has(int sequence, int position) const { return pieces.contains({sequence, position}); }
    /// Without the text, the token is "#" and its position.
    Excerpt at(int sequence, int position) const;
    /// Those tokens in quotation marks; empty without their text.
    std::string tokenList(std::span<const Example> tokens) const;
};

/// Of all these heads' examples.
Excerpts excerptsOf(std::span<const HeadExamples* const> heads, const Input& input,
                    const Tokenizer& tokenizer);

/// On one line, with "↵" for a line's end.
std::string visibleText(std::string_view text);
/// "… saw the [keeper] of", cut to about `width` characters.
std::string excerptText(const Excerpt& excerpt, std::size_t width = 40);

/// For a map of an example: the first token, the key's and the query's neighbours, and an encoder's last
/// token.
std::vector<int> positionsAround(const Example& example, int reach, int length, bool encoder);

} // namespace ga
