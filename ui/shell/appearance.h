#pragma once

#include <QObject>

namespace ga::ui {

/// Dresses the whole application in a theme, and remembers the user's choice.
class Appearance : public QObject {
    Q_OBJECT

public:
    enum class Mode { System, Light, Dark };

    /// Applies the remembered mode.
    Appearance();

    Mode mode() const { return m_mode; }
    void setMode(Mode mode);

signals:
    void changed();

private:
    void apply() const;

    Mode m_mode = Mode::System;
};

} // namespace ga::ui
