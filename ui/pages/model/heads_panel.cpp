#include "ui/pages/model/heads_panel.h"

#include "ui/figures/field/field_figures.h"
#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

#include <QMenu>
#include <QStackedWidget>

namespace ga::ui {

namespace {

enum class HeadsView { Field, Depth, Table, Scatter };

/// Those that only some models have. Their columns come last.
std::span<const Measure> ownMeasures()
{
    return allMeasures().subspan(static_cast<std::size_t>(Measure::LearnedSinkMass));
}

std::vector<TableColumn> headColumns(const ProfileSession& session)
{
    using enum TableColumn::Kind;
    const auto head = [&session](int id) -> const HeadResult& { return *session.analysis().headInCell(id); };
    const auto measured = [head](Measure measure) {
        const Quantity& quantity = quantityOf(measure);
        return TableColumn{textOf(quantity.name), Number,
                           [head, measure, decimals = quantity.decimals](int id) {
                               return numberCell(valueOf(head(id), measure), decimals);
                           }};
    };
    std::vector<TableColumn> columns{
        {"Head", Text, [head](int id) { return TableCell{headText(head(id).layer, head(id).head), id}; }},
        {"Role", Text,
         [&session](int id) {
             const std::optional<Field>& roles = session.contents().roles;
             return TableCell{roles ? textOf(nameOf(roles->cells[id].role)) : "–"};
         }},
        measured(Measure::Gamma),
        {"Interval", Number,
         [head](int id) { return TableCell{intervalText(head(id).ci), head(id).ci.width()}; }},
        measured(Measure::R2),
        {"Grade", Text,
         [head](int id) {
             TableCell cell = gradeCell(head(id).pairs.r2);
             cell.text += head(id).thinTail() ? ", thin tail" : "";
             return cell;
         }},
        measured(Measure::AnchoredGamma),
        {"Its grade", Text, [head](int id) { return gradeCell(head(id).anchored.r2); }},
        measured(Measure::SinkMass),
        measured(Measure::TailMass),
        measured(Measure::MeanDistance),
        measured(Measure::Span),
        measured(Measure::PeakDistance),
        measured(Measure::Entropy),
        {"Instead of a power law", Text, [head](int id) { return TableCell{textOf(habitOf(head(id)))}; }},
    };
    std::ranges::transform(ownMeasures(), std::back_inserter(columns), measured);
    return columns;
}

} // namespace

HeadsPanel::HeadsPanel(const ProfileSession& session)
    : m_session(session), m_view(new Segmented("Heads view", {"Field", "Depth", "Table", "Scatter"})),
      m_measure(choice("Quantity")), m_against(choice("Against")), m_plot(plotView("Field")),
      m_tools(plotTools(m_plot)), m_saveTable(iconButton("Export the table", "export")),
      m_meaning(new ElidedLabel("caption")), m_findRoles(linkButton("Find each head's role")),
      m_layer(new FilterChip("Layer")), m_grade(new FilterChip("Grade", {"Good", "Coarse", "Poor"})),
      m_side(new FilterChip("γ", {"γ below 1", "γ above 1"})), m_count(plainLabel({}, "caption")),
      m_table(new DataTable("Heads", headColumns(session))), m_stack(new QStackedWidget)
{
    m_table->setContextMenuPolicy(Qt::CustomContextMenu);
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::Many);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_stack->addWidget(panel(column({{m_plot, 1}, row({{m_meaning, 1}, m_findRoles, m_against})}, 2)));
    m_stack->addWidget(panel(column({row({m_layer, m_grade, m_side, stretch, m_count}, 6), m_table}, 4)));
    setLayout(column({row({m_view, stretch, m_measure, m_tools, m_saveTable}), {m_stack, 1}}, 6));
    setFocusProxy(m_plot);

