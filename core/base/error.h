#pragma once

#include "core/base/format.h"

#include <stdexcept>

namespace ga {

/// A failure to show to the user: one line that names the file, the cause and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown when the user stops a job. It is not a failure.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

template <typename... Args>
[[noreturn]] void fail(std::format_string<const Args&...> pattern, const Args&... arguments)
{
    throw Error(formatted(pattern, arguments...));
}

} // namespace ga
