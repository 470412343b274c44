#include "ui/shell/help.h"

#include "core/atlas/published.h"
#include "core/io/version.h"
#include "ui/figures/words.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QDialog>

namespace ga::ui {

namespace {

void present(QWidget* parent, const QString& title, QWidget* content, QSize size)
{
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->setAccessibleName(title);
    QPushButton* close = primaryButton("Close");
    dialog->setLayout(column({{card(column({scrolled(content)})), 1}, row({stretch, close})}, gutter));
    dialog->layout()->setContentsMargins(gutter, gutter, gutter, gutter);
    QObject::connect(close, &QPushButton::clicked, dialog, &QDialog::accept);
    dialog->resize(size);
    dialog->show();
}

} // namespace

void showTerms(QWidget* parent)
{
    QBoxLayout* terms = column({}, gutter);
    for (const Term& term : glossary()) {
        auto* entry = new QLabel("<b>" + typeset(term.name) + "</b><br>" + typeset(term.meaning));
        entry->setWordWrap(true);
        terms->addWidget(entry);
    }
    present(parent, "Terms", panel(terms), {560, 600});
}

void showKeys(QWidget* parent)
{
    auto* keys = new Readouts("Keys");
    keys->setReadouts({
        {"Click", "Select a point or a head"},
        {"Ctrl + click", "Overlay another head, or another model's curve"},
        {"Arrow keys", "Walk the points or the heads"},
        {"Enter, double click", "Open a model, or a head's attention map"},
        {"Wheel, + and −", "Zoom"},
        {"Drag", "Pan, spin the cloud, or move an end of the fit range"},
        {"[ ] and { }", "Move the ends of the fit range"},
        {"0", "Reset the zoom"},
        {"Esc", "Clear the selection"},
        {"Ctrl + Enter", "Start profiling, or compute the attention map"},
        {"F2, Delete", "Rename or remove in the library"},
    });
    present(parent, "Mouse and keys", panel(column({keys, stretch})), {540, 340});
}

void showAbout(QWidget* parent)
{
    const QString version = "Version " + textOf(programVersion()) + " · GPL-3.0 · Qt " + qVersion();
    auto* credit = new Prose(textOf(atlasCredit) + ". The published curves are from the author's tafagent "
                                                   "repository (Apache-2.0).");
    credit->setAccessibleName("Credit");
    QBoxLayout* name = column({plainLabel("Gamma Atlas", "title"), plainLabel(version, "muted")}, 2);
    present(parent, "About Gamma Atlas",
            panel(column({row({glyph(programIcon(), 60), {name, 1}}, gutter),
                          new Prose("Measures how a transformer's attention falls off with distance, head by "
                                    "head, and sets it among published measurements."),
                          plainLabel("The atlas", "heading"), credit,
                          new Prose(textOf(atlasSummaryNote), "muted"), stretch},
                         gutter)),
            {520, 370});
}

} // namespace ga::ui
