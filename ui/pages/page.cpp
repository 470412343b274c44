#include "ui/pages/page.h"

#include "ui/pages/add_page.h"
#include "ui/pages/atlas_page.h"
#include "ui/pages/compare_page.h"
#include "ui/pages/experiments_page.h"
#include "ui/pages/library_page.h"
#include "ui/pages/model_page.h"
#include "ui/pages/predict_page.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace ga::ui {

QLayout* pageHeading(const QString& title, const QString& purpose)
{
    return column({plainLabel(title, "title"), new Prose(purpose, "muted")}, 2);
}

std::vector<PageEntry> makePages(Workspace& workspace)
{
    return {
        {"Atlas", "atlas", new AtlasPage(workspace)},
        {"Add your model", "add", new AddPage(workspace)},
        {"Model", "model", new ModelPage(workspace)},
        {"Compare", "compare", new ComparePage(workspace)},
        {"Predict", "predict", new PredictPage(workspace)},
        {"Experiments", "experiments", new ExperimentsPage(workspace)},
        {"Library", "library", new LibraryPage(workspace)},
    };
}

} // namespace ga::ui
