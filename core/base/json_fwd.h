#pragma once

// For the installed headers, which must compile without Boost.
namespace boost::json {
// NOLINTBEGIN(readability-identifier-naming): the names are Boost's
class array;
class object;
class value;
// NOLINTEND(readability-identifier-naming)
} // namespace boost::json

namespace ga {

namespace json = boost::json;

class JsonView;

} // namespace ga
