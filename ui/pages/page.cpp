#include "ui/pages/page.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace ga::ui {

QLayout* pageHeading(const QString& title, const QString& purpose)
{
    return column({plainLabel(title, "title"), new Prose(purpose, "muted")}, 2);
}

} // namespace ga::ui
