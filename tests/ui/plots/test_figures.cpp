#include "core/experiments/common/result_file.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/ui/plots/samples.h"
#include "ui/export/export.h"
#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/atlas/ranking_figures.h"
#include "ui/figures/examples/examples_figure.h"
#include "ui/figures/experiment_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/map/map_figure.h"
#include "ui/plots/chart/chart_figure.h"
#include "ui/plots/heatmap/heatmap.h"
#include "ui/plots/xy/xy_plot.h"

#include <QPainter>

#include <map>

using namespace ga;
using namespace ga::ui;
using namespace ga::test;

namespace {

struct Painted {
    QImage image;
    Scene scene;

    QString text() const
    {
        QStringList pieces;
        for (const DrawnText& piece : scene.texts)
            pieces << piece.text;
        return pieces.join(u' ');
    }
    QPointF centreOf(int id) const { return scene.item(id).value().box.center(); }
    QPointF centreOf(const QString& text) const
    {
        const auto found = std::ranges::find(scene.texts, text, &DrawnText::text);
        return found == scene.texts.end() ? QPointF(NAN, NAN) : found->box.center();
    }
};

Painted paint(const FigurePtr& figure, QSize size = {900, 600}, const Style& style = {},
              const ViewState& view = {})
{
    Painted result{QImage(size, QImage::Format_RGB32), {}};
    QPainter painter(&result.image);
    result.scene = figure->paint(painter, QRectF(QPointF(), size), style, view);
    return result;
}

/// The first text that leaves the picture or lies on another.
QString layoutFault(const Painted& painted)
{
    const std::vector<DrawnText>& texts = painted.scene.texts;
    for (size_t first = 0; first < texts.size(); ++first) {
        const QRectF box = texts[first].box;
        if (!QRectF(painted.image.rect()).contains(box))
            return "cut off: " + texts[first].text;
        const double slack = 0.08 * std::min(box.width(), box.height());
        for (size_t second = 0; second < first; ++second)
            if (box.adjusted(slack, slack, -slack, -slack).intersects(texts[second].box))
                return texts[first].text + " lies on " + texts[second].text;
    }
    return {};
}

QStringList labelsOf(const Axis& axis, double low, double high, int most)
{
    QStringList labels;
    for (const Tick& tick : ticksFor(axis, {low, high, axis.log}, most))
        if (!tick.label.isEmpty())
            labels << withoutScripts(tick.label);
    return labels;
}

} // namespace

class TestFigures : public QObject {
    Q_OBJECT

    std::vector<Measurement> m_atlas = atlasWithMine("my model");
    Sample m_sample{{.length = 600}};
    std::map<QString, FigurePtr> m_figures;

