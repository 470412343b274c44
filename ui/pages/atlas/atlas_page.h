#pragma once

#include "core/atlas/measurement.h"
#include "ui/pages/page.h"
#include "ui/plots/figure.h"
#include "ui/work/task.h"

class QComboBox;
class QStackedWidget;

namespace ga::ui {

class AtlasCard;
class AtlasFilterBar;
class AtlasGuide;
class DataTable;
class Notice;
class PlotView;
class Prose;
class PredictPanel;
class Segmented;

/// Linked views of the measurements, with one filter and one selection.
class AtlasPage : public Page {
    Q_OBJECT

public:
    explicit AtlasPage(Workspace& workspace);

    bool takeDrop(const QStringList& paths) override;

private:
    void layOut();
    void connectViews();
    /// With a range, the published measurements are replaced by their refits on it.
    void setRefit(std::optional<Range> range);
    void applyFilter();
    void showFigure();
    FigurePtr figure() const;
    void showSide();
    void select(std::vector<std::string> keys);
    void reveal(const std::string& key);
    void open(int index);

    std::optional<Range> m_refitRange;
    std::vector<Measurement> m_refitted;
    std::vector<Measurement> m_shown;    ///< the plot's and the table's ids are positions in it
    std::vector<std::string> m_selected; ///< the card is of the last

    AtlasFilterBar* m_filter;

    Notice* m_refitNotice;
    Segmented* m_view;
    QComboBox* m_axis;
    PlotView* m_plot;
    DataTable* m_table;
    Prose* m_answer;
    AtlasGuide* m_guide;
    PredictPanel* m_predict;
    AtlasCard* m_card;
    QStackedWidget* m_side;
    Task m_refitting;
};

} // namespace ga::ui
