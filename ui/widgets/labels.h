#pragma once

#include <QLabel>

namespace ga::ui {

/// Gives a widget the look that resources/style.qss has for `role`.
void setRole(QWidget* widget, const char* role);

/// Text that is never taken for markup. The roles are "title", "heading", "figure", "muted" and "caption".
QLabel* plainLabel(const QString& text = {}, const char* role = "");

/// One line of the user's text, cut short with an ellipsis where it does not fit.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role = "", const QString& text = {});

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

/// Running text whose terms are underlined, and explain themselves on hover. It is never taken for markup.
class Prose : public QLabel {
    Q_OBJECT

public:
    explicit Prose(const QString& text = {}, const char* role = "");

    void setProse(const QString& text);
    const QString& prose() const { return m_prose; }

protected:
    void changeEvent(QEvent* event) override;

private:
    QString m_prose;
};

} // namespace ga::ui
