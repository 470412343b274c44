#pragma once

#include "core/experiments/common/experiment.h"
#include "core/experiments/series/series.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QPushButton;
class QSlider;

namespace ga::ui {

class PlotView;
class Segmented;

/// A series over its steps, beside the γ-field at the step that a slider chooses.
class SeriesView : public QWidget {
    Q_OBJECT

public:
    SeriesView();

    void setResult(const ExperimentResult& result);
    /// With the heads that the user has picked.
    SeriesResult shown() const;

protected:
    void hideEvent(QHideEvent* event) override;

private:
    const SeriesResult& result() const { return m_result->as<SeriesResult>(); }
    /// Places among the result's heads.
    std::vector<std::size_t> picked() const;
    void showPaths();
    void showStep();
    void setPlaying(bool playing);

    std::optional<ExperimentResult> m_result;
    int m_columns = 1;

    Segmented* m_paths;
    PlotView* m_chart;
    PlotView* m_field;
    QLabel* m_step;
    QSlider* m_slider;
    QPushButton* m_play;
    QTimer m_playing;
};

} // namespace ga::ui
