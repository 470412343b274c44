#include "core/atlas/published.h"
#include "tests/ui/window/driver.h"
#include "ui/widgets/labels.h"

#include <QApplication>
#include <QLineEdit>
#include <QSlider>
#include <QToolTip>

using namespace ga;
using namespace ga::ui;
using test::Driver;

/// The Atlas page. Expected figures are the publication's, or the formulas' check values.
class TestWindowAtlas : public QObject {
    Q_OBJECT

private slots:
    void theAnswerFollowsTheFilter()
    {
        Driver driver;
        driver.start();
        driver.click("Scatter");
        driver.click("More figures");
        QCOMPARE(driver.readout("Summary", "Good fits"), "64 of 79");
        driver.click("Text");
        QCOMPARE(driver.readout("Summary", "Measurements"), "44");
        QVERIFY(driver.text("The answer").startsWith("32 of 42 published models are in Phase A on text"));
        driver.click("Random");
        QVERIFY(driver.text("The answer").startsWith("24 of 32"));
        driver.click("Clear");
        driver.choose("Grade", "Good");
        driver.choose("Source", "Published");
        QCOMPARE(driver.find<DataTable>("Measurements")->rows().size(), 64);
        driver.choose("Source", "Mine");
        QCOMPARE(driver.text("The answer"), "");
        QVERIFY(driver.find<PlotView>("Atlas figure")->shownText().contains("No measurement"));
    }

    void eachFilterKeepsItsModels_data()
    {
        QTest::addColumn<QString>("chip");
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("kept");
        QTest::newRow("family") << "Family" << "Pythia" << "pythia";
        QTest::newRow("experts") << "MoE" << "MoE only" << "OLMoE";
        QTest::newRow("positions") << "Position" << "ALiBi" << "bloom";
        QTest::newRow("attention") << "Attention" << "MQA" << "falcon";
    }

    void eachFilterKeepsItsModels()
    {
        QFETCH(QString, chip);
        QFETCH(QString, value);
        QFETCH(QString, kept);
        Driver driver;
        driver.start();
        driver.click("Scatter");
        driver.choose(chip, value);
        const int rows = driver.find<DataTable>("Measurements")->model()->rowCount();
        QVERIFY(rows > 0);
        for (int row = 0; row < rows; ++row)
            QVERIFY2(driver.cell("Measurements", row, "Model").contains(kept),
                     qPrintable(driver.cell("Measurements", row, "Model")));
    }

    void theViewsShareOneSelection()
    {
        Driver driver;
        driver.start();
        driver.click("Histogram");
        driver.clickHeader("Measurements", "R²");
        QCOMPARE(driver.cell("Measurements", 0, "R²"), "0.644");
        driver.clickRow("Measurements", 0);
        const DataTable* table = driver.find<DataTable>("Measurements");
        const PlotView* plot = driver.plot("Atlas figure");
        const int worst = table->rows()[0];
        QTRY_COMPARE(driver.readout("Selected measurement", "Grade"), "Poor");

        QSet<QString> figures;
        for (const char* view :
             {"Ranking", "Histogram", "3D cloud", "Against Padé", "Text vs random", "Scatter"}) {
            driver.click(view);
            figures << plot->figure()->info().name;
            QCOMPARE(plot->selection(), QList{worst});
        }
        QCOMPARE(figures.size(), 6);
        driver.choose("Horizontal axis", "By size");
        QVERIFY(plot->shownText().contains("1B"));

        driver.press(QKeySequence::Find);
        QTest::keyClicks(QApplication::focusWidget(), "gpt2-xl");
        driver.clickItem("Atlas figure", 0);
        QCOMPARE(table->selected(), std::vector{0});
        QTRY_COMPARE(driver.text("Selected model"), "gpt2-xl");
        driver.click("Clear");
        QCOMPARE(publishedMeasurements()[table->selected().at(0)].name, "gpt2-xl");
    }

    void aSearchFitsTheAxes()
    {
        Driver driver;
        driver.start();
        driver.click("Scatter");
        const PlotView* plot = driver.plot("Atlas figure");
        const double whole = plot->figure()->scales().x->high;
        driver.type("Search the atlas", "pythia");
        QCOMPARE_LT(plot->figure()->scales().x->high, whole / 50);
        driver.type("Search the atlas", "gpt2"); // which has no θ
        QVERIFY(plot->shownText().contains("Parameters"));
    }

    void twoPublishedCurvesAreOverlaid()
    {
        Driver driver;
        driver.start();
        driver.click("Curves");
        driver.click("Text");
        driver.choose("Source", "Published");
        driver.type("Search the atlas", "pythia-70m");
        driver.find<QLineEdit>("Search the atlas")->setText("gpt2-xl");
        driver.clickRow("Measurements", 0, Qt::ControlModifier);
        const QString legend = driver.plot("Atlas figure")->shownText();
        QVERIFY2(legend.contains("pythia-70m, text (d 30…2000): γ = 0.748") &&
                     legend.contains("gpt2-xl, text"),
                 qPrintable(legend));
    }

