#pragma once

#include "ui/pages/model/profile_session.h"
#include "ui/pages/start/tour_stops.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace ga::ui {

class PlotView;
class Prose;

/// Shows one head on a sentence, and then four more on the field and their fits, all of a profile that comes
/// with the program.
class TourPanel : public QWidget {
    Q_OBJECT

public:
    TourPanel();

signals:
    /// The visitor has finished or skipped it, at the head in this cell.
    void left(int cell);

protected:
    /// The profile is not read until someone looks.
    void showEvent(QShowEvent* event) override;

private:
    void showStop(int index);
    void showHead(int cell);

    ProfileSession m_session;
    std::vector<TourStop> m_stops;
    int m_index = 0;
    int m_cell = 0;

    QLabel* m_title;
    QLabel* m_count;
    Prose* m_text;
    QPushButton* m_skip;
    QPushButton* m_back;
    QPushButton* m_next;
    PlotView* m_field;
    PlotView* m_fit;
    QWidget* m_sentence = nullptr;
    QWidget* m_plots = nullptr;
};

} // namespace ga::ui
