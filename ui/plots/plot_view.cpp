#include "ui/plots/plot_view.h"

#include "ui/export/export_dialog.h"
#include "ui/plots/canvas.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace ga::ui {
namespace {

constexpr double reach = 7; ///< pixels from an item or a grip that still count as on it
constexpr double zoomStep = 1.4;
constexpr double radiansPerPixel = 0.008;
constexpr double quarterOctave = 1.189207115;
constexpr double mostPitch = 1.0;
constexpr double leastPitch = -0.6;

/// Always rich text, with the user's text escaped, so that Qt never has to guess which it is.
QString tipHtml(const QString& tip)
{
    QStringList lines = tip.toHtmlEscaped().split(u'\n');
    lines[0] = "<b>" + lines[0] + "</b>";
    const bool prose = std::ranges::any_of(lines, [](const QString& line) { return line.size() > 80; });
    return (prose ? "<p>" : "<p style='white-space:pre'>") + lines.join("<br>") + "</p>";
}

std::optional<QPoint> directionOf(int key)
{
    switch (key) {
    case Qt::Key_Left:
        return QPoint(-1, 0);
    case Qt::Key_Right:
        return QPoint(1, 0);
    case Qt::Key_Up:
        return QPoint(0, -1);
    case Qt::Key_Down:
        return QPoint(0, 1);
    default:
        return {};
    }
}

bool extends(const QInputEvent& event)
{
    return event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier);
}

} // namespace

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

std::optional<Item> PlotView::itemAt(QPointF position) const
{
    return scene().itemAt(position, reach);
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

void PlotView::zoomIn()
{
    zoomAt(scene().plot.center(), zoomStep);
}

void PlotView::zoomOut()
{
    zoomAt(scene().plot.center(), 1 / zoomStep);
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

void PlotView::hover(std::optional<Item> item)
{
    const int before = m_hovered ? m_hovered->id : noItem;
    const int now = item ? item->id : noItem;
    if (m_hovered && !item)
        QToolTip::hideText();
    if (item || m_hovered)
        update();
    m_hovered = std::move(item);
    if (now != before)
        Q_EMIT itemHovered(now);
}

void PlotView::select(int id, bool extend)
{
    QList<int> ids;
    if (extend && m_selecting == Selecting::Many)
        ids = m_view.selection;
    if (id != noItem && ids.removeAll(id) == 0)
        ids << id;
    if (m_selecting != Selecting::None && ids != m_view.selection) {
        setSelection(ids);
        Q_EMIT selectionChanged(ids);
    }
}

void PlotView::step(QPoint direction, bool extend)
{
    const int id =
        scene().neighbour(m_view.selection.isEmpty() ? noItem : m_view.selection.back(), direction);
    const std::optional<Item> item = scene().item(id);
    if (!item || (extend && m_view.selection.contains(id)))
        return;
    const QRectF plot = scene().plot;
    if (scene().grid && !plot.contains(item->box.center()))
        dragView(plot.center() - item->box.center());
    select(id, extend);
}

PlotView::Drag PlotView::gripAt(QPointF position) const
{
    const std::optional<SpanGrips>& span = scene().span;
    if (!span || !grown(scene().plot, reach).contains(position))
        return Drag::None;
    const double low = std::abs(position.x() - span->lowX);
    const double high = std::abs(position.x() - span->highX);
    if (std::min(low, high) > reach)
        return Drag::None;
    return low < high ? Drag::LowGrip : Drag::HighGrip;
}

void PlotView::seizeGrips()
{
    m_grips = *scene().span;
    m_range = {qRound(m_grips.low), qRound(m_grips.high)};
}

/// The ends stay an octave apart, which keeps the four bins that a fit needs.
void PlotView::moveGrip(Drag grip, double value)
{
    std::pair range = m_range;
    if (grip == Drag::LowGrip)
        range.first = qRound(std::max(m_grips.minimum, std::min(value, std::floor(range.second / 2.0))));
    else
        range.second = qRound(std::min(m_grips.maximum, std::max(value, 2.0 * range.first)));
    if (range != m_range) {
        m_range = range;
        Q_EMIT rangeDragged(range.first, range.second);
    }
}

void PlotView::setZoom(QRectF zoom)
{
    zoom.moveTo(std::clamp(zoom.left(), 0.0, 1 - zoom.width()),
                std::clamp(zoom.top(), 0.0, 1 - zoom.height()));
    m_view.zoom = zoom;
    hover({});
    redraw();
}

void PlotView::zoomAt(QPointF position, double factor)
{
    const QRectF plot = scene().plot;
    if (plot.isEmpty())
        return;
    const QRectF old = m_view.zoom;
    const QSizeF size = (old.size() / factor).expandedTo(scene().smallestZoom).boundedTo({1, 1});
    const double across = std::clamp((position.x() - plot.left()) / plot.width(), 0.0, 1.0);
    const double down = std::clamp((position.y() - plot.top()) / plot.height(), 0.0, 1.0);
    setZoom({QPointF(old.left() + across * (old.width() - size.width()),
                     old.top() + down * (old.height() - size.height())),
             size});
}

void PlotView::dragView(QPointF shift)
{
    // The last scene serves: painting for every step of a drag would fall behind the pointer.
    if (m_scene.spins) {
        m_view.spin += shift * radiansPerPixel;
        m_view.spin.setY(std::clamp(m_view.spin.y(), leastPitch, mostPitch));
        redraw();
    } else if (!m_scene.plot.isEmpty()) {
        const QRectF zoom = m_view.zoom;
        setZoom(zoom.translated(-shift.x() * zoom.width() / m_scene.plot.width(),
                                -shift.y() * zoom.height() / m_scene.plot.height()));
    }
}

void PlotView::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return;
    m_lastPosition = event->position();
    m_drag = gripAt(event->position());
    if (m_drag == Drag::None)
        m_drag = Drag::Undecided;
    else
        seizeGrips();
}

void PlotView::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF position = event->position();
    if (m_drag == Drag::Undecided && (position - m_lastPosition).manhattanLength() > 5) {
        m_drag = Drag::View;
        hover({});
        setCursor(Qt::ClosedHandCursor);
    }
    if (m_drag == Drag::View) {
        dragView(position - std::exchange(m_lastPosition, position));
    } else if (m_drag == Drag::LowGrip || m_drag == Drag::HighGrip) {
        hover({});
        moveGrip(m_drag, m_grips.valueAt(position.x()));
    } else if (m_drag == Drag::None) {
        const std::optional<Item> item = itemAt(position);
        const bool clickable = item && item->id != noItem && m_selecting != Selecting::None;
        const Qt::CursorShape plain = scene().spins ? Qt::OpenHandCursor : Qt::ArrowCursor;
        setCursor(gripAt(position) != Drag::None ? Qt::SizeHorCursor
                  : clickable                    ? Qt::PointingHandCursor
                                                 : plain);
        if (item && !item->tip.isEmpty())
            QToolTip::showText(event->globalPosition().toPoint(), tipHtml(item->tip), this, {}, 60'000);
        hover(item);
    }
}

void PlotView::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return;
    const Drag drag = std::exchange(m_drag, Drag::None);
    if (drag == Drag::View) {
        unsetCursor();
    } else if (drag == Drag::LowGrip || drag == Drag::HighGrip) {
        Q_EMIT rangeChosen(m_range.first, m_range.second);
    } else if (drag == Drag::Undecided) {
        const std::optional<Item> item = itemAt(event->position());
        if (item && item->id != noItem) {
            select(item->id, extends(*event));
            Q_EMIT itemClicked(item->id);
        }
    }
}

