#pragma once

#include "ui/pages/model/profile_session.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace ga::ui {

class PlotView;
class Prose;

/// What one head does: its role, a sentence, and the passages on which it is strongest.
class ExamplesPanel : public QWidget {
    Q_OBJECT

public:
    explicit ExamplesPanel(const ProfileSession& session);

    /// By its cell, which must hold a head.
    void setHead(int cell);

signals:
    void mapWanted(const ga::Example& example);
    void ablationWanted();

private:
    const ProfileSession& m_session;
    std::vector<Example> m_examples; ///< by their ids in the figure

    QLabel* m_title;
    Prose* m_sentence;
    PlotView* m_plot;
    QPushButton* m_map;
    QPushButton* m_ablate;
};

} // namespace ga::ui
