#pragma once

#include "core/experiments/common/experiment.h"
#include "core/experiments/diff/diff.h"

#include <QWidget>

class QComboBox;
class QStackedWidget;

namespace ga::ui {

class DataTable;
class PlotView;
class Segmented;

/// A diff's field, beside its ranked heads or one head's two fits.
class DiffView : public QWidget {
    Q_OBJECT

public:
    DiffView();

    void setResult(const ExperimentResult& result);
    /// Nothing while it shows what moved.
    std::optional<Measure> chosen() const;

signals:
    void tableWanted();

private:
    const DiffResult& result() const { return m_result->as<DiffResult>(); }
    Measure measure() const { return chosen().value_or(Measure::Gamma); }
    void showMeasure();
    /// By its place among the diff's heads.
    void showHead(int place);

    std::optional<ExperimentResult> m_result;
    int m_columns = 1;
    int m_place = 0; ///< of the chosen head

    QComboBox* m_measure;
    PlotView* m_field;
    Segmented* m_side;
    DataTable* m_table;
    PlotView* m_fit;
    QStackedWidget* m_stack;
    QWidget* m_details;
};

} // namespace ga::ui
