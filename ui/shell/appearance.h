#pragma once

#include <QObject>

namespace ga::ui {

/// Dresses the whole application in a theme, and remembers the user's choice.
class Appearance : public QObject {
    Q_OBJECT

public:
    enum class Mode { System, Light, Dark };

    /// Takes the remembered mode, but leaves its style sheet to apply(). Under a style sheet Qt polishes a
    /// widget again whenever it or an ancestor gets a parent, which would triple the time to build the
    /// window.
    Appearance();

    void apply() const;
    Mode mode() const { return m_mode; }
    void setMode(Mode mode);

signals:
    void changed();

private:
    Mode m_mode = Mode::System;
};

} // namespace ga::ui
