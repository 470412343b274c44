#pragma once

#include <QFrame>

#include <vector>

class QGridLayout;
class QLabel;
class QPushButton;

namespace ga::ui {

class Prose;

/// A raised surface around `content`.
QFrame* card(QLayout* content);

/// An icon that, unlike a pixmap in a label, follows the theme and the screen's scale.
QWidget* glyph(const QIcon& icon, int size);

/// A name and its value, ready to show. The name explains its terms on hover, and the value is plain text.
struct Readout {
    QString name;
    QString value;
    QString detail; ///< smaller, after the value
};

/// Names and values, as a list or as a strip of headline figures.
class Readouts : public QWidget {
    Q_OBJECT

public:
    enum class Look { List, Strip };

    explicit Readouts(const QString& name, Look look = Look::List);

    void setReadouts(const std::vector<Readout>& readouts);
    /// What is shown under `name`; empty if nothing is.
    QString value(const QString& name) const;

private:
    struct Slot {
        QLabel* name;
        QLabel* value;
        QLabel* detail;
    };

    void addSlot();

    Look m_look;
    QGridLayout* m_grid;
    std::vector<Slot> m_slots;
    std::vector<Readout> m_readouts;
};

/// A tinted box of remarks. It is hidden while it has none.
class Notice : public QFrame {
    Q_OBJECT

public:
    enum class Tone { Note, Warning, Error };

    explicit Notice(const QString& name, Tone tone = Tone::Note);

    void setText(const QString& text);
    /// Shows the first, and folds the others away.
    void setLines(const std::vector<std::string>& lines);
    void setTone(Tone tone);
    QString text() const;
    /// Puts a button at the end of the box.
    void addButton(QWidget* button);

private:
    void write(const QString& text);
    void showLines();

    std::vector<std::string> m_lines;
    QWidget* m_noteIcon;
    QWidget* m_warningIcon;
    QLabel* m_text;
    QPushButton* m_more;
};

/// What a page or a card shows in place of content: what would be here, and how to get it.
class EmptyState : public QWidget {
    Q_OBJECT

public:
    EmptyState(const QString& icon, const QString& title, const QString& advice,
               const QList<QWidget*>& buttons = {});

    void setText(const QString& title, const QString& advice);

private:
    QLabel* m_title;
    Prose* m_advice;
};

} // namespace ga::ui
