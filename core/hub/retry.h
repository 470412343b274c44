#pragma once

#include "core/hub/http.h"

#include <optional>

namespace ga {

/// How long to wait before asking again, after `failures` tries in a row that brought nothing, the last of
/// them `response`. Nothing if it is time to give up, or if the answer was final.
///
/// A busy server (408, 429, 5xx) is treated as huggingface_hub treats it: five more tries, after the wait
/// that it asks for, or else after 1, 2, 4, 8 and 8 seconds. A broken connection gets three quick ones, so
/// that a machine with no network learns that at once.
std::optional<std::chrono::milliseconds> retryDelay(const HttpResponse& response, int failures);

/// The wait that a response asks for, by its RateLimit or Retry-After header; 0 if it names none.
std::chrono::seconds requestedWait(const HttpResponse& response);

} // namespace ga
