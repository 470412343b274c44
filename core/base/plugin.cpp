#include "core/base/plugin.h"

#include "core/base/error.h"
#include "core/base/system.h"

#include <filesystem>

namespace ga {

void* pluginSymbol(std::string_view plugin, const char* function, std::string_view needs)
{
    void* symbol = os::librarySymbol(
        os::ownBinary().replace_filename(formatted("libgamma-atlas-{}.so", plugin)), function);
    if (!symbol)
        fail("{}, which cannot be loaded ({}).", needs, os::libraryError());
    return symbol;
}

} // namespace ga
