#pragma once

#include "core/tokenizer/tokenizer.h"

namespace ga::text {

struct IdSequence {
    int line = 0; ///< where it starts
    TokenIds ids;
};

/// Reads one sequence a line, or one for each pair of square brackets. Ids are separated by spaces, tabs,
/// commas or semicolons, and "#" starts a comment. Fails, naming the line, on anything but an id below
/// `vocabulary`. There is at least one sequence, and none is empty.
std::vector<IdSequence> readIdFile(const std::filesystem::path& file, int vocabulary);

} // namespace ga::text
