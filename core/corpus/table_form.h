#pragma once

#include "core/corpus/arrow_plugin.h"

namespace ga {

/// Finds the separator and the header in the start of a table, by the column `field` or by one that is known
/// to hold text. It fails, naming the columns, if there is none.
TableForm tableFormOf(std::string_view start, const std::string& field, const std::string& name);

/// A record with these columns, all of text.
json::value exampleOf(const TableForm& form);

} // namespace ga
