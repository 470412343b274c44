#include "ui/pages/start/start_page.h"

#include "core/library/measured.h"
#include "ui/pages/start/tour_panel.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

namespace ga::ui {

StartPage::StartPage(Workspace& workspace) : Page(workspace)
{
    const auto wayIn = [this](const QString& name, const QString& icon, const QString& offer,
                              const std::function<void()>& go) {
        QPushButton* link = button(name, icon);
        link->setMinimumHeight(36);
        connect(link, &QPushButton::clicked, this, go);
        return Part(card(column({link, new Prose(offer, "muted"), stretch}, 6)), 1);
    };
    QBoxLayout* ways = row(
        {wayIn("Explore a model", "model",
               "See every head of GPT-2 and of other models. Nothing is downloaded.",
               [&workspace] { emit workspace.headWanted(firstExample, -1); }),
         wayIn("Measure yours", "add", "A Hugging Face id, a folder or a GGUF file, run on this computer.",
               [&workspace] { emit workspace.runWanted({}); }),
         wayIn("Compare two", "compare",
               "See which of two models looks farther, or what your training changed.",
               [&workspace] { emit workspace.comparisonWanted({firstExample, secondExample}); })},
        gutter);

    auto* sentence =
        new Prose("A language model pays less attention to a word the further back it lies, and γ "
                  "(gamma) says how fast: a large γ stays near, and a small γ looks far.",
                  "lead");
    sentence->setAccessibleName("What γ is");
    auto* tour = new TourPanel;
    connect(tour, &TourPanel::left, this,
            [&workspace](int cell) { emit workspace.headWanted(firstExample, cell); });
    setLayout(column({column({plainLabel("How far back does a model look?", "title"), sentence}, 4),
                      ways,
                      {card(column({tour})), 1}},
                     gutter));
}

} // namespace ga::ui
