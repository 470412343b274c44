#pragma once

#include "core/io/printed_table.h"
#include "core/profile/analysis.h"

namespace ga {

/// The chief numbers of these heads, in the order given, as wide as a page holds.
PrintedTable printedHeads(const Profile& profile, const Analysis& analysis,
                          std::span<const HeadResult> heads);
/// That table, or as CSV every number of each head.
std::string headTable(const Profile& profile, const Analysis& analysis, std::span<const HeadResult> heads,
                      TableFormat format);

/// The `count` heads that look farthest, by a γ that describes them.
std::vector<HeadResult> farthestHeads(const Analysis& analysis, std::size_t count);

} // namespace ga
