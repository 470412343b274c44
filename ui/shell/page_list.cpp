#include "ui/shell/page_list.h"

#include "ui/pages/add/add_page.h"
#include "ui/pages/atlas/atlas_page.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/pages/library/library_page.h"
#include "ui/pages/model/model_page.h"
#include "ui/pages/start/start_page.h"

namespace ga::ui {

std::vector<PageEntry> makePages(Workspace& workspace)
{
    return {
        {"Start", "start", new StartPage(workspace)},
        {"Atlas", "atlas", new AtlasPage(workspace)},
        {"Add your model", "add", new AddPage(workspace)},
        {"Model", "model", new ModelPage(workspace)},
        {"Compare", "compare", new ComparePage(workspace)},
        {"Library", "library", new LibraryPage(workspace)},
    };
}

} // namespace ga::ui
