#pragma once

#include "ui/pages/model/profile_session.h"

#include <QWidget>

class QPushButton;

namespace ga::ui {

class Notice;
class PlotView;
class Prose;
class SummaryCard;
class Workspace;

/// What a model's page opens on: the answer, its card, its place among others and its field.
class OverviewPanel : public QWidget {
    Q_OBJECT

public:
    OverviewPanel(Workspace& workspace, ProfileSession& session);

signals:
    void headWanted(int cell);

private:
    void showFile();
    void showFits();

    const ProfileSession& m_session;
    Prose* m_answer;
    SummaryCard* m_card;
    QPushButton* m_extend;
    Prose* m_details;
    Notice* m_notes;
    PlotView* m_standing;
    PlotView* m_field;
};

} // namespace ga::ui
