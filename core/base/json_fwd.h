#pragma once

// For the installed headers, which must compile without Boost.
namespace boost::json {
class array;
class object;
class value;
} // namespace boost::json

namespace ga {

namespace json = boost::json;

class JsonView;

} // namespace ga