    void aDifferenceIsShownWithWhatItIsOf()
    {
        Driver driver;
        driver.start();
        driver.type("Search the atlas", "pythia-2.8b");
        driver.click("Details");
        const QStringList sum =
            driver.readout("Measurements of the model", "Δγ").replace(u'−', u'-').remove(',').split(' ');
        QVERIFY(std::abs(sum[0].toDouble() - sum[2].toDouble() - sum[4].toDouble()) < 0.0015);
    }

    void theCloudSpinsWithTheMouse()
    {
        Driver driver;
        driver.start();
        driver.click("3D cloud");
        PlotView* plot = driver.plot("Atlas figure");
        const QPoint before = plot->positionOf(0).value();
        Driver::drag(plot, plot->rect().center(), plot->rect().center() + QPoint(90, 0));
        QVERIFY(plot->positionOf(0) != before);
        driver.press(Qt::CTRL | Qt::Key_0);
        QCOMPARE(plot->positionOf(0), before);
    }

    void aCardTellsOfDoubtsAndLeadsOn()
    {
        Driver driver;
        driver.start();
        driver.type("Search the atlas", "Yi-9B");
        QTRY_VERIFY(driver.text("Doubts").contains("θ"));
        driver.click("Details");
        const QString neighbour = driver.cell("Nearest neighbours", 0, "Nearest neighbours");
        driver.clickRow("Nearest neighbours", 0);
        QTRY_COMPARE(driver.text("Selected model"), neighbour);

        driver.type("Search the atlas", "gpt2-xl");
        QTRY_COMPARE(driver.text("Selected model"), "gpt2-xl");
        driver.click("Measure it here");
        QCOMPARE(driver.page(), "Add your model");
        QTRY_VERIFY(driver.text("Model problem").contains("openai-community/gpt2-xl"));
    }

    void aShortRangeIsSetAgainstRefittedCurves()
    {
        Driver driver;
        driver.addSynthetic({.name = "short", .length = 600, .shift = 1.5});
        driver.start();
        driver.click("Scatter");
        driver.type("Search the atlas", "short");
        QCOMPARE(driver.cell("Measurements", 0, "Range"), "30…500");
        driver.clickRow("Measurements", 0);
        QTRY_VERIFY(driver.text("Standing").startsWith("It is not ranked"));
        driver.click("Clear");
        driver.click("Details");
        driver.click("Refit the atlas on its distances");
        driver.find("Refit");
        const int rows = driver.find<DataTable>("Measurements")->model()->rowCount();
        QVERIFY(rows > 49 && rows <= 60);
        for (int row = 0; row < rows; ++row)
            QCOMPARE(driver.cell("Measurements", row, "Range"), "30…500");
        driver.click("Back to the published values");
        QTRY_VERIFY(driver.text("The answer").startsWith("38 of 42"));
    }

    void aTermExplainsItselfOnHover()
    {
        Driver driver;
        driver.start();
        auto* prose = new Prose("sink <i>mass</i>");
        prose->setParent(&driver.window());
        prose->show();
        Driver::hover(prose, {8, prose->height() / 2});
        QVERIFY(QToolTip::text().contains("the first one"));
        QVERIFY(prose->text().contains("&lt;i&gt;"));
    }

    void predictionsFollowTheSliders()
    {
        Driver driver;
        driver.start();
        driver.click("Against Padé");
        QVERIFY(driver.plot("Atlas figure")->shownText().contains("your θ"));
        driver.click("Details");
        QCOMPARE(driver.text("γ_Padé"), "0.7522");
        QCOMPARE(driver.text("Horizon"), "2000 tokens");
        QVERIFY(driver.text("Standing").contains("19.7%") && driver.text("Standing").contains("18.5%"));
        QVERIFY(driver.shows("Unvalidated"));
        for (int decade = 0; decade < 2; ++decade)
            QTest::keyClick(driver.find<QSlider>("θ slider"), Qt::Key_PageUp);
        QCOMPARE(driver.text("γ_Padé"), "0.9972");
        driver.type("Measured γ", "1.2");
        QCOMPARE(driver.text("Window D_f"), "357 tokens");
        QCOMPARE(driver.text("Horizon"), "Not applicable");
        driver.type("θ", "50000");
        driver.type("T", "10000");
        QCOMPARE(driver.text("γ_Padé"), "0.7522");
    }

    void aConfigSetsThetaOrSaysThatThereIsNone()
    {
        Driver driver;
        driver.start();
        driver.drop(
            {driver.scratch().write("a/config.json", "{\"model_type\": \"llama\", \"rope_theta\": 5e5}")});
        QTRY_COMPARE(driver.text("γ_Padé"), "0.9944");
        driver.click("Details");
        driver.drop({driver.scratch().write("b.json", "{\"model_type\": \"gpt2\"}")});
        QTRY_COMPARE(driver.text("γ_Padé"), "Not applicable");
        QCOMPARE(driver.text("Window D_f"), "Not applicable");
        driver.drop({driver.scratch().write("c.json", "[")});
        QTRY_VERIFY(driver.text("Config").contains("c.json"));
        QCOMPARE(driver.text("γ_Padé"), "–");
    }
};

QTEST_MAIN(TestWindowAtlas)
#include "test_window_atlas.moc"
