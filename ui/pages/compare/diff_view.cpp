#include "ui/pages/compare/diff_view.h"

#include "core/experiments/diff/report.h"
#include "ui/figures/diff/diff_figures.h"
#include "ui/figures/words.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

#include <QStackedWidget>

namespace ga::ui {

namespace {

enum SideView { RankedSide, FitSide, PassagesSide, MapsSide };

} // namespace

DiffView::DiffView()
    : m_measure(choice("Changed quantity")), m_field(plotView("Changes")),
      m_side(new Segmented("Beside the field", {"Ranked heads", "Head's fit", "Passages", "Maps"})),
      m_fit(plotView("Fit in A and B")), m_stack(new QStackedWidget)
{
    using enum TableColumn::Kind;
    const auto head = [this](int place) -> const HeadDiff& { return result().diff.heads[place]; };
    const auto shift = [this, head](int place) -> const Shift& { return head(place).shifts[measure()]; };
    m_table = new DataTable(
        "Ranked heads",
        {{"Head", Text, [head](int id) { return TableCell{headText(head(id).layer, head(id).head), id}; }},
         {"Moved", Number,
          [head](int id) {
              return TableCell{textOf(percentText(head(id).moved)) + (head(id).standsOut() ? " *" : ""),
                               head(id).moved};
          }},
         {"B − A", Number,
          [this, shift](int id) {
              return TableCell{textOf(printedChange(shift(id).delta(), shiftDecimals(measure()))),
                               shift(id).delta()};
          }},
         {"Interval", Number,
          [this, shift](int id) {
              const Interval ci = shift(id).ci;
              return TableCell{textOf(printedRange(ci.low, ci.high, shiftDecimals(measure()) - 1)),
                               ci.width()};
          }},
         {"Verdict", Text,
          [shift](int id) {
              return TableCell{textOf(verdictOf(shift(id))), shift(id).q,
                               shift(id).changed() ? currentTheme().accent : currentTheme().muted};
          }},
         {"q", Number, [shift](int id) { return TableCell{textOf(chanceText(shift(id).q)), shift(id).q}; }}});

    for (PlotView* plot : {m_field, m_fit})
        plot->setTitleShown(plot == m_fit);
    m_fit->setSelecting(PlotView::Selecting::None);
    m_fit->setPlaceholder("Only the five heads that moved most have passages and maps.");
    m_stack->addWidget(m_table);
    m_stack->addWidget(m_fit);
    QToolButton* save = iconButton("Export the table", "export");
    QWidget* tools = plotTools(m_fit);
    tools->hide();
    m_details = card(column({row({m_side, stretch, save, tools}), {m_stack, 1}}, 6));
    QWidget* field = card(column({row({m_measure, stretch, plotTools(m_field)}), {m_field, 1}}, 6));
    setLayout(column({split("diff", Qt::Horizontal, {field, 6}, {m_details, 5})}));

    connect(m_measure, &QComboBox::activated, this, &DiffView::showMeasure);
    connect(save, &QToolButton::clicked, this, &DiffView::tableWanted);
    connect(m_side, &Segmented::changed, this, [this, save, tools](int index) {
        m_stack->setCurrentIndex(std::min(index, 1));
        save->setVisible(index == 0);
        tools->setVisible(index > 0);
        if (m_result && !result().diff.heads.empty())
            showHead(m_place);
    });
    connect(m_table, &DataTable::picked, this, [this] {
        for (const int place : m_table->selected())
            showHead(place);
    });
    connect(m_table, &DataTable::opened, this, [this] { m_side->setCurrent(FitSide); });
    connect(m_field, &PlotView::selectionChanged, this, [this](const QList<int>& cells) {
        const std::vector<HeadDiff>& heads = result().diff.heads;
        const auto found = std::ranges::find(heads, cells.value(0, noItem), [this](const HeadDiff& one) {
            return one.layer * m_columns + one.head;
        });
        if (found == heads.end())
            return;
        showHead(static_cast<int>(found - heads.begin()));
        m_side->setCurrent(std::max<int>(FitSide, m_side->current()));
    });
}

std::optional<Measure> DiffView::chosen() const
{
    const QVariant measure = m_measure->currentData();
    return measure.isValid() ? std::optional(static_cast<Measure>(measure.toInt())) : std::nullopt;
}

void DiffView::setResult(const ExperimentResult& result)
{
    m_table->setRowCount(0);
    m_result = result;
    m_place = 0;
    const bool moved = this->result().diff.hasMovement();
    const QVariant before = m_measure->currentData();
    m_measure->clear();
    if (moved)
        m_measure->addItem("Attention moved");
    for (const Measure measure : comparedMeasures)
        m_measure->addItem(textOf(shiftName(measure)), static_cast<int>(measure));
    m_measure->setCurrentIndex(moved ? 0 : std::max(0, m_measure->findData(before)));
    m_table->setColumnHidden(1, !moved);
    for (const int ofMovement : {PassagesSide, MapsSide})
        m_side->option(ofMovement)->setVisible(moved);
    if (!moved && m_side->current() > FitSide)
        m_side->setCurrent(RankedSide);
    m_field->resetView();
    showMeasure();
}

void DiffView::showMeasure()
{
    const Diff& diff = result().diff;
    m_details->setVisible(!diff.heads.empty());
    m_measure->setVisible(!diff.heads.empty());
    if (diff.heads.empty()) {
        m_field->setFigure(diffRankFigure(result()));
        return;
    }
    m_columns = std::ranges::max_element(diff.heads, {}, &HeadDiff::head)->head + 1;
    m_field->setFigure(chosen() ? diffFigure(result(), measure()) : movedFigure(result()));
    std::vector<int> places;
    for (const HeadDiff* head : chosen() ? diff.ranked(measure()) : diff.leading())
        places.push_back(static_cast<int>(head - diff.heads.data()));
    m_table->setRows(places);
    showHead(places.front());
}

void DiffView::showHead(int place)
{
    const HeadDiff& head = result().diff.heads[place];
    m_table->select({place});
    m_field->setSelection({head.layer * m_columns + head.head});
    m_place = place;
    const std::vector<MovedHead>& explained = result().explained;
    const auto moved = std::ranges::find_if(
        explained, [&](const MovedHead& one) { return one.layer == head.layer && one.head == head.head; });
    m_fit->setFigure(m_side->current() <= FitSide        ? diffFitFigure(result(), head)
                     : moved == explained.end()          ? nullptr
                     : m_side->current() == PassagesSide ? gainsFigure(result(), *moved)
                                                         : mapsFigure(result(), *moved));
}

} // namespace ga::ui
