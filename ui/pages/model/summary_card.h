#pragma once

#include "ui/pages/model/model_summary.h"

#include <QWidget>

#include <filesystem>

class QGridLayout;
class QLabel;
class QPushButton;

namespace ga {
class Experiment;
}

namespace ga::ui {

class Prose;
class Workspace;

/// A model at a glance: γ, rank, sinks and the experiments' headlines, with a button for each that is not yet
/// measured.
class SummaryCard : public QWidget {
    Q_OBJECT

public:
    enum class Look { Rows, Strip }; ///< a strip has the sentences as tooltips

    SummaryCard(Workspace& workspace, Look look);

    void setModel(const std::filesystem::path& file, const ModelSummary& summary);

private:
    struct Line {
        QLabel* name;
        QLabel* value;
        Prose* sentence;
        QPushButton* measure; ///< in the value's place
    };

    Line addLine(const QString& name, const QString& subject);
    void showLine(const Line& line, const ModelSummary::Fact& fact, bool measurable);
    void refresh();

    Workspace& m_workspace;
    Look m_look;
    std::filesystem::path m_file;
    ModelSummary m_summary;
    QGridLayout* m_grid;
    int m_lines = 0;
    Line m_gamma, m_rank, m_sinks;
    std::vector<std::pair<const Experiment*, Line>> m_headlines;
};

} // namespace ga::ui
