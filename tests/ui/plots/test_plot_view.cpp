#include "tests/support/expect.h"
#include "tests/ui/plots/samples.h"
#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/map/map_figure.h"
#include "ui/widgets/plot_view.h"

#include <QApplication>
#include <QSignalSpy>
#include <QTextDocument>
#include <QToolTip>
#include <QWheelEvent>

using namespace ga;
using namespace ga::ui;
using namespace ga::test;

class TestPlotView : public QObject {
    Q_OBJECT

    Sample m_sample{{.length = 600}};
    std::unique_ptr<PlotView> m_view;

    QPoint at(int id) const { return m_view->positionOf(id).value(); }
    void click(int id, Qt::KeyboardModifiers keys = {})
    {
        QTest::mouseClick(m_view.get(), Qt::LeftButton, keys, at(id));
    }
    void press(Qt::Key key, Qt::KeyboardModifiers keys = {}) { QTest::keyClick(m_view.get(), key, keys); }
    void showField()
    {
        m_view->setFigure(fieldFigure(m_sample.profile(), m_sample.analysis, Measure::Gamma));
    }

    void move(QPoint position, Qt::MouseButtons held = {})
    {
        QMouseEvent event(QEvent::MouseMove, position, m_view->mapToGlobal(position), Qt::NoButton, held, {});
        QApplication::sendEvent(m_view.get(), &event);
    }

    void drag(QPoint from, QPoint to)
    {
        QTest::mousePress(m_view.get(), Qt::LeftButton, {}, from);
        move((from + to) / 2, Qt::LeftButton);
        move(to, Qt::LeftButton);
        QTest::mouseRelease(m_view.get(), Qt::LeftButton, {}, to);
    }