    int indexOf(std::string_view id, Corpus corpus) const
    {
        const auto wanted = [&](const Measurement& one) {
            return one.model.id == id && one.corpus == corpus;
        };
        return static_cast<int>(std::ranges::find_if(m_atlas, wanted) - m_atlas.begin());
    }

private Q_SLOTS:
    void initTestCase()
    {
        const Sample other({.length = 600, .input = InputKind::Random, .seed = 2, .shift = 0.2});
        const Sample tiny({.name = std::string(300, 'W'), .layers = 3, .heads = 4, .length = 200});
        const Sample huge({.layers = 80, .heads = 64, .length = 80, .sequences = 1});
        const auto& [analyzer, analysis] = m_sample;
        const std::vector<Compared> three{m_sample.compared(), other.compared(), tiny.compared()};
        m_figures = {
            {"ranking", rankingFigure(m_atlas)},
            {"standing",
             standingFigure(
                 {.gamma = 0.9, .ci = {0.85, 0.95}, .others = {{"far", 0.5}, {std::string(90, 'n'), 1.2}}},
                 "mine")},
            {"scatter", scatterFigure(m_atlas)},
            {"scatter-size", scatterFigure(m_atlas, ScatterAxis::Parameters)},
            {"histogram", histogramFigure(m_atlas)},
            {"cloud", cloudFigure(m_atlas)},
            {"pade", padeFigure(m_atlas)},
            {"text-random", textRandomFigure(m_atlas)},
            {"prediction", predictionFigure(m_atlas, 5e5, 8192)},
            {"fit-published", fitFigure(std::span(m_atlas).subspan(indexOf("gpt2", Corpus::Random), 1))},
            {"fit-model", fitFigure(analyzer, analysis, CurveKind::Pairs)},
            {"fit-heads",
             fitFigure(analyzer, analysis, CurveKind::Anchored, {0, 6, 20, 21, 22, 23, 24, 25, 47})},
            {"compare", compareFigure(three, CurveKind::Pairs)},
            {"field", fieldFigure(m_sample.profile(), analysis, Measure::Gamma)},
            {"field-tiny", fieldFigure(tiny.profile(), tiny.analysis, Measure::Span)},
            {"field-huge", fieldFigure(huge.profile(), huge.analysis, Measure::Gamma)},
            {"difference", differenceFigure(m_sample.compared(), other.compared(), Measure::Gamma)},
            {"depth", depthFigure(m_sample.profile(), analysis, Measure::Gamma)},
            {"depth-huge", depthFigure(huge.profile(), huge.analysis, Measure::MeanDistance)},
            {"depth-several", depthFigure(three, Measure::Entropy)},
            {"map-short", mapFigure(sampleMap(24), true)},
            {"map-long", mapFigure(sampleMap(700), false)}};
        for (const auto make : {histogramFigure, cloudFigure, padeFigure, textRandomFigure})
            m_figures["empty-" + make({})->info().name] = make({});
        m_figures["empty-scatter"] = scatterFigure({});

        const Sample hybrid({.layers = 6, .heads = 8, .length = 300, .headsByLayer = {0, 4, 0, 8, 0, 8}});
        m_figures["field-hybrid"] = fieldFigure(hybrid.profile(), hybrid.analysis, Measure::Gamma);
        m_figures["depth-hybrid"] = depthFigure(hybrid.profile(), hybrid.analysis, Measure::Gamma);
        Profile twoKinds = hybrid.profile();
        twoKinds.model.layerFacts[1].window = twoKinds.model.layerFacts[3].window = 64;
        const Analyzer kinds(std::make_shared<const Profile>(twoKinds));
        m_figures["fit-apart"] = fitFigure(kinds, kinds.fitWithIntervals(), CurveKind::Pairs, {}, {}, true);
        const Profile gpt2 = loadProfile("atlas:gpt2-text");
        const Analysis heads = analyseBriefly(gpt2);
        const Field roles = rolesOf(heads).value();
        m_figures["examples"] = examplesFigure(gpt2, *heads.head(5, 5));
        m_figures["head-scatter"] = headScatter(gpt2, heads, Measure::MeanDistance, Measure::Gamma, &roles);
        m_figures["thumbnails"] =
            thumbnailsFigure({30, 9, 4, 2, std::vector(270, std::vector{1.0F, 0.0F, 0.5F, 0.5F})}, "All");
        // Every experiment has a saved result there, so a new one's figures are checked too.
        for (const Experiment* experiment : experiments()) {
            const std::string& name = experiment->words().name;
            const ExperimentResult saved =
                loadExperiment(sourceFolder() / "tests/core/experiments/format1" /
                               (name + (name == "diff" ? "-moved.json" : ".json")));
            for (const auto& figure : figuresOf(*experiment))
                m_figures[QString::fromStdString(figure.kind)] = figure.draw(saved);
        }
        QVERIFY(m_figures.contains("probe-reach"));
    }

    void noTextIsCutOffOrOverlaps_data()
    {
        QTest::addColumn<QString>("name");
        for (const auto& [name, figure] : m_figures)
            QTest::newRow(qPrintable(name)) << name;
    }

