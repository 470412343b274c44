#include "ui/widgets/icons.h"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace ga::ui {

namespace {

class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString path, QPalette::ColorRole colour) : m_path(std::move(path)), m_colour(colour) {}

    QIconEngine* clone() const override { return new TintedIcon(m_path, m_colour); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        QSvgRenderer(m_path).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        const auto group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
        const auto role = state == QIcon::On ? QPalette::Accent : m_colour;
        painter.fillRect(picture.rect(), QGuiApplication::palette().color(group, role));
        return picture;
    }

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(area, pixmap(area.size() * painter->device()->devicePixelRatio(), mode, state));
    }

private:
    QString m_path;
    QPalette::ColorRole m_colour;
};

} // namespace

QIcon themedIcon(const QString& name, QPalette::ColorRole colour)
{
    return QIcon(new TintedIcon(":/icons/" + name + ".svg", colour));
}

QIcon programIcon()
{
    return QIcon(":/icons/gamma-atlas.svg");
}

} // namespace ga::ui
