#include "ui/pages/model/summary_card.h"

#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

#include <QGridLayout>

namespace ga::ui {

SummaryCard::SummaryCard(Workspace& workspace, Look look)
    : m_workspace(workspace), m_look(look), m_grid(new QGridLayout(this)), m_gamma(addLine("γ", {})),
      m_rank(addLine("Rank", "its rank")), m_sinks(addLine("On sinks", {}))
{
    m_grid->setContentsMargins({});
    m_grid->setHorizontalSpacing(22);
    m_grid->setVerticalSpacing(look == Look::Rows ? 8 : 0);
    connect(m_rank.measure, &QPushButton::clicked, this,
            [this] { emit m_workspace.runWanted(referenceTo(m_summary.identity)); });
    for (const Experiment* experiment : experiments()) {
        const ExperimentWords& words = experiment->words();
        if (words.headline.empty())
            continue;
        const Line line = addLine(textOf(words.headline), "its " + textOf(words.title).toLower());
        connect(line.measure, &QPushButton::clicked, this,
                [this, name = words.name] { emit m_workspace.experimentWanted(m_file, name, true); });
        m_headlines.emplace_back(experiment, line);
    }
    m_grid->setColumnStretch(look == Look::Rows ? 2 : m_lines, 1);
    connect(&workspace, &Workspace::changed, this, &SummaryCard::refresh);
}

SummaryCard::Line SummaryCard::addLine(const QString& name, const QString& subject)
{
    const bool rows = m_look == Look::Rows;
    const Line line{plainLabel(name, rows ? "muted" : "caption"), plainLabel({}, "figure"), new Prose,
                    button("Measure it")};
    line.name->setToolTip(termsTip(name));
    line.value->setAccessibleName(name);
    line.sentence->setAccessibleName("About " + name);
    line.measure->setAccessibleName("Measure " + subject);
    const int index = m_lines++;
    const auto place = [&](int step, QLayout* part) {
        m_grid->addLayout(part, rows ? index : step, rows ? step : index);
    };
    place(0, row({line.name}));
    place(1, row({line.value, line.measure}));
    place(2, row({line.sentence}));
    return line;
}

void SummaryCard::setModel(const std::filesystem::path& file, const ModelSummary& summary)
{
    m_file = file;
    m_summary = summary;
    refresh();
}

void SummaryCard::showLine(const Line& line, const ModelSummary::Fact& fact, bool measurable)
{
    const bool any = !fact.sentence.isEmpty();
    const bool offered = any && fact.value.isEmpty() && measurable;
    line.name->setVisible(any);
    line.value->setText(fact.value.isEmpty() ? "–" : fact.value);
    line.value->setVisible(any && !offered);
    line.measure->setVisible(offered);
    line.sentence->setProse(fact.sentence);
    line.sentence->setVisible(any && m_look == Look::Rows);
    for (QWidget* brief : QWidgetList{line.value, line.measure})
        brief->setToolTip(m_look == Look::Strip ? plainTip(fact.sentence) : QString());
}

void SummaryCard::refresh()
{
    showLine(m_gamma, m_summary.gamma, false);
    showLine(m_rank, m_summary.rank, m_summary.rankable);
    showLine(m_sinks, m_summary.sinks, false);
    for (const auto& [experiment, line] : m_headlines) {
        ModelSummary::Fact fact;
        if (m_summary.servable) {
            const std::vector<SavedExperiment> found = m_workspace.resultsOf(*experiment, m_summary.identity);
            fact = {
                found.empty() ? QString() : textOf(experiment->headline(found[0].result)),
                textOf(found.empty() ? experiment->words().question : experiment->answer(found[0].result))};
        }
        showLine(line, fact, true);
    }
}

} // namespace ga::ui
