#pragma once

#include "core/decay/fit.h"
#include "core/io/printed_table.h"

#include <string>

namespace ga {

struct ResultCell {
    std::string text = "–";
    double number = noValue; ///< what it sorts by
};

struct ResultTable {
    std::string name;
    std::vector<std::string> columns;
    std::vector<std::vector<ResultCell>> rows;
};

/// A printed table for the program's own views. Each cell sorts by the number that it starts with, and a head
/// by its place.
ResultTable sortable(std::string name, const PrintedTable& table);

/// 0.125 is "12.5%".
std::string percentText(double share);

/// 8192 is "8,192".
std::string groupedText(std::int64_t count);

namespace cells {

ResultCell fixed(double value, int decimals = 3);
ResultCell percent(double share);
/// A change in perplexity, which a broken model makes too large to write out.
ResultCell change(double share);
/// Both ends, multiplied by `scale`.
ResultCell ends(Interval interval, double scale, int decimals);

} // namespace cells

} // namespace ga
