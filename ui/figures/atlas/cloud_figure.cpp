#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/atlas/atlas_marks.h"
#include "ui/plots/labels.h"
#include "ui/plots/legend.h"

#include <algorithm>

namespace ga::ui {
namespace {

constexpr double firstYaw = -0.42;
constexpr double firstPitch = 0.33;
/// How much of the θ axis is left when models without a θ get a lane at its end.
constexpr double rotaryEnd = 0.46;
constexpr double noThetaLane = 0.78;

/// A place in the cube −1 … 1: θ, R², and γ, which is up.
using Place = std::array<double, 3>;
constexpr int up = 2;

/// A parallel projection, so that equal lengths along an axis stay equal.
struct Camera {
    double yaw = 0;
    double pitch = 0;
    QPointF centre;
    QSizeF scale;

    double away(const Place& place) const { return place[0] * std::sin(yaw) + place[1] * std::cos(yaw); }
    double depth(const Place& place) const
    {
        return away(place) * std::cos(pitch) - place[up] * std::sin(pitch);
    }
    QPointF operator()(const Place& place) const
    {
        const double across = place[0] * std::cos(yaw) - place[1] * std::sin(yaw);
        const double high = place[up] * std::cos(pitch) + away(place) * std::sin(pitch);
        return centre + QPointF(across * scale.width(), -high * scale.height());
    }
    /// The end of an axis that is further from the eye.
    double farEnd(int axis) const
    {
        Place end{};
        end[axis] = 1;
        return depth(end) >= 0 ? 1 : -1;
    }
};

Place placeWith(int axis, double value, int second, double secondValue, double rest)
{
    Place place{rest, rest, rest};
    place[axis] = value;
    place[second] = secondValue;
    return place;
}

class CloudFigure : public Figure {
public:
    explicit CloudFigure(Measurements measurements)
        : Figure(describe(measurements)), m_legend(atlasLegend(measurements))
    {
        std::array<std::vector<double>, 3> values;
        bool anyWithout = false;
        for (const Measurement& one : measurements) {
            values[0].push_back(one.model.theta);
            values[1].push_back(one.r2);
            values[up].push_back(one.gamma);
            anyWithout |= !(one.model.theta > 0);
        }
        for (int axis = 0; axis < 3; ++axis) {
            Scale& scale = m_scales[axis];
            scale = scaleFor(m_axes[axis], values[axis]);
            scale.from = axis == 1 ? 1 : -1; // good fits, which are most, stand in front
            scale.to = axis == 0 && anyWithout ? rotaryEnd : -scale.from;
            for (const Tick& tick : ticksFor(m_axes[axis], scale, axis == up ? 7 : 4))
                if (!tick.label.isEmpty())
                    m_ticks[axis].push_back({scale(tick.value), tick.label});
        }
        if (anyWithout)
            m_ticks[0].push_back({noThetaLane, "no θ"});

        std::vector<PlotPoint> points;
        for (int index = 0; index < std::ssize(measurements); ++index)
            if (m_scales[1].takes(measurements[index].r2) && m_scales[up].takes(measurements[index].gamma))
                points.push_back(pointOf(measurements, index));
        for (const Series& series : seriesOf(measurements, points)) {
            for (const PlotPoint& point : series.points) {
                const Measurement& one = measurements[point.id];
                const double x =
                    m_scales[0].takes(one.model.theta) ? m_scales[0](one.model.theta) : noThetaLane;
                m_dots.push_back({{x, m_scales[1](one.r2), m_scales[up](one.gamma)},
                                  point,
                                  series.look,
                                  series.labels == Series::Labels::Always});
            }
        }
    }

private:
    struct Dot {
        Place place;
        PlotPoint point;
        Look look;
        bool labelled = false;
    };

    static FigureInfo describe(Measurements measurements)
    {
        FigureInfo info =
            atlasInfo(measurements, "cloud", "γ, rotary base and quality of fit",
                      "A stem joins each point to the plane γ = 1. One without an R² is left out.");
        info.aspect = 0.85;
        return info;
    }

