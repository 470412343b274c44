#include "ui/pages/results/result_view.h"

#include "core/profile/light_file.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/words.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/work/task.h"
#include "ui/work/workspace.h"

#include <QStackedWidget>

namespace ga::ui {
namespace {

using NamedFigures = std::vector<std::pair<QString, FigurePtr>>;

NamedFigures namedFigures(const ExperimentResult& result)
{
    NamedFigures figures;
    // One that this result has nothing for is left out.
    for (const auto& figure : figuresOf(result.experiment()))
        failureOf([&] { figures.emplace_back(textOf(figure.title), figure.draw(result)); });
    return figures;
}

DataTable* tableOf(const ResultTable& table)
{
    const auto rows = std::make_shared<const decltype(table.rows)>(table.rows);
    std::vector<TableColumn> columns;
    for (const std::string& title : table.columns) {
        const std::size_t index = columns.size();
        columns.push_back({textOf(title), index == 0 ? TableColumn::Kind::Text : TableColumn::Kind::Number,
                           [rows, index](int id) {
                               const ResultCell& cell = (*rows)[id][index];
                               return TableCell{textOf(cell.text), cell.number};
                           }});
    }
    auto* view = new DataTable(textOf(table.name), std::move(columns));
    view->setRowCount(static_cast<int>(rows->size()));
    return view;
}

QWidget* linesView(const RunLines& lines)
{
    QBoxLayout* rows = column({});
    for (const auto& [runtime, line] : lines.named()) {
        QLineEdit* box = textBox("The line for " + textOf(runtime), {});
        box->setText(textOf(line));
        box->setCursorPosition(0);
        box->setReadOnly(true);
        QPushButton* copy = button("Copy");
        copy->setAccessibleName("Copy the line for " + textOf(runtime));
        QObject::connect(copy, &QPushButton::clicked, box, [box] {
            box->selectAll();
            box->copy();
        });
        rows->addLayout(column({plainLabel(textOf(runtime), "muted"), row({{box, 1}, copy})}, 2));
    }
    rows->addStretch();
    return panel(rows);
}

} // namespace

ResultView::ResultView(Workspace& workspace, const QWidgetList& actions)
    : m_answer(new Prose({}, "lead")), m_paragraph(new Prose({}, "muted")),
      m_notes(new Notice("Experiment notes")), m_remove(iconButton("Remove the result", "remove"))
{
    m_answer->setAccessibleName("The answer");
    m_paragraph->setAccessibleName("What it shows");
    QToolButton* save = iconButton("Save a copy of the result", "import");
    QBoxLayout* buttons = row({unfolder(m_paragraph), stretch});
    for (QWidget* action : actions + QWidgetList{save, m_remove})
        buttons->addWidget(action);
    m_column = column({m_answer, buttons, m_paragraph, m_notes}, 4);
    setLayout(m_column);
    connect(save, &QToolButton::clicked, this,
            [this, &workspace] { askToSaveCopy(this, workspace, m_shown->result); });
    connect(m_remove, &QToolButton::clicked, this,
            [this, &workspace] { workspace.removeResult(SavedExperiment(*m_shown)); });
}

void ResultView::setResult(const SavedExperiment& saved)
{
    if (m_shown && sameRun(saved, *m_shown))
        return;
    m_shown = saved;
    const ExperimentResult& result = saved.result;
    m_answer->setProse(textOf(result.experiment().answer(result)));
    m_paragraph->setProse(
        textOf(result.experiment().details(result) + ' ' + captionOf(result.provenance())).trimmed());
    m_notes->setLines(result.provenance().notes);
    m_remove->setVisible(!saved.file.native().starts_with(measuredScheme));
    showViews();
}

void ResultView::showViews()
{
    const ExperimentResult& result = m_shown->result;
    const NamedFigures figures = namedFigures(result);
    PlotView* plot = plotView("Result");
    plot->setTitleShown(false);
    plot->setSelecting(PlotView::Selecting::None);
    auto* stack = new QStackedWidget;
    stack->addWidget(plot);
    QStringList names;
    for (const auto& [name, figure] : figures)
        names << name;
    for (const ResultTable& table : result.experiment().tables(result)) {
        names << textOf(table.name);
        stack->addWidget(tableOf(table));
    }
    if (const RunLines lines = result.experiment().lines(result); !lines.named().empty()) {
        names << "Settings";
        stack->addWidget(linesView(lines));
    }
    auto* choice =
        new Segmented("Result view", names, std::max(0, static_cast<int>(names.indexOf(m_viewName))));
    QWidget* tools = plotTools(plot);
    delete m_views;
    m_views = panel(column({row({choice, stretch, tools}), {stack, 1}}, 6));
    m_column->addWidget(m_views, 1);

    const auto show = [this, figures, names, plot, stack, tools](int index) {
        const int table = index - static_cast<int>(figures.size());
        m_viewName = names[index];
        stack->setCurrentIndex(std::max(0, table + 1));
        tools->setVisible(table < 0);
        plot->setFigure(table < 0 ? figures[index].second : nullptr);
        plot->resetView();
    };
    connect(choice, &Segmented::changed, this, show);
    show(choice->current());
}

} // namespace ga::ui
