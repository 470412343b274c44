#include "ui/widgets/labels.h"

#include "ui/theme.h"
#include "ui/widgets/glossary.h"

#include <QEvent>
#include <QPainter>
#include <QStyle>
#include <QToolTip>

namespace ga::ui {

void setRole(QWidget* widget, const char* role)
{
    widget->setProperty("role", role);
    if (widget->testAttribute(Qt::WA_WState_Polished)) {
        widget->style()->unpolish(widget);
        widget->style()->polish(widget);
    }
}

QLabel* plainLabel(const QString& text, const char* role)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setRole(label, role);
    return label;
}

ElidedLabel::ElidedLabel(const char* role, const QString& text)
{
    setTextFormat(Qt::PlainText);
    setText(text);
    setRole(this, role);
}

QSize ElidedLabel::minimumSizeHint() const
{
    return {0, QLabel::minimumSizeHint().height()};
}

bool ElidedLabel::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip)
        setToolTip(sizeHint().width() > width() ? plainTip(text()) : QString());
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.drawText(contentsRect(), static_cast<int>(alignment()),
                     fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

Prose::Prose(const QString& text, const char* role)
{
    setTextFormat(Qt::RichText);
    setWordWrap(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse);
    setFocusPolicy(Qt::NoFocus);
    setRole(this, role);
    setProse(text);
    connect(this, &QLabel::linkHovered, this,
            [this](const QString& term) { QToolTip::showText(QCursor::pos(), termsTip(term), this); });
}

void Prose::setProse(const QString& text)
{
    m_prose = text;
    const QString look = QString("color:%1; text-decoration-color:%2")
                             .arg(palette().color(foregroundRole()).name(), currentTheme().faint.name());
    QString html;
    qsizetype done = 0;
    for (const Mention& mention : mentionsIn(text)) {
        const QString word = text.sliced(mention.start, mention.length);
        // With a line through its tail, γ reads as y.
        const QString line = word.startsWith(u'γ') ? "; text-decoration:none" : "";
        html += typeset(text.sliced(done, mention.start - done)) + "<a href='" + word + "' style='" + look +
                line + "'>" + typeset(word) + "</a>";
        done = mention.start + mention.length;
    }
    setText((html + typeset(text.sliced(done))).replace('\n', "<br>"));
}

void Prose::changeEvent(QEvent* event)
{
    QLabel::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        setProse(QString(m_prose));
}

} // namespace ga::ui