    /// With GAMMA_ATLAS_GALLERY set to a folder, this also leaves every figure there to be looked at.
    void noTextIsCutOffOrOverlaps()
    {
        QFETCH(QString, name);
        const QString gallery = qEnvironmentVariable("GAMMA_ATLAS_GALLERY");
        for (const QSize size : {QSize(220, 160), {420, 380}, {330, 700}, {900, 600}, {1500, 400}}) {
            const Style style{.theme = size.width() == 900 ? &darkTheme() : &lightTheme(),
                              .interactive = true};
            const Painted painted = paint(m_figures[name], size, style, {.selection = {3}});
            if (!gallery.isEmpty())
                painted.image.save(QString("%1/%2-%3.png").arg(gallery, name).arg(size.width()));
            QVERIFY(painted.scene.texts.size() > 5);
            QCOMPARE(layoutFault(painted), "");
        }
        QCOMPARE(layoutFault(paint(m_figures[name], {700, 500}, {}, {{0.31, 0.4, 0.2, 0.2}, {1, 0.5}})), "");
        if (!gallery.isEmpty())
            exportFigure(*m_figures[name], (gallery + u'/' + name + ".pdf").toStdString(),
                         {.width = paperSizes[0].width, .fontSize = paperSizes[0].fontSize});
    }

    void ticksAreRound()
    {
        QCOMPARE(labelsOf({}, -0.43, 0.61, 6), QStringList({"−0.4", "−0.2", "0.0", "0.2", "0.4", "0.6"}));
        QCOMPARE(labelsOf({.style = TickStyle::Whole}, -0.5, 2.5, 10), QStringList({"0", "1", "2"}));
        QCOMPARE(labelsOf({.log = true}, 0.8, 2100, 6), QStringList({"1", "10", "100", "1000"}));
        QCOMPARE(labelsOf({.log = true}, 9, 110, 6), QStringList({"10", "20", "50", "100"}));
        QCOMPARE(labelsOf({.log = true}, 1e-13, 2, 3), QStringList({"10^−12", "10^−8", "10^−4", "10^0"}));
        QCOMPARE(labelsOf({.log = true, .style = TickStyle::Short}, 9e6, 2e10, 4),
                 QStringList({"10M", "100M", "1B", "10B"}));
    }

    void pointsLieWhereTheAxesSay()
    {
        const Series series{
            .name = "s",
            .look = seriesLook(0),
            .points = {{.x = 10, .y = 0.2, .id = 0}, {.x = 1000, .y = 0.8, .id = 1}, {-1, 0.5}}};
        const Painted painted = paint(xyFigure({.x = {.log = true}, .panels = {{.series = {series}}}}));
        QCOMPARE(painted.scene.items.size(), 2U); // a log axis has no place for −1
        VERIFY_NEAR(painted.centreOf(0).x(), painted.centreOf("10").x(), 1e-6);
        VERIFY_NEAR(painted.centreOf(1).x(), painted.centreOf("1000").x(), 1e-6);
        VERIFY_NEAR(painted.centreOf(0).y(), painted.centreOf("0.2").y(), 1e-6);
        VERIFY_NEAR(painted.centreOf(1).y(), painted.centreOf("0.8").y(), 1e-6);
    }

    void aChartsMarksLieWhereItsHoverAndItsAxesSay()
    {
        const Series series{.look = seriesLook(0, Line::Solid),
                            .points = {{.x = 10, .y = 0.2, .id = 0}, {.x = 1000, .y = 0.8, .id = 1}}};
        const FigurePtr chart = chartFigure({.x = {.log = true}, .panels = {{.series = {series}}}});
        const Painted painted = paint(chart, {900, 600}, {.edits = {.y = {-1, 1}}});
        VERIFY_NEAR(painted.centreOf(1).x(), painted.centreOf("1000").x(), 1e-6);
        VERIFY_NEAR(painted.centreOf(1).y(),
                    std::lerp(painted.scene.plot.bottom(), painted.scene.plot.top(), 0.9), 1e-6);
        for (const QPointF offset : {QPointF(-2, 0), {2, 0}, {0, -2}, {0, 2}})
            QCOMPARE_LT(
                painted.image.pixelColor((painted.centreOf(1) + offset - QPointF(0.5, 0.5)).toPoint()).red(),
                64);
        const QPoint middle = ((painted.centreOf(0) + painted.centreOf(1)) / 2 - QPointF(0.5, 0.5)).toPoint();
        QCOMPARE_LT(painted.image.pixelColor(middle).red(), 128);
    }

