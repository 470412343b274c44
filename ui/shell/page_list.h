#pragma once

#include "ui/pages/page.h"

namespace ga::ui {

struct PageEntry {
    QString title;
    QString icon; ///< in resources/icons
    Page* page = nullptr;
};

/// Every page, in the sidebar's order. To add one, add its line here.
std::vector<PageEntry> makePages(Workspace& workspace);

} // namespace ga::ui
