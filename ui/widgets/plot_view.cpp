#include "ui/widgets/plot_view.h"

#include "ui/export/export_dialog.h"
#include "ui/figures/words.h"
#include "ui/plots/canvas.h"

#include <QCoreApplication>
#include <QEvent>
#include <QStatusTipEvent>

#include <algorithm>
#include <cmath>

namespace ga::ui {

PlotView::PlotView(QWidget* parent) : QWidget(parent)
{
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void PlotView::setFigure(FigurePtr figure)
{
    m_figure = std::move(figure);
    m_hovered.reset();
    setAccessibleDescription(
        m_figure ? withoutScripts(m_figure->info().title + ". " + m_figure->info().subtitle) : m_placeholder);
    redraw();
}

void PlotView::setPlaceholder(const QString& text)
{
    m_placeholder = text;
    redraw();
}

void PlotView::setTitleShown(bool shown)
{
    m_titleShown = shown;
    redraw();
}

void PlotView::setCaptionShown(bool shown)
{
    m_captionShown = shown;
    redraw();
}

void PlotView::setSelection(const QList<int>& ids)
{
    if (ids != m_view.selection) {
        m_view.selection = ids;
        redraw();
    }
}

void PlotView::redraw()
{
    m_stale = true;
    update();
}

const Scene& PlotView::scene() const
{
    const QSize pixels = (QSizeF(size()) * devicePixelRatioF()).toSize().expandedTo({1, 1});
    if (!m_stale && m_picture.size() == pixels)
        return m_scene;
    m_stale = false;
    m_picture = QPixmap(pixels);
    m_picture.setDevicePixelRatio(devicePixelRatioF());
    m_picture.fill(currentTheme().surface);
    QPainter painter(&m_picture);
    if (!m_figure) {
        painter.setFont(font());
        painter.setPen(currentTheme().muted);
        painter.drawText(rect().adjusted(24, 8, -24, -8), Qt::AlignCenter | Qt::TextWordWrap, m_placeholder);
        m_scene = {.texts = {{m_placeholder, rect()}}};
        return m_scene;
    }
    const double base = QFontInfo(font()).pixelSize();
    const double room = std::sqrt(double(width()) * height()) / base;
    const Style style{.theme = &currentTheme(),
                      .fontSize = base * std::clamp(0.74 + room / 180, 0.9, 1.15),
                      .title = m_titleShown,
                      .caption = m_captionShown && room > 42 && height() > 30 * base,
                      .interactive = true};
    m_scene = m_figure->paint(painter, rect(), style, m_view);
    return m_scene;
}

std::optional<QPoint> PlotView::positionOf(int id) const
{
    const std::optional<Item> item = scene().item(id);
    if (!item || (scene().grid && !scene().plot.contains(item->box.center())))
        return {};
    return item->box.center().toPoint();
}

QString PlotView::tipAt(QPoint position) const
{
    const std::optional<Item> item = itemAt(position);
    return item ? item->tip : QString();
}

QString PlotView::shownText() const
{
    QStringList pieces;
    for (const DrawnText& text : scene().texts)
        pieces << text.text;
    return pieces.join(u' ');
}

void PlotView::resetView()
{
    m_view = {.selection = m_view.selection};
    redraw();
}

void PlotView::openExportDialog()
{
    if (!m_figure)
        return;
    auto* dialog = new ExportDialog(m_figure, m_view, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &ExportDialog::saved, this, [this](const QString& path) {
        QStatusTipEvent news("Saved " + pathText(path.toStdString()) + u'.');
        QCoreApplication::sendEvent(window(), &news);
    });
    dialog->open();
}

void PlotView::copyImage()
{
    if (m_figure)
        copyFigure(*m_figure, ExportFormat::Png, {.dark = currentTheme().dark, .view = m_view});
}

bool PlotView::event(QEvent* event)
{
    switch (event->type()) {
    case QEvent::PaletteChange:
    case QEvent::ApplicationPaletteChange:
    case QEvent::StyleChange:
    case QEvent::FontChange:
        redraw();
        break;
    case QEvent::Leave:
        hover({});
        break;
    default:
        break;
    }
    return QWidget::event(event);
}

void PlotView::paintEvent(QPaintEvent* /*event*/)
{
    const Scene& shown = scene();
    const Theme& theme = currentTheme();
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_picture);
    painter.setRenderHint(QPainter::Antialiasing);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(QPen(translucent(theme.accent, 0.6), 1));
        painter.drawRoundedRect(grown(rect(), -0.5), 4, 4);
    }
    if (!m_hovered || m_hovered->id == noItem)
        return;
    if (shown.grid)
        painter.setClipRect(grown(shown.plot, 2));
    if (!m_hovered->guide.isNull())
        painter.fillRect(m_hovered->guide.adjusted(0, -0.5, 0, 0.5), translucent(theme.accent, 0.22));
    painter.setPen(QPen(theme.text, 1.3));
    if (m_hovered->round)
        painter.drawEllipse(grown(m_hovered->box, 3));
    else
        painter.drawRect(m_hovered->box);
}

} // namespace ga::ui