    connect(&session, &ProfileSession::opened, this, &HeadsPanel::showFile);
    connect(&session, &ProfileSession::refitted, this, &HeadsPanel::refresh);
    connect(m_view, &Segmented::changed, this, [this] {
        m_plot->resetView();
        refresh();
    });
    for (const QComboBox* box : {m_measure, m_against})
        connect(box, &QComboBox::currentIndexChanged, this, &HeadsPanel::refresh);
    for (const FilterChip* chip : {m_layer, m_grade, m_side})
        connect(chip, &FilterChip::changed, this, &HeadsPanel::refresh);
    connect(m_plot, &PlotView::selectionChanged, this, &HeadsPanel::selectionChanged);
    connect(m_plot, &PlotView::itemActivated, this, &HeadsPanel::headOpened);
    connect(m_findRoles, &QPushButton::clicked, this, &HeadsPanel::rolesWanted);
    connect(m_saveTable, &QToolButton::clicked, this, [this] { emit tableWanted(m_table->rows()); });
    connect(m_plot, &PlotView::menuWanted, this, &HeadsPanel::fillMenu);
    connect(m_table, &QWidget::customContextMenuRequested, this, [this](QPoint position) {
        if (m_selection.empty())
            return;
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        fillMenu(menu, m_selection.back());
        menu->popup(m_table->viewport()->mapToGlobal(position));
    });
    connect(m_table, &DataTable::opened, this, &HeadsPanel::headOpened);
    connect(m_table, &DataTable::picked, this, [this] {
        const std::vector<int> heads = m_table->selected();
        emit selectionChanged({heads.begin(), heads.end()});
    });
}

void HeadsPanel::setSelection(const QList<int>& heads)
{
    m_selection = heads;
    m_plot->setSelection(heads);
    m_table->select({heads.begin(), heads.end()});
}

void HeadsPanel::fillMenu(QMenu* menu, int head)
{
    const HeadResult* result = m_session.profile() ? m_session.analysis().headInCell(head) : nullptr;
    if (!result)
        return;
    menu->addAction("Show its &map", this, [this, head] { emit headOpened(head); });
    const QList<int> heads = m_selection.contains(head) ? m_selection : QList{head};
    const QString subject = heads.size() == 1 ? "head " + headText(result->layer, result->head)
                                              : "these " + counted(heads.size(), "head");
    menu->addAction("&Ablate " + subject + "…", this, [this, heads] { emit ablationWanted(heads); })
        ->setEnabled(m_session.isServable());
}

/// The list has the profile's measures, which carry their enum, and then the stored fields.
void HeadsPanel::showFile()
{
    const QSignalBlocker once(m_measure);
    const QString before = m_measure->currentText();
    const auto offer = [this](const Quantity& quantity, const QVariant& measure) {
        m_measure->addItem(textOf(quantity.name), measure);
        m_measure->setItemData(m_measure->count() - 1, plainTip(textOf(quantity.meaning)), Qt::ToolTipRole);
    };
    m_measure->clear();
    for (const Measure measure : m_session.profile() ? allMeasures() : std::span<const Measure>()) {
        if (applies(m_session.analysis(), measure) &&
            (quantityOf(measure).curve != CurveKind::Anchored || m_session.analysis().anchored))
            offer(quantityOf(measure), static_cast<int>(measure));
    }
    const QSignalBlocker againstOnce(m_against);
    const QVariant against =
        m_against->count() > 0 ? m_against->currentData() : static_cast<int>(Measure::SinkMass);
    m_against->clear();
    for (int index = 0; index < m_measure->count(); ++index)
        m_against->addItem("against " + m_measure->itemText(index), m_measure->itemData(index));
    m_against->setCurrentIndex(std::max(0, m_against->findData(against)));
    for (const ProfileSession::StoredField& stored : m_session.contents().fields)
        offer(stored.field.quantity, {});
    const bool fieldWanted = m_session.contents().fieldWanted;
    m_measure->setCurrentIndex(fieldWanted ? m_measure->count() - 1
                                           : std::max(0, m_measure->findText(before)));

    m_findRoles->setVisible(m_session.isServable() &&
                            !applies(m_session.analysis(), Measure::InductionScore) &&
                            !(m_session.contents().roles && hasRoles(*m_session.contents().roles)));

    QStringList layers;
    for (int layer = 0; layer < m_session.analysis().layers; ++layer)
        layers << QString("Layer %1").arg(layer);
    m_layer->setValues(layers);
    m_table->setRowCount(0);
    for (auto column = static_cast<int>(m_table->model()->columnCount() - ownMeasures().size());
         const Measure measure : ownMeasures())
        m_table->setColumnHidden(column++, !applies(m_session.analysis(), measure));
    for (const HeadsView needsCurves : {HeadsView::Table, HeadsView::Scatter})
        m_view->option(static_cast<int>(needsCurves))->setEnabled(m_session.profile() != nullptr);
    if (fieldWanted || !m_view->option(m_view->current())->isEnabled())
        m_view->setCurrent(static_cast<int>(HeadsView::Field));
    m_plot->resetView();
    refresh();
}