void PlotView::mouseDoubleClickEvent(QMouseEvent* event)
{
    const std::optional<Item> item = itemAt(event->position());
    if (item && item->id != noItem && m_selecting != Selecting::None)
        Q_EMIT itemActivated(item->id);
    else
        resetView();
}

void PlotView::wheelEvent(QWheelEvent* event)
{
    if (m_scene.plot.contains(event->position()))
        zoomAt(event->position(), std::pow(zoomStep, event->angleDelta().y() / 120.0));
    else
        event->ignore();
}

void PlotView::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    const std::optional<SpanGrips> span = scene().span;
    const bool lowEnd = key == Qt::Key_BracketLeft || key == Qt::Key_BracketRight;
    if (const std::optional<QPoint> direction = directionOf(key)) {
        if (scene().spins || m_selecting == Selecting::None ||
            event->modifiers().testFlag(Qt::ControlModifier))
            dragView(*direction * (scene().spins ? 20 : -40));
        else
            step(*direction, extends(*event));
    } else if (span && (lowEnd || key == Qt::Key_BraceLeft || key == Qt::Key_BraceRight)) {
        const double end = lowEnd ? span->low : span->high;
        const bool down = key == Qt::Key_BracketLeft || key == Qt::Key_BraceLeft;
        seizeGrips();
        moveGrip(lowEnd ? Drag::LowGrip : Drag::HighGrip,
                 down ? std::floor(end / quarterOctave) : std::ceil(end * quarterOctave));
        Q_EMIT rangeChosen(m_range.first, m_range.second);
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal) {
        zoomIn();
    } else if (key == Qt::Key_Minus) {
        zoomOut();
    } else if (key == Qt::Key_0) {
        resetView();
    } else if (key == Qt::Key_Escape && !m_view.selection.isEmpty()) {
        select(noItem, false);
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && !m_view.selection.isEmpty()) {
        Q_EMIT itemActivated(m_view.selection.back());
    } else if (event->matches(QKeySequence::Copy)) {
        copyImage();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void PlotView::contextMenuEvent(QContextMenuEvent* event)
{
    if (!m_figure)
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("&Export…", this, &PlotView::openExportDialog);
    menu->addAction("&Copy image", this, &PlotView::copyImage);
    menu->addAction("Copy &numbers", this, [figure = m_figure] { copyFigure(*figure, ExportFormat::Csv); });
    menu->addSeparator();
    menu->addAction("Zoom &in\t+", this, &PlotView::zoomIn);
    menu->addAction("Zoom &out\t−", this, &PlotView::zoomOut);
    menu->addAction("&Reset view\t0", this, &PlotView::resetView);
    menu->popup(event->globalPos());
}

} // namespace ga::ui
