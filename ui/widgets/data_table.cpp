#include "ui/widgets/data_table.h"

#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/theme.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/layouts.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ga::ui {

TableCell numberCell(double value, int decimals)
{
    return {formatNumber(value, decimals), value};
}

TableCell gradeCell(double r2)
{
    const Theme& theme = currentTheme();
    const Grade grade = gradeOf(r2);
    return {std::isnan(r2) ? "–" : textOf(nameOf(grade)), r2,
            std::array{theme.muted, theme.poor, theme.coarse, theme.good}[static_cast<int>(grade)]};
}

QWidget* tableCard(DataTable* table)
{
    QWidget* frame = card(column({table}));
    frame->layout()->setContentsMargins(8, 4, 6, 6);
    return frame;
}

class DataTable::Model : public QAbstractTableModel {
public:
    Model(std::vector<TableColumn> columns, QObject* parent)
        : QAbstractTableModel(parent), columns(std::move(columns))
    {
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(ids.size());
    }

    int columnCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(columns.size());
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const TableColumn& column = columns[index.column()];
        if (role == Qt::DisplayRole)
            return column.cell(ids[index.row()]).text;
        if (role == Qt::ForegroundRole) {
            const QColor colour = column.cell(ids[index.row()]).colour;
            return colour.isValid() ? QVariant(colour) : QVariant();
        }
        if (role == Qt::ToolTipRole && column.kind != TableColumn::Kind::Number)
            return plainTip(column.cell(ids[index.row()]).text);
        return role == Qt::TextAlignmentRole ? alignment(column) : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (orientation == Qt::Vertical)
            return {};
        if (role == Qt::DisplayRole)
            return columns[section].title;
        if (role == Qt::ToolTipRole)
            return termsTip(columns[section].title);
        return role == Qt::TextAlignmentRole ? alignment(columns[section]) : QVariant();
    }

    /// Shows `rows` in the order of a column, or as they come if it is −1.
    void arrange(std::vector<int> rows, int column, Qt::SortOrder order)
    {
        if (column >= 0) {
            std::vector<std::pair<TableCell, int>> keyed;
            keyed.reserve(rows.size());
            for (const int id : rows)
                keyed.emplace_back(columns[column].cell(id), id);
            std::ranges::stable_sort(
                keyed, [order](const auto& a, const auto& b) { return precedes(a.first, b.first, order); });
            std::ranges::transform(keyed, rows.begin(), [](const auto& entry) { return entry.second; });
        }
        beginResetModel();
        ids = std::move(rows);
        endResetModel();
    }

    std::vector<TableColumn> columns;
    std::vector<int> ids;

private:
    static QVariant alignment(const TableColumn& column)
    {
        const auto side = column.kind == TableColumn::Kind::Number ? Qt::AlignRight : Qt::AlignLeft;
        return (side | Qt::AlignVCenter).toInt();
    }

    static bool precedes(const TableCell& a, const TableCell& b, Qt::SortOrder order)
    {
        const int sign = order == Qt::AscendingOrder ? 1 : -1;
        if (!a.number || !b.number)
            return sign * a.text.compare(b.text, Qt::CaseInsensitive) < 0;
        return !std::isnan(*a.number) && (std::isnan(*b.number) || sign * *a.number < sign * *b.number);
    }
};

DataTable::DataTable(const QString& name, std::vector<TableColumn> columns)
    : m_model(new Model(std::move(columns), this))
{
    setAccessibleName(name);
    QTableView::setModel(m_model);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    setShowGrid(false);
    setWordWrap(false);
    setFrameShape(NoFrame);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 11);

    QHeaderView* header = horizontalHeader();
    header->setHighlightSections(false);
    header->setSectionResizeMode(QHeaderView::Fixed);
    header->setMinimumSectionSize(1);
    header->setResizeContentsPrecision(120);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorShown(true);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] { setRows(rows()); });
    connect(this, &QTableView::doubleClicked, this,
            [this](const QModelIndex& index) { emit opened(rows()[index.row()]); });
}

