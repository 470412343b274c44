#pragma once

#include "core/corpus/chat/value.h"

namespace ga::jinja {

/// A comparison, or arithmetic.
Value operate(const std::string& operation, const Value& left, const Value& right);
/// Python's order of two numbers, two texts or two lists.
bool isLess(const Value& one, const Value& other);

} // namespace ga::jinja