    void draw(Canvas& canvas, QRectF area) const override
    {
        area = drawLegend(canvas, m_legend, area);
        canvas.scene.plot = area;
        canvas.scene.smallestZoom = {0.25, 0.25};
        canvas.scene.spins = true;
        const Camera camera = cameraFor(canvas, area);
        const Clip clip(canvas, area);
        Labels labels(canvas, area);
        for (int axis = 0; axis < 3; ++axis)
            drawWall(canvas, camera, axis);

        std::vector<const Dot*> dots;
        dots.reserve(m_dots.size());
        for (const Dot& dot : m_dots)
            dots.push_back(&dot);
        const double level = m_scales[up](1);
        const auto beyondPlane = [&](const Dot* dot) {
            return (dot->place[up] - level) * camera.farEnd(up) > 0;
        };
        std::ranges::sort(dots, std::greater(), [&](const Dot* dot) { return camera.depth(dot->place); });
        for (const bool beyond : {true, false}) {
            for (const Dot* dot : dots)
                if (beyondPlane(dot) == beyond)
                    drawDot(canvas, camera, *dot, labels);
            if (beyond)
                drawPlane(canvas, camera, level, labels);
        }
        for (int axis = 0; axis < 3; ++axis)
            labelAxis(canvas, camera, axis, labels);
        labelPlane(canvas, camera, level, labels);
        for (const Dot& dot : m_dots) {
            const QPointF centre = camera(dot.place);
            const bool selected = canvas.view.selection.contains(dot.point.id);
            if (!area.contains(centre) || !(selected || dot.labelled))
                continue;
            canvas.marker(centre, dot.look, dot.point.fill);
            const double radius = selected ? canvas.ring(centre, dot.look) : canvas.radius(dot.look);
            labels.placeNear(dot.point.label, centre, radius,
                             {labelText, selected ? canvas.theme.text : canvas.theme.mine, true});
        }
    }

    /// The cube keeps its size while it turns about the vertical.
    static Camera cameraFor(const Canvas& canvas, const QRectF& area)
    {
        const double em = canvas.em;
        const ViewState& view = canvas.view;
        const QRectF room = area.adjusted(2.9 * em, 0.2 * em, -2.3 * em, -2.2 * em);
        Camera camera{firstYaw + view.spin.x(), firstPitch + view.spin.y()};
        const double wide = room.width() / (2 * std::sqrt(2));
        const double tall =
            room.height() / (2 * (std::cos(camera.pitch) + std::sqrt(2) * std::abs(std::sin(camera.pitch))));
        camera.scale = QSizeF(std::min(wide, 1.7 * tall), std::min(tall, 1.2 * wide)) / view.zoom.width();
        const QPointF offset = (QPointF(0.5, 0.5) - view.zoom.center()) / view.zoom.width();
        camera.centre = room.center() + QPointF(offset.x() * area.width(), offset.y() * area.height());
        return camera;
    }

    static QPolygonF face(const Camera& camera, int axis, double value)
    {
        QPolygonF corners;
        for (const QPoint corner : {QPoint(-1, -1), {1, -1}, {1, 1}, {-1, 1}})
            corners << camera(placeWith(axis, value, (axis + 1) % 3, corner.x(), corner.y()));
        return corners;
    }

    void drawWall(Canvas& canvas, const Camera& camera, int axis) const
    {
        const Theme& theme = canvas.theme;
        const double end = camera.farEnd(axis);
        canvas.painter.setPen(
            QPen(theme.border, canvas.hairline(), Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin));
        canvas.painter.setBrush(mixed(theme.surface, theme.raised, axis == up ? 0.55 : 0.25));
        canvas.painter.drawPolygon(face(camera, axis, end));
        canvas.painter.setPen(QPen(mixed(theme.grid, theme.border, 0.5), canvas.hairline()));
        for (const int along : {(axis + 1) % 3, (axis + 2) % 3})
            for (const Tick& tick : m_ticks[along])
                canvas.painter.drawLine(camera(placeWith(axis, end, along, tick.value, -1)),
                                        camera(placeWith(axis, end, along, tick.value, 1)));
    }

    static void drawPlane(Canvas& canvas, const Camera& camera, double level, Labels& labels)
    {
        canvas.painter.setPen(canvas.pen({Ink::PhaseB, Marker::None, Line::Solid, 0.55, 0.75}));
        canvas.painter.setBrush(translucent(canvas.theme.phaseB, 0.1));
        const QPolygonF corners = face(camera, up, level);
        canvas.painter.drawPolygon(corners);
        for (int corner = 0; corner < corners.size(); ++corner)
            labels.avoidLine(corners[corner], corners[(corner + 1) % corners.size()]);
    }

