#pragma once

#include <QTableView>

#include <functional>
#include <optional>
#include <vector>

namespace ga::ui {

struct TableCell {
    QString text;
    std::optional<double> number; ///< sorts in place of the text; NaN goes last
    QColor colour;                ///< the usual one if it is not valid
};

TableCell numberCell(double value, int decimals);
/// The grade of an R², in its colour.
TableCell gradeCell(double r2);

struct TableColumn {
    enum class Kind { Name, Text, Number }; ///< the Name column takes the spare width

    QString title;
    Kind kind = Kind::Number;
    std::function<TableCell(int id)> cell;
};

/// A sortable table of plain text. Rows are known by the caller's ids, whatever order they are shown in.
class DataTable : public QTableView {
    Q_OBJECT

public:
    DataTable(const QString& name, std::vector<TableColumn> columns);

    /// Keeps the order that the user chose, and the selection.
    void setRows(std::vector<int> ids);
    /// Shows the ids below `count`. Set it to 0 before changing what the columns read.
    void setRowCount(int count);
    /// For a short table inside a column: it is as tall as its rows, up to six.
    void fitHeightToRows() { m_fitsHeight = true; }
    /// In the order shown.
    const std::vector<int>& rows() const;
    std::vector<int> selected() const;
    /// Scrolls to the last of them. It does not emit `picked`.
    void select(const std::vector<int>& ids);

signals:
    /// The user changed the selection.
    void picked();
    /// A double click or Enter.
    void opened(int id);

protected:
    void selectionChanged(const QItemSelection& added, const QItemSelection& removed) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    class Model;

    void mark(const std::vector<int>& ids);
    void measureColumns();
    void spreadColumns();

    Model* m_model;
    std::vector<int> m_widths; ///< what each column's content needs
    bool m_quiet = false;
    bool m_fitsHeight = false;
};

/// A card that holds only a table.
QWidget* tableCard(DataTable* table);

} // namespace ga::ui
