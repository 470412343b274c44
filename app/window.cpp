#include "app/window.h"

#include "core/base/error.h"

namespace ga::app {

int runWindow(const std::vector<std::string>& /*paths*/)
{
    fail("this build has no window yet.");
}

} // namespace ga::app
