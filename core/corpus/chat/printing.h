#pragma once

#include "core/corpus/chat/value.h"

/// Values as text, the way Python writes them.
namespace ga::jinja {

/// As str().
std::string printed(const Value& value);

struct JsonStyle {
    std::int64_t indent = -1; ///< below 0 gives one line
    std::string comma = ", ";
    std::string colon = ": ";
    bool sorted = false;
    bool ascii = false;
};
/// As json.dumps().
std::string dumped(const Value& value, const JsonStyle& style, int depth = 0);

/// As `pattern % values`, for plain %s and %d.
std::string withPercents(std::string_view pattern, const std::vector<Value>& values);

} // namespace ga::jinja
