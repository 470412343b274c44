#include "ui/export/export_preview.h"

#include <QFuture>
#include <QLabel>
#include <QPainter>
#include <QPlainTextEdit>

namespace ga::ui {
namespace {

constexpr int margin = 18;

QString beginningOf(const std::string& table)
{
    constexpr size_t mostBytes = 30'000;
    if (table.size() <= mostBytes)
        return QString::fromStdString(table);
    return QString::fromStdString(table.substr(0, mostBytes)) + "…";
}

} // namespace

ExportPreview::ExportPreview(FigurePtr figure, QWidget* parent)
    : QStackedWidget(parent), m_figure(std::move(figure)), m_page(new QLabel), m_text(new QPlainTextEdit)
{
    m_page->setObjectName("page");
    m_page->setAccessibleName("Preview");
    m_page->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_text->setObjectName("table");
    m_text->setAccessibleName("Preview");
    m_text->setReadOnly(true);
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_text->setStyleSheet("font-family: 'Source Code Pro', monospace");
    addWidget(m_page);
    addWidget(m_text);
    setMinimumSize(360, 300);
}

void ExportPreview::present(const FormatFacts& format, const ExportOptions& options)
{
    m_options = options;
    setCurrentIndex(format.picture ? 0 : 1);
    if (format.picture) {
        drawPage();
    } else if (m_textFormat != format.format) {
        m_textFormat = format.format;
        m_text->clear();
        // A long attention map's numbers take seconds to write.
        QtFuture::makeReadyVoidFuture()
            .then(
                QtFuture::Launch::Async,
                [figure = m_figure, kind = format.format] { return beginningOf(figureBytes(*figure, kind)); })
            .then(this, [this, kind = format.format](const QString& text) {
                if (kind == m_textFormat)
                    m_text->setPlainText(text);
            });
    }
}

void ExportPreview::resizeEvent(QResizeEvent* event)
{
    QStackedWidget::resizeEvent(event);
    if (currentWidget() == m_page)
        drawPage();
}

void ExportPreview::drawPage()
{
    const double ratio = devicePixelRatioF();
    const QSizeF paper = exportSize(*m_figure, m_options);
    const QSizeF shown =
        paper.scaled(QSizeF(width() - 2 * margin, height() - 2 * margin), Qt::KeepAspectRatio);
    ExportOptions options = m_options;
    options.dpi = std::max(1, static_cast<int>(25.4 * ratio * shown.width() / paper.width()));
    QImage image = figureImage(*m_figure, options);
    image.setDevicePixelRatio(ratio);

    const Theme& theme = currentTheme();
    QPixmap desk(size() * ratio);
    desk.setDevicePixelRatio(ratio);
    desk.fill(theme.raised);
    QPainter painter(&desk);
    QRect page(QPoint(), image.deviceIndependentSize().toSize());
    page.moveCenter(rect().center());
    for (int spread = 1; spread <= 5; ++spread)
        painter.fillRect(page.adjusted(-spread, 2 - spread, spread, 2 + spread), QColor(0, 0, 0, 7));
    painter.drawImage(page.topLeft(), image);
    painter.end();
    m_page->setPixmap(desk);
}

} // namespace ga::ui
