#include "ui/pages/model/examples_panel.h"

#include "core/profile/head_words.h"
#include "ui/figures/examples/examples_figure.h"
#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

namespace ga::ui {

ExamplesPanel::ExamplesPanel(const ProfileSession& session)
    : m_session(session), m_title(new ElidedLabel("heading")), m_sentence(new Prose),
      m_plot(plotView("Examples")), m_map(button("Map this passage")), m_ablate(button("Ablate"))
{
    m_title->setAccessibleName("Head and role");
    m_sentence->setAccessibleName("What the head does");
    m_plot->setTitleShown(false);
    m_plot->setCaptionShown(false);
    m_map->setToolTip("Runs the model, and opens this head's map on the chosen passage");
    m_ablate->setToolTip("See what the model loses without this head");
    QToolButton* save = iconButton("Export the examples", "export");
    for (QPushButton* link : {m_map, m_ablate})
        setRole(link, "link");
    setLayout(column({row({{m_title, 1}, m_map, m_ablate, save}, 4), m_sentence, {m_plot, 1}}, 2));

    const auto openMap = [this] {
        if (const int id = m_plot->selection().value(0, 0); m_map->isEnabled() && id < std::ssize(m_examples))
            emit mapWanted(m_examples[id]);
    };
    connect(m_map, &QPushButton::clicked, this, openMap);
    connect(m_plot, &PlotView::itemActivated, this, openMap);
    connect(m_ablate, &QPushButton::clicked, this, &ExamplesPanel::ablationWanted);
    connect(save, &QToolButton::clicked, m_plot, &PlotView::openExportDialog);
}

void ExamplesPanel::setHead(int cell)
{
    const Profile& profile = *m_session.profile();
    const HeadResult& head = *m_session.analysis().headInCell(cell);
    const std::optional<Field>& roles = m_session.contents().roles;
    const std::string_view role = roles ? nameOf(roles->cells[cell].role) : "";
    m_title->setText("Head " + headText(head.layer, head.head) + (role.empty() ? "" : " · " + textOf(role)));
    m_sentence->setProse(textOf(describeHead(head) + ' ' + remarkOnExamples(profile)).trimmed());
    m_examples.clear();
    if (const HeadExamples* examples = examplesOf(profile, head)) {
        m_examples = examples->strongest;
        std::ranges::copy(examples->far, std::back_inserter(m_examples));
    }
    m_plot->setFigure(examplesFigure(profile, head));
    m_plot->setSelection({0});
    m_plot->setVisible(!m_examples.empty());
    m_map->setEnabled(!m_examples.empty() && !profile.input.ids.empty() && !profile.excerpts.pieces.empty());
    m_ablate->setVisible(m_session.isServable());
}

} // namespace ga::ui
