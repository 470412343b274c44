#pragma once

#include "core/tokenizer/tokenizer.h"

namespace ga::text {

struct IdSequence {
    int line = 0; ///< where it starts
    TokenIds ids;
    bool bracketed = false;
};

/// Reads one sequence a line, or one for each pair of square brackets. Ids are separated by spaces, tabs,
/// commas or semicolons, and "#" starts a comment. Fails, naming the line, on anything but an id below
/// `vocabulary`. There is at least one sequence, and none is empty.
///
/// A table's header row and index column are not ids. They are left out, with a note, or refused where it is
/// not clear what they are. Reading ends a few sequences past `wanted`.
std::vector<IdSequence> readIdFile(const std::filesystem::path& file, int vocabulary, int wanted,
                                   std::vector<std::string>& notes);

} // namespace ga::text