    void roll(QPoint position, int notches)
    {
        QWheelEvent event(position, m_view->mapToGlobal(position), {}, {0, 120 * notches}, {}, {},
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(m_view.get(), &event);
    }

    QPoint tick(const QString& label) const
    {
        const std::vector<DrawnText>& texts = m_view->scene().texts;
        const double x = std::ranges::find(texts, label, &DrawnText::text)->box.center().x();
        return QPointF(x, m_view->scene().plot.center().y()).toPoint();
    }

private Q_SLOTS:
    void init()
    {
        QApplication::setPalette(lightTheme().palette());
        m_view = std::make_unique<PlotView>();
        m_view->resize(780, 560);
        m_view->show();
        QVERIFY(QTest::qWaitForWindowExposed(m_view.get()));
    }

    void cleanup() { m_view.reset(); }

    void withoutAFigureNothingHappens()
    {
        m_view->setPlaceholder("Choose a model");
        drag({100, 100}, {200, 200});
        roll({100, 100}, 2);
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Plus, Qt::Key_BracketLeft, Qt::Key_Return})
            press(key);
        QCOMPARE(m_view->shownText(), "Choose a model");
        QVERIFY(m_view->selection().isEmpty());
        QCOMPARE(m_view->viewState().zoom, QRectF(0, 0, 1, 1));
    }

    void clicksAndArrowsSelectHeads()
    {
        showField();
        const QSignalSpy changes(m_view.get(), &PlotView::selectionChanged);
        click(2 * 8 + 3);
        QVERIFY(m_view->tipAt(at(19)).startsWith("Layer 2, head 3"));
        QCOMPARE(m_view->selection(), QList{19});
        press(Qt::Key_Down);
        press(Qt::Key_Left);
        QCOMPARE(m_view->selection(), QList{26});
        click(7, Qt::ControlModifier);
        press(Qt::Key_Right); // at the edge
        press(Qt::Key_Up);
        QCOMPARE(m_view->selection(), QList{7});
        QCOMPARE(changes.size(), 4);

        m_view->setSelecting(PlotView::Selecting::Many);
        click(9, Qt::ControlModifier);
        press(Qt::Key_Right, Qt::ShiftModifier);
        click(7, Qt::ControlModifier);
        QCOMPARE(m_view->selection(), QList({9, 10}));
        press(Qt::Key_Escape);
        QVERIFY(m_view->selection().isEmpty());
    }

    void aSelectedPointIsNamed()
    {
        const std::vector<Measurement>& atlas = publishedMeasurements();
        const auto found = std::ranges::find(atlas, "gpt-j-6B", &Measurement::name);
        const int id = static_cast<int>(found - atlas.begin());
        m_view->setFigure(histogramFigure(atlas));
        QVERIFY(!m_view->shownText().contains("gpt-j-6B"));
        click(id);
        QCOMPARE(m_view->selection(), QList{id});
        for (const auto make : {histogramFigure, cloudFigure, padeFigure, textRandomFigure}) {
            m_view->setFigure(make(atlas));
            QVERIFY2(m_view->shownText().contains("gpt-j-6B"), qPrintable(m_view->figure()->info().name));
        }
    }

    void zoomKeepsThePointUnderThePointer()
    {
        m_view->setFigure(scatterFigure(publishedMeasurements()));
        const auto inner = std::ranges::find(publishedMeasurements(), "SmolLM2-360M", &Measurement::name);
        const int id = static_cast<int>(inner - publishedMeasurements().begin());
        const QPoint before = at(id);
        const size_t all = m_view->scene().items.size();
        roll(before, 4);
        QVERIFY(m_view->scene().items.size() < all / 2);
        QVERIFY((at(id) - before).manhattanLength() < 12);
        const QPoint zoomed = at(id);
        drag(zoomed, zoomed + QPoint(40, -30));
        QVERIFY((at(id) - zoomed - QPoint(40, -30)).manhattanLength() < 12);
        QVERIFY(m_view->selection().isEmpty()); // a drag is no click
        press(Qt::Key_0);
        QCOMPARE(at(id), before);
    }

    void draggingTheRangeRefits()
    {
        const auto refit = [this](int low, int high) {
            const FitOptions options{Range{low, high}};
            m_view->setFigure(
                fitFigure(m_sample.analyzer, m_sample.analyzer.fit(options), CurveKind::Pairs, {0}, options));
        };
        refit(10, 300);
        connect(m_view.get(), &PlotView::rangeDragged, this, refit);
        const QSignalSpy chosen(m_view.get(), &PlotView::rangeChosen);
        drag(tick("10"), tick("100"));
        QCOMPARE(chosen.size(), 1);
        VERIFY_NEAR(chosen[0][0].toInt(), 100, 1);
        QVERIFY(m_view->shownText().contains(QString("d = %1…300").arg(chosen[0][0].toInt())));

        drag(tick("100"), {5000, 100});
        QCOMPARE(chosen[1], QVariantList({150, 300}));
        drag({qRound(m_view->scene().span->highX), tick("10").y()}, {5000, 100});
        QCOMPARE(chosen[2], QVariantList({150, 598})); // the longest distance that leaves out the sink
        press(Qt::Key_BracketLeft);
        QCOMPARE(chosen[3], QVariantList({126, 598}));
    }

    void theCloudSpins()
    {
        m_view->setFigure(cloudFigure(publishedMeasurements()));
        const QPoint before = at(0);
        drag({200, 300}, {300, 300});
        QVERIFY((at(0) - before).manhattanLength() > 20);
        QVERIFY(m_view->shownText().contains("γ = 1"));
        m_view->resetView();
        QCOMPARE(at(0), before);
    }

    void aLongMapZoomsToItsWords()
    {
        m_view->setFigure(mapFigure(sampleMap(4096), false));
        QVERIFY(!m_view->shownText().contains("word"));
        const int id = 3000 * 4096 + 2990;
        for (int notch = 0; notch < 15; ++notch)
            roll(at(id), 1);
        QVERIFY(m_view->shownText().contains("word3000"));
        const QSignalSpy hovered(m_view.get(), &PlotView::itemHovered);
        move(at(id));
        QCOMPARE(hovered.back()[0].toInt(), id);
        QVERIFY(m_view->tipAt(at(id)).startsWith("“word3000” to “word2990”"));
    }

    void theSinkCanBeHidden()
    {
        m_view->setFigure(mapFigure(sampleMap(10), true));
        QVERIFY(m_view->tipAt(at(50)).endsWith("weight 0.5"));
        m_view->setFigure(mapFigure(sampleMap(10), false));
        QVERIFY(m_view->tipAt(at(50)).endsWith("hidden"));
        QCOMPARE(m_view->grab().toImage().pixelColor(at(50)), lightTheme().surface);
    }

    void aTooltipKeepsNamesAsText()
    {
        const std::vector<Measurement> atlas = atlasWithMine("<b>x</b> a_b&c");
        m_view->setFigure(scatterFigure(std::span(atlas).last(1)));
        move(at(0));
        QTextDocument shown;
        shown.setHtml(QToolTip::text());
        QVERIFY2(shown.toPlainText().startsWith("<b>x</b> a_b&c"), qPrintable(shown.toPlainText()));
    }

    void itFollowsThePalette()
    {
        showField();
        QCOMPARE(m_view->grab().toImage().pixelColor(3, 3), lightTheme().surface);
        QApplication::setPalette(darkTheme().palette());
        QTRY_COMPARE(m_view->grab().toImage().pixelColor(3, 3), darkTheme().surface);
    }
};

QTEST_MAIN(TestPlotView)
#include "test_plot_view.moc"