    void limitsCropAFieldAndSetItsColours()
    {
        const Painted painted =
            paint(m_figures["field"], {900, 600}, {.edits = {"Mine", {2, 3}, {4, 5}, {-20, 20}}});
        const QRectF plot = painted.scene.plot;
        QCOMPARE(painted.scene.itemAt(plot.topLeft() + QPointF(3, 3), 0)->id, 4 * 8 + 2);
        QCOMPARE(painted.scene.itemAt(plot.bottomRight() - QPointF(3, 3), 0)->id, 5 * 8 + 3);
        QVERIFY(painted.text().startsWith("Mine") && painted.text().contains("−20"));
    }

    void aFieldDropsItsNumbersAndMarks()
    {
        Field field = fieldOf(m_sample.analysis, Measure::Gamma);
        field.cells[0] = {.value = 0.123, .role = Role::Induction};
        const FigurePtr figure = fieldFigure(field, "Title", {});
        const auto text = [&](const Edits& edits) {
            return paint(figure, {900, 600}, {.edits = edits}).text();
        };
        QVERIFY(!text({.values = false}).contains("0.12") && text({.values = false}).contains("induction"));
        QVERIFY(text({.marks = false}).contains("0.12") && !text({.marks = false}).contains("induction"));
    }

    // In a V, how far a point is from the middle tells its γ.
    void aCrowdOfOwnPointsDrawsNoShape()
    {
        std::vector<Measurement> crowd(200, m_atlas.back());
        for (int index = 0; index < 200; ++index)
            crowd[index].gamma = 0.5 + index / 200.0;
        const Painted painted = paint(scatterFigure(crowd));
        const auto widthOf = [&](int first) {
            QPolygonF centres;
            for (int index = first; index < first + 20; ++index)
                centres << painted.centreOf(index);
            return centres.boundingRect().width();
        };
        QCOMPARE_GT(widthOf(0), 0.8 * widthOf(180));
    }

    void oddValuesAreDrawn()
    {
        for (const double value : {0.0, -3.0, 1e-300, 1e300, noValue, double(INFINITY)}) {
            for (const bool log : {false, true}) {
                const Series series{.look = seriesLook(0, Line::Solid),
                                    .points = {{value, value}, {value, value}}};
                const Panel panel{.y = {.log = log}, .series = {series}};
                QCOMPARE(layoutFault(paint(xyFigure({.x = {.log = log}, .panels = {panel}}))), "");
                const Heatmap map{.rows = 1, .columns = 1, .values = {float(value)}, .colors = {.log = log}};
                QCOMPARE(layoutFault(paint(heatmapFigure(map))), "");
            }
        }
    }

    void scatterPlacesEveryMeasurement()
    {
        const Painted painted = paint(m_figures["scatter"]);
        const double one = painted.centreOf("1.0").y();
        const double perUnit = painted.centreOf("0.0").y() - one;
        for (int index = 0; index < std::ssize(m_atlas); ++index) {
            VERIFY_NEAR(1 + (one - painted.centreOf(index).y()) / perUnit, m_atlas[index].gamma, 1e-6);
            QCOMPARE(painted.scene.itemAt(painted.centreOf(index), 5)->id, index);
        }
        VERIFY_NEAR(painted.centreOf(indexOf("gpt2", Corpus::Text)).x(), painted.centreOf("learned").x(), 30);
        VERIFY_NEAR(painted.centreOf(indexOf("bigscience/bloom-7b1", Corpus::Text)).x(),
                    painted.centreOf("ALiBi").x(), 30);
        for (const char* words :
             {"my model (d 30…500, short)", "Phase A", "Phase B", "γ = 1", "γ_Padé", "Marín"})
            QVERIFY2(painted.text().contains(words), words);
    }

    void atlasViewsStateThePublishedFigures()
    {
        const std::vector<Measurement>& published = publishedMeasurements();
        const QString pade = paint(padeFigure(published)).text();
        QVERIFY(pade.contains("γ_Padé: median error 19.7%"));
        QVERIFY(pade.contains("0.783: median error 18.5%"));
        const Painted histogram = paint(histogramFigure(published));
        QVERIFY(histogram.text().contains("38 of 42"));
        QVERIFY(histogram.text().contains("median 0.8"));
        QCOMPARE(
            std::ranges::count_if(histogram.scene.items, [](const Item& item) { return item.id != noItem; }),
            79);
        const Painted both = paint(textRandomFigure(published));
        QCOMPARE(both.scene.items.size(), 32U);
        QVERIFY(paint(predictionFigure(published, 1e4, 2000)).text().contains("γ_Padé = 0.752"));
    }

