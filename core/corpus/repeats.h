#pragma once

#include "core/corpus/input.h"

namespace ga {

/// A sentence of warning if the input is too monotonous to stand for text, such as one word over and over;
/// empty if it is not, or if it is random tokens.
std::string remarkOnRepeats(const Input& input);

} // namespace ga
