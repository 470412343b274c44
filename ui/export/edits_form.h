#pragma once

#include "ui/plots/figure.h"

#include <QWidget>

class QLineEdit;

namespace ga::ui {

/// A figure's title and the limits of its scales, as boxes that are empty until the user wants otherwise.
/// Their object names are ownTitle, xLow, xHigh, yLow, yHigh, colorLow and colorHigh. A grid also has the
/// switches values and marks.
class EditsForm : public QWidget {
    Q_OBJECT

public:
    explicit EditsForm(const Figure& figure);

    /// Fails if a box holds no number, or if the figure cannot take the limits.
    Edits edits() const;

Q_SIGNALS:
    void changed();

private:
    Limits limitsOf(const QString& scale) const;

    EditableScales m_scales;
    QLineEdit* m_title;
};

} // namespace ga::ui
