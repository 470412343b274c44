#pragma once

namespace ga {

/// Who a file is written for.
enum class Audience {
    Anyone,   ///< it has no tokens of the user's own text, and no path of this machine
    Owner,    ///< it has everything, and nobody else may read it
    AsBefore, ///< an edit of a file: it has everything, and keeps its permissions
};

} // namespace ga