void DataTable::setRows(std::vector<int> ids)
{
    const std::vector<int> chosen = selected();
    const QHeaderView* header = horizontalHeader();
    m_model->arrange(std::move(ids), header->sortIndicatorSection(), header->sortIndicatorOrder());
    mark(chosen);
    if (isVisible())
        measureColumns();
    if (m_fitsHeight) {
        const int shown = std::min(m_model->rowCount({}), 6);
        setFixedHeight(header->sizeHint().height() + shown * verticalHeader()->defaultSectionSize() + 12);
    }
}

void DataTable::setRowCount(int count)
{
    std::vector<int> ids(count);
    std::iota(ids.begin(), ids.end(), 0);
    setRows(std::move(ids));
}

const std::vector<int>& DataTable::rows() const
{
    return m_model->ids;
}

std::vector<int> DataTable::selected() const
{
    std::vector<int> ids;
    for (const QModelIndex& index : selectionModel()->selectedRows())
        ids.push_back(rows()[index.row()]);
    return ids;
}

void DataTable::select(const std::vector<int>& ids)
{
    if (std::ranges::is_permutation(ids, selected()))
        return;
    mark(ids);
    if (!viewport()->rect().contains(visualRect(currentIndex())))
        scrollTo(currentIndex(), PositionAtCenter);
}

void DataTable::mark(const std::vector<int>& ids)
{
    const QScopedValueRollback quiet(m_quiet, true);
    setAutoScroll(false);
    selectionModel()->clear();
    for (const int id : ids) {
        const auto found = std::ranges::find(rows(), id);
        if (found != rows().end())
            selectionModel()->setCurrentIndex(m_model->index(static_cast<int>(found - rows().begin()), 0),
                                              QItemSelectionModel::Select | QItemSelectionModel::Rows);
    }
    setAutoScroll(true);
}

void DataTable::selectionChanged(const QItemSelection& added, const QItemSelection& removed)
{
    QTableView::selectionChanged(added, removed);
    if (!m_quiet)
        emit picked();
}

void DataTable::keyPressEvent(QKeyEvent* event)
{
    if (event->matches(QKeySequence::Copy)) {
        QString text;
        for (const int id : selected()) {
            QStringList cells;
            for (const TableColumn& column : m_model->columns)
                cells << column.cell(id).text;
            text += cells.join('\t') + '\n';
        }
        QApplication::clipboard()->setText(text);
    } else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) &&
               currentIndex().isValid()) {
        emit opened(rows()[currentIndex().row()]);
    } else {
        QTableView::keyPressEvent(event);
    }
}

void DataTable::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    spreadColumns();
}

void DataTable::showEvent(QShowEvent* event)
{
    QTableView::showEvent(event);
    measureColumns();
}

void DataTable::measureColumns()
{
    constexpr int widest = 280;
    m_widths.clear();
    for (int column = 0; column < m_model->columnCount({}); ++column) {
        const int title = fontMetrics().horizontalAdvance(m_model->columns[column].title) + 22;
        m_widths.push_back(std::clamp(sizeHintForColumn(column), title, std::max(title, widest)));
    }
    spreadColumns();
}

/// Spare room is shared out evenly. A lack of room is taken from the name, down to a readable width.
void DataTable::spreadColumns()
{
    constexpr int narrowestName = 220;
    const int count = static_cast<int>(m_widths.size());
    const int spare = viewport()->width() - std::reduce(m_widths.begin(), m_widths.end());
    for (int column = 0; column < count; ++column) {
        int width = m_widths[column];
        if (spare >= 0)
            width += spare / count + (column == 0 ? spare % count : 0);
        else if (m_model->columns[column].kind == TableColumn::Kind::Name)
            width = std::max(width + spare, std::min(width, narrowestName));
        setColumnWidth(column, width);
    }
}

} // namespace ga::ui