void HeadsPanel::refresh()
{
    const auto view = static_cast<HeadsView>(m_view->current());
    m_measure->setVisible(view != HeadsView::Table);
    m_tools->setVisible(view != HeadsView::Table);
    m_saveTable->setVisible(view == HeadsView::Table);
    m_against->setVisible(view == HeadsView::Scatter && m_measure->currentData().isValid());
    m_stack->setCurrentIndex(view == HeadsView::Table ? 1 : 0);
    if (view == HeadsView::Table)
        showTable();
    else
        showFigure(view == HeadsView::Depth);
}

void HeadsPanel::showFigure(bool depth)
{
    if (const QVariant chosen = m_measure->currentData(); chosen.isValid()) {
        const auto measure = static_cast<Measure>(chosen.toInt());
        const Field* roles = m_session.contents().roles ? &*m_session.contents().roles : nullptr;
        m_plot->setFigure(m_view->current() == static_cast<int>(HeadsView::Scatter)
                              ? headScatter(*m_session.profile(), m_session.analysis(),
                                            static_cast<Measure>(m_against->currentData().toInt()), measure,
                                            roles)
                          : depth ? depthFigure(*m_session.profile(), m_session.analysis(), measure, roles)
                                  : fieldFigure(*m_session.profile(), m_session.analysis(), measure, roles));
        const bool waits = m_session.awaitsIntervals() &&
                           (measure == Measure::IntervalWidth || measure == Measure::AnchoredIntervalWidth);
        m_meaning->setText(waits ? "Finding the intervals…" : textOf(quantityOf(measure).meaning));
        return;
    }
    const ProfileSession::Contents& contents = m_session.contents();
    const auto& [field, origin] = contents.fields.end()[m_measure->currentIndex() - m_measure->count()];
    m_plot->setFigure(depth ? depthFigure(field, contents.title, origin)
                            : fieldFigure(field, contents.title, origin));
    m_meaning->setText(textOf(field.quantity.meaning));
}

void HeadsPanel::showTable()
{
    const std::vector<HeadResult>& heads = m_session.analysis().heads;
    const std::optional<int> layer = m_layer->index();
    const std::optional<Grade> grade = m_grade->among({Grade::Good, Grade::Coarse, Grade::Poor});
    const std::optional<Phase> side = m_side->among({Phase::A, Phase::B});
    std::vector<int> passing;
    for (const HeadResult& head : heads) {
        if ((!layer || head.layer == layer) && (!grade || head.pairs.grade() == grade) &&
            (!side || phaseOf(head.pairs.gamma) == side))
            passing.push_back(m_session.analysis().cellOf(head));
    }
    m_count->setText(QString("%1 of %2").arg(passing.size()).arg(counted(std::ssize(heads), "head")) +
                     (m_session.awaitsIntervals() ? ", intervals to come" : ""));
    m_table->setRows(std::move(passing));
    setSelection(m_selection);
}

} // namespace ga::ui
