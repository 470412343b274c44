#include "ui/pages/model/overview_panel.h"

#include "core/profile/extension.h"
#include "core/profile/wording.h"
#include "ui/figures/atlas/ranking_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/words.h"
#include "ui/pages/model/download.h"
#include "ui/pages/model/summary_card.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

namespace ga::ui {
namespace {

QString atlasDetailsOf(const Analysis& analysis)
{
    const std::string atlas = explainAtlasGamma(analysis);
    if (atlas.empty())
        return {};
    const Prediction& predicted = analysis.prediction;
    QString text = textOf(atlas) + ' ' + textOf(explainTwoGammas());
    if (std::isfinite(predicted.horizon))
        text += QString(" The horizon is %1 tokens (%2).")
                    .arg(wholeText(predicted.horizon), textOf(standing::horizon));
    if (std::isfinite(predicted.window))
        text += QString(" D_f is %1 tokens (%2).").arg(wholeText(predicted.window), textOf(standing::window));
    return text;
}

QWidget* titled(const QString& title, PlotView* plot)
{
    plot->setTitleShown(false);
    plot->setMinimumHeight(230);
    plot->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    return card(column({row({plainLabel(title, "heading"), stretch, plotTools(plot)}), {plot, 1}}, 0));
}

} // namespace

OverviewPanel::OverviewPanel(Workspace& workspace, ProfileSession& session)
    : m_session(session), m_answer(new Prose({}, "lead")),
      m_card(new SummaryCard(workspace, SummaryCard::Look::Rows)), m_extend(linkButton("Add sequences")),
      m_details(new Prose({}, "muted")), m_notes(new Notice("Notes on the run")),
      m_standing(plotView("Standing")), m_field(plotView("Small field"))
{
    m_answer->setAccessibleName("The answer");
    m_details->setAccessibleName("Details of the result");
    m_standing->setSelecting(PlotView::Selecting::None);

    QWidget* folded = panel(column({m_details, m_notes}));
    QWidget* summary = card(column({m_answer, m_card, row({unfolder(folded), stretch, m_extend}), folded}));
    setLayout(column({scrolled(panel(column(
        {summary,
         {row({{titled("Among other models", m_standing), 1}, {titled("Its heads: click one", m_field), 1}},
              gutter),
          1}},
        gutter)))}));

    connect(m_extend, &QPushButton::clicked, this, [this, &workspace, &session] {
        withWeights(this, session,
                    [&workspace, file = session.contents().file] { emit workspace.extensionWanted(file); });
    });
    connect(&session, &ProfileSession::opened, this, &OverviewPanel::showFile);
    connect(&session, &ProfileSession::refitted, this, &OverviewPanel::showFits);
    connect(m_field, &PlotView::itemClicked, this, [this](int cell) {
        m_field->setSelection({});
        emit headWanted(cell);
    });
}

void OverviewPanel::showFile()
{
    const ProfileSession::Contents& contents = m_session.contents();
    m_notes->setLines(contents.notes);
    const Profile* profile = m_session.profile();
    m_extend->setVisible(profile && obstacleToExtending(*profile, contents.file).empty());
    if (profile)
        m_extend->setToolTip(QString("Narrows γ's interval: goes on from its %1 to %2, and repeats none")
                                 .arg(counted(profile->input.sequences, "sequence"))
                                 .arg(usualExtension(profile->input)));
    m_standing->setFigure(standingFigure(contents.standing, textOf(shortName(contents.title.toStdString()))));
    m_standing->parentWidget()->setVisible(m_standing->figure() != nullptr);
    showFits();
}

void OverviewPanel::showFits()
{
    const Profile* profile = m_session.profile();
    if (!profile)
        return;
    const Analysis& analysis = m_session.analysis();
    const ModelSummary summary = summaryOf(*profile, analysis, m_session.contents().standing);
    m_answer->setProse(summary.answer);
    m_card->setModel(m_session.contents().file, summary);
    const QString loss = profile->loss ? " Its loss is " + textOf(describeLoss(*profile)) + '.' : QString();
    m_details->setProse(
        (textOf(explain(*profile, analysis)) + loss + '\n' + atlasDetailsOf(analysis)).trimmed());
    m_field->setFigure(fieldFigure(*profile, analysis, Measure::Gamma));
}

} // namespace ga::ui
