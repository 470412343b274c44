#pragma once

#include "core/profile/profile.h"

namespace ga {

class Tokenizer;

/// Gives a finished profile what only a tokenizer knows: its spelling, the text around its examples, and the
/// names of its sinks. Without one it has none of them.
void addTokenWords(Profile& profile, const Tokenizer* tokenizer);

} // namespace ga
