#pragma once

#include <string_view>

namespace ga {

/// Such as "1.0.0".
std::string_view programVersion();

} // namespace ga
