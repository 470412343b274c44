#pragma once

#include "tests/ui/window/driver.h"

namespace ga::test {

/// Adds two profiles of models that have long names, opens the window, and calls `look` on every view of
/// every page.
void visitEveryView(Driver& driver, QSize size, const QString& theme,
                    const std::function<void(const QString& view)>& look);

} // namespace ga::test
