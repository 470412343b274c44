#include "ui/shell/sidebar.h"

#include "ui/shell/appearance.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/progress_row.h"

#include <QButtonGroup>

namespace ga::ui {

Sidebar::Sidebar(const std::vector<PageEntry>& pages, Appearance& appearance)
    : m_pages(new QButtonGroup(this))
{
    setRole(this, "sidebar");
    setAccessibleName("Pages");
    setFixedWidth(188);

    QBoxLayout* brand = row({glyph(programIcon(), 30), plainLabel("Gamma Atlas", "brand"), stretch});
    brand->setContentsMargins(5, 4, 0, 14);
    QBoxLayout* entries = column({}, 3);
    QBoxLayout* runs = column({}, gutter);
    runs->setContentsMargins(4, 0, 4, gutter);
    for (const PageEntry& entry : pages) {
        const int index = entries->count();
        QPushButton* link = button(entry.title, entry.icon);
        setRole(link, "page");
        link->setText("  " + entry.title);
        link->setIconSize({19, 19});
        link->setCheckable(true);
        link->setToolTip(QString("Ctrl+%1").arg(index + 1));
        m_pages->addButton(link, index);
        entries->addWidget(link);
        for (const Task* task : entry.page->longTasks())
            runs->addWidget(new ProgressRow(*task));
    }

    auto* theme = new Segmented("Theme", {"Auto", "Light", "Dark"}, static_cast<int>(appearance.mode()));
    theme->option(0)->setToolTip("Follow the system");
    theme->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setLayout(column({brand, entries, stretch, runs, theme}, 0));
    layout()->setContentsMargins(10, 14, 10, 14);

    connect(m_pages, &QButtonGroup::idClicked, this, &Sidebar::chosen);
    connect(theme, &Segmented::changed, &appearance,
            [&appearance](int index) { appearance.setMode(static_cast<Appearance::Mode>(index)); });
    connect(&appearance, &Appearance::changed, theme,
            [theme, &appearance] { theme->setCurrent(static_cast<int>(appearance.mode())); });
}

void Sidebar::setCurrent(int index)
{
    m_pages->button(index)->setChecked(true);
}

} // namespace ga::ui
