#pragma once

#include "core/decay/range.h"

#include <QWidget>

class QDoubleSpinBox;
class QSlider;

namespace ga::ui {

/// A whole number that spans decades: slide to a round one, or type an exact one.
class LogSlider : public QWidget {
    Q_OBJECT

public:
    /// Numbers from 1 to `highest` can be typed, beyond the slider's `travel`.
    LogSlider(const QString& name, Range travel, double highest, double value);

    double value() const;
    /// Emits nothing.
    void setValue(double value);

signals:
    void changed();

private:
    QSlider* m_slider;
    QDoubleSpinBox* m_box;
};

} // namespace ga::ui
