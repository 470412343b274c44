#pragma once

#include "core/atlas/measurement.h"

#include <QWidget>

namespace ga::ui {

class Prose;
class Readouts;
class Workspace;

/// Beside the atlas while no model is picked: how to read it, and more figures of what is in view.
class AtlasGuide : public QWidget {
    Q_OBJECT

public:
    explicit AtlasGuide(Workspace& workspace);

    void setMeasurements(std::span<const Measurement> shown);

private:
    Prose* m_phases;
    Readouts* m_figures;
    Prose* m_note;
};

} // namespace ga::ui
