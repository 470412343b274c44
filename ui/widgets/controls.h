#pragma once

#include <QComboBox>
#include <QFrame>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>

#include <optional>

class QButtonGroup;

/// Small inputs in the program's style. The `name` of each is what a screen reader, or a test, calls it.
namespace ga::ui {

QPushButton* button(const QString& text, const QString& icon = {});
/// The one button on a page that starts its work.
QPushButton* primaryButton(const QString& text);
/// A button that looks like a link.
QPushButton* linkButton(const QString& text);
/// A link that folds `content` away, as it is at first, and unfolds it.
QPushButton* unfolder(QWidget* content, const QString& text = "Details");
/// A button that shows only an icon, and its name on hover.
QToolButton* iconButton(const QString& name, const QString& icon);
/// A list that explains the terms in its items on hover.
QComboBox* choice(const QString& name, const QStringList& items = {});
/// Reports a typed number once it is complete, not at every key.
QSpinBox* numberBox(const QString& name, int low, int high, int value = 0);
/// The same, with a decimal point in every locale.
QDoubleSpinBox* decimalBox(const QString& name, int decimals, std::pair<double, double> range, double value);
QLineEdit* textBox(const QString& name, const QString& placeholder);
QLineEdit* searchBox(const QString& name, const QString& placeholder);

/// A page's title that is also a list. Closed, it shows only the current item's `titleRole`.
class TitleChoice : public QComboBox {
public:
    static constexpr int titleRole = Qt::UserRole + 1;

    explicit TitleChoice(const QString& name);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;
    void showPopup() override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// A few exclusive options side by side.
class Segmented : public QFrame {
    Q_OBJECT

public:
    Segmented(const QString& name, const QStringList& options, int current = 0);

    int current() const;
    void setCurrent(int index);
    QAbstractButton* option(int index) const;

signals:
    void changed(int index);

private:
    QButtonGroup* m_options;
};

/// A button with a menu of values, of which one or none is chosen. With none it lets everything through.
class FilterChip : public QToolButton {
    Q_OBJECT

public:
    explicit FilterChip(const QString& name, const QStringList& values = {});

    /// The chosen value stays chosen if it is still there.
    void setValues(const QStringList& values);
    /// Empty if none is chosen.
    const QString& value() const { return m_value; }
    std::optional<int> index() const;
    void clear() { choose({}); }

    /// The one of `meanings`, which are in the order of the values, that is chosen.
    template <typename T>
    std::optional<T> among(std::initializer_list<T> meanings) const
    {
        return index() ? meanings.begin()[*index()] : std::optional<T>();
    }

signals:
    /// The user chose.
    void changed();

private:
    void choose(const QString& value);

    QStringList m_values;
    QString m_value;
};

} // namespace ga::ui