    void drawDot(Canvas& canvas, const Camera& camera, const Dot& dot, Labels& labels) const
    {
        const QPointF centre = camera(dot.place);
        Look look = dot.look;
        canvas.painter.setPen(canvas.pen({look.ink, Marker::None, Line::Solid, 0.5, 0.4}));
        canvas.painter.drawLine(centre, camera({dot.place[0], dot.place[1], m_scales[up](1)}));
        look.weight *= 1 - 0.1 * camera.depth(dot.place);
        canvas.marker(centre, look, dot.point.fill);
        const QRectF box = squareAround(centre, 1.15 * canvas.radius(look));
        labels.avoidMarker(box);
        if (canvas.scene.plot.contains(centre))
            canvas.scene.items.push_back({dot.point.id, box, dot.point.tip});
    }

    /// A level axis is labelled along its lowest edge, and γ along the leftmost.
    static QLineF edgeOf(const Camera& camera, int axis)
    {
        std::vector<QLineF> edges;
        for (const QPoint corner : {QPoint(-1, -1), {1, -1}, {1, 1}, {-1, 1}})
            edges.emplace_back(camera(placeWith(axis, -1, (axis + 1) % 3, corner.x(), corner.y())),
                               camera(placeWith(axis, 1, (axis + 1) % 3, corner.x(), corner.y())));
        return std::ranges::min(edges, {}, [axis](const QLineF& edge) {
            return axis == up ? edge.center().x() : -edge.center().y();
        });
    }

    void labelAxis(Canvas& canvas, const Camera& camera, int axis, Labels& labels) const
    {
        const double em = canvas.em;
        const QLineF edge = edgeOf(camera, axis);
        if (edge.length() < 3 * em)
            return;
        QPointF outwards = QPointF(edge.dy(), -edge.dx()) / edge.length();
        if (QPointF::dotProduct(outwards, edge.center() - camera.centre) < 0)
            outwards = -outwards;
        const auto reachOf = [&](const QRectF& box) {
            return std::abs(outwards.x()) * box.width() + std::abs(outwards.y()) * box.height();
        };
        const auto place = [&](const QString& text, QPointF anchor, double gap, const TextStyle& style) {
            const QRectF box = canvas.box(text, anchor, Qt::AlignCenter, style);
            labels.placeAtBest(text, {box.translated(outwards * (gap + reachOf(box) / 2))}, style);
            return reachOf(box);
        };
        canvas.painter.setPen(QPen(canvas.theme.faint, canvas.hairline()));
        canvas.painter.drawLine(edge);
        double taken = 0;
        for (const Tick& tick : m_ticks[axis]) {
            const QPointF anchor = edge.pointAt((tick.value + 1) / 2);
            canvas.painter.setPen(QPen(canvas.theme.faint, canvas.hairline()));
            canvas.painter.drawLine(anchor, anchor + outwards * 0.25 * em);
            taken = std::max(taken, place(tick.label, anchor, 0.4 * em, canvas.muted()));
        }
        place(m_axes[axis].title, edge.center(), taken + 0.7 * em, {1.05});
    }

    static void labelPlane(Canvas& canvas, const Camera& camera, double level, Labels& labels)
    {
        const TextStyle style{labelText, canvas.theme.phaseB, true};
        const QPointF corner = std::ranges::max(face(camera, up, level), {}, &QPointF::x);
        const QPointF gap(0.25 * canvas.em, 0);
        labels.placeAtBest("γ = 1", {canvas.box("γ = 1", corner + gap, Qt::AlignLeft, style)}, style);
    }

    const std::array<Axis, 3> m_axes{
        Axis{.title = "θ", .log = true, .style = TickStyle::Powers, .include = {1e4, 1e6}},
        Axis{.title = "R²", .include = {0.9, 1}}, Axis{.title = "γ", .include = {0.6, 1.2}}};
    std::array<Scale, 3> m_scales;
    std::array<std::vector<Tick>, 3> m_ticks; ///< at places in the cube
    std::vector<LegendEntry> m_legend;
    std::vector<Dot> m_dots;
};

} // namespace

FigurePtr cloudFigure(Measurements measurements)
{
    return std::make_shared<CloudFigure>(measurements);
}

} // namespace ga::ui
