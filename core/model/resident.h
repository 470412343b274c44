#pragma once

#include "core/model/backend.h"

#include <map>

namespace ga {

/// The linear maps that stay on a GPU from one pass to the next.
class ResidentWeights {
public:
    /// How many more bytes it may take.
    void allow(std::uint64_t bytes) { m_room = bytes; }
    void clear() { *this = {}; }

    /// The one that is kept, or else what `make` gives, which is kept if there is room.
    std::shared_ptr<const Linear> get(int layer, const Projection& projection,
                                      const std::function<std::unique_ptr<Linear>()>& make);

private:
    std::map<std::string, std::shared_ptr<const Linear>> m_kept;
    std::uint64_t m_room = 0;
};

} // namespace ga
