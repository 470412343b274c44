#pragma once

#include "core/atlas/card.h"
#include "ui/work/task.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace ga::ui {

class DataTable;
class Notice;

class Prose;
class Readouts;
class Workspace;

/// What was picked in the atlas: one γ, its rank and how far to trust it, with the rest of the model folded
/// away.
class AtlasCard : public QWidget {
    Q_OBJECT

public:
    explicit AtlasCard(Workspace& workspace);

    /// A model's row in the ranking, which may be the mean of several measurements.
    struct Row {
        ModelGammas model;
        std::optional<Corpus> corpus; ///< that the atlas is filtered by
    };

    void setMeasurement(const Measurement& measurement, const std::optional<Row>& row);

signals:
    /// The card, which is worked out on a worker, is filled in.
    void ready();
    void closed();
    /// Of these measurements.
    void curvesWanted(const std::vector<std::string>& keys);
    /// The user wants the published curves refitted on this range.
    void refitWanted(ga::Range range);

private:
    void showCard(const Measurement& measurement, ModelCard card);
    void showHeadline();
    void showStanding();
    /// Its own, or for a published row the measured one of the same model; empty if there is none.
    std::filesystem::path profileToOpen() const;

    Workspace& m_workspace;
    Measurement m_measurement;
    std::optional<Row> m_row;
    ModelCard m_card;

    QLabel* m_name;
    QLabel* m_origin;
    Readouts* m_headline;
    Prose* m_trust;
    QPushButton* m_curves;
    Notice* m_doubts;
    Prose* m_standing;
    QPushButton* m_refit;
    DataTable* m_sources;
    Readouts* m_gammas;
    DataTable* m_neighbours;
    Readouts* m_facts;
    QPushButton* m_open;
    QPushButton* m_measure;
    Task m_task;
};

} // namespace ga::ui