    void fitShowsGradeAndBaseline()
    {
        const QString text = paint(m_figures["fit-published"]).text();
        QVERIFY2(text.contains("R² 0.908 (coarse)"), qPrintable(text));
        QVERIFY2(text.contains("uniform attention: γ = 0.688"), qPrintable(text));
        const auto noCurve =
            std::ranges::find_if(m_atlas, [](const Measurement& one) { return one.curve.empty(); });
        QVERIFY(!fitFigure(std::span(noCurve, 1)));
        QVERIFY(paint(m_figures["compare"]).text().contains("The inputs differ"));
    }

    void fieldDivergesAtOneAndMarksPoorFits()
    {
        const Field field{.quantity = quantityOf(Measure::Gamma),
                          .layers = 2,
                          .heads = 4,
                          .layersDone = 1,
                          .cells = {{0.3, 0.99}, {1, 0.99}, {1.7, 0.99}, {1, 0.5}, {}, {}, {}, {}}};
        const Painted painted = paint(fieldFigure(field, "field", {}));
        const auto colorAt = [&](int id, double across, double down) {
            const QRectF box = painted.scene.item(id)->box;
            return painted.image.pixelColor(
                (box.topLeft() + QPointF(across * box.width(), down * box.height())).toPoint());
        };
        QVERIFY(colorAt(0, 0.2, 0.2).blue() > colorAt(0, 0.2, 0.2).red() + 60);
        QCOMPARE(colorAt(1, 0.2, 0.2), lightTheme().diverging(0));
        QVERIFY(colorAt(2, 0.2, 0.2).red() > colorAt(2, 0.2, 0.2).blue() + 60);
        const auto darkestOnDiagonal = [&](int id) {
            int darkest = 255;
            for (int step = 0; step < 40; ++step)
                darkest = std::min(darkest, colorAt(id, 0.1 + step * 0.005, 0.8).lightness());
            return darkest;
        };
        QVERIFY(darkestOnDiagonal(3) < darkestOnDiagonal(1) - 30);
        QVERIFY(painted.scene.item(3)->tip.contains("poor"));
        QVERIFY(painted.scene.item(5)->tip.contains("not measured yet"));
    }

    void aLoneWeightSurvivesPooling()
    {
        constexpr int count = 2000;
        Heatmap map{.rows = count, .columns = count, .values = std::vector<float>(size_t(count) * count)};
        const int id = 1234 * count + 567;
        map.values[id] = 1;
        const Painted painted = paint(heatmapFigure(std::move(map)), {400, 300});
        const QPoint centre = painted.centreOf(id).toPoint();
        bool found = false;
        for (int offset = 0; offset < 25; ++offset)
            found |= painted.image.pixelColor(centre + QPoint(offset / 5 - 2, offset % 5 - 2)) ==
                     lightTheme().sequential(1);
        QVERIFY(found);
    }

    void textHasContrastInBothThemes()
    {
        // WCAG 2 asks for 4.5 : 1 for text.
        const auto luminance = [](const QColor& color) {
            const auto linear = [](double value) { return std::pow((value + 0.055) / 1.055, 2.4); };
            return 0.2126 * linear(color.redF()) + 0.7152 * linear(color.greenF()) +
                   0.0722 * linear(color.blueF());
        };
        for (const Theme& theme : {lightTheme(), darkTheme()}) {
            for (const QColor& ink : {theme.text, theme.muted, theme.accent, theme.good, theme.coarse,
                                      theme.poor, theme.phaseA, theme.phaseB, theme.mine}) {
                const auto [low, high] = std::minmax({luminance(ink), luminance(theme.surface)});
                QVERIFY2((high + 0.05) / (low + 0.05) >= 4.5, qPrintable(ink.name()));
            }
            for (int step = 0; step < 20; ++step) {
                const double rise =
                    luminance(theme.sequential((step + 1) / 20.0)) - luminance(theme.sequential(step / 20.0));
                QVERIFY(theme.dark ? rise > 0 : rise < 0);
            }
        }
    }
};

QTEST_MAIN(TestFigures)
#include "test_figures.moc"
