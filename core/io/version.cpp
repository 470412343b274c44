#include "core/io/version.h"

namespace ga {

std::string_view programVersion()
{
    return GAMMA_ATLAS_VERSION;
}

} // namespace ga
