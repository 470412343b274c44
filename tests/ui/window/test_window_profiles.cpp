#include "core/base/file.h"
#include "core/profile/analysis.h"
#include "core/profile/field.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/ui/window/driver.h"

#include <QSpinBox>

using namespace ga;
using namespace ga::ui;
using test::Driver;

namespace {

/// One column of a figure's CSV, without its header.
QList<double> columnOf(const PlotView* plot, int column)
{
    QList<double> values;
    for (const QString& line :
         QString::fromStdString(plot->figure()->info().csv()).trimmed().split('\n').mid(1))
        values << line.section(',', column, column).toDouble();
    return values;
}

} // namespace

/// The Model page, on profiles whose exponents are known.
class TestWindowProfiles : public QObject {
    Q_OBJECT

private slots:
    void arrowKeysWalkTheHeadsAndSeveralOverlay()
    {
        Driver driver;
        driver.addSynthetic();
        driver.start();
        driver.goTo("Model", {"Heads"});

        driver.clickItem("Field", 0);
        driver.press(Qt::Key_Right);
        driver.press(Qt::Key_Down);
        QCOMPARE(driver.text("Fitted"), "Head 1.1");
        driver.clickItem("Field", 20, Qt::ControlModifier);
        QCOMPARE(driver.text("Fitted"), "2 heads");
        const QString legend = driver.plot("Fit")->shownText();
        QVERIFY2(legend.contains("layer 1, head 1") && legend.contains("layer 2, head 4"),
                 qPrintable(legend));

        driver.click("Atlas γ");
        QVERIFY(!driver.plot("Fit")->scene().span);
        QVERIFY(!driver.visible("Fit from")->isEnabled());
        driver.click("Whole model");
        QVERIFY(driver.plot("Field")->selection().empty());
    }

    void everyQuantityHasAFieldAndADepthPlot()
    {
        Driver driver;
        driver.addSynthetic();
        driver.start();
        driver.goTo("Model", {"Heads"});
        const PlotView* plot = driver.plot("Field");
        for (const Measure measure : allMeasures().first(static_cast<int>(Measure::LearnedSinkMass))) {
            const Quantity& quantity = quantityOf(measure);
            driver.choose("Quantity", quantity.name.c_str());
            driver.click("Field");
            QVERIFY(plot->figure()->info().csv().starts_with("layer,head," + quantity.key + ','));
            driver.click("Depth");
            QCOMPARE(plot->figure()->info().name, "depth");
            QVERIFY(plot->shownText().contains(quantity.name.c_str()));
        }
    }

    void theHeadTableSortsFiltersAndSelects()
    {
        const test::SyntheticOptions exact{.noise = 0};
        int poor = 0;
        for (int id = 0; id < 48; ++id)
            poor += test::syntheticFitIsPoor(exact, id / 8, id % 8) ? 1 : 0;
        Driver driver;
        driver.addSynthetic(exact);
        driver.start();
        driver.goTo("Model", {"Heads"});
        driver.click("Table");
        const DataTable* table = driver.find<DataTable>("Heads");
        driver.choose("Grade", "Poor");
        QCOMPARE(table->rows().size(), poor);

        driver.choose("Grade", "Good");
        driver.choose("Layer", "Layer 2");
        driver.clickHeader("Heads", quantityOf(Measure::Gamma).name.c_str());
        double before = 0;
        for (const int id : table->rows()) {
            QCOMPARE(id / 8, 2);
            QVERIFY(test::syntheticGamma(exact, 2, id % 8) >= before);
            before = test::syntheticGamma(exact, 2, id % 8);
        }
        VERIFY_NEAR(driver.cell("Heads", 0, quantityOf(Measure::Gamma).name.c_str()).toDouble(),
                    test::syntheticGamma(exact, 2, table->rows()[0] % 8), 0.01);
        driver.clickRow("Heads", 0);
        QCOMPARE(driver.text("Fitted"), "Head " + driver.cell("Heads", 0, "Head"));
        driver.click("Export the table");
        driver.answerFileDialog(driver.scratch() / "heads.csv");
        Driver::waitFor([&] { return driver.text("Message").startsWith("Saved"); });
        const QString csv = QString::fromStdString(readFile(driver.scratch() / "heads.csv", 100'000));
        QCOMPARE(csv.count("\n2,"), std::ssize(table->rows()));
        QCOMPARE(csv.section('\n', 1, 1).section(',', 1, 1).toInt(), table->rows()[0] % 8);
        driver.click("Field");
        QCOMPARE(driver.plot("Field")->selection(), QList{table->rows()[0]});
    }

    void draggingTheRangeRefitsEveryHeadAtOnce()
    {
        Driver driver;
        const std::filesystem::path file = driver.addSynthetic();
        driver.start();
        driver.goTo("Model", {"Heads"});
        PlotView* fit = driver.plot("Fit");
        const QList<double> before = columnOf(driver.plot("Field"), 2);
        const QPoint grip(qRound(fit->scene().span->highX), qRound(fit->scene().plot.center().y()));
        Driver::drag(fit, grip, grip - QPoint(120, 0));
        const QList<double> after = columnOf(driver.visible<PlotView>("Field"), 2);

        const Range range{8, driver.find<QSpinBox>("Fit to")->value()};
        QVERIFY(range.high < 500);
        QVERIFY(after != before);
        const Analysis expected = analyse(loadProfile(file), {range});
        for (int id = 0; id < 48; ++id)
            VERIFY_NEAR(after.at(id), expected.heads[id].pairs.gamma, 1e-6);

        QVERIFY(!loadProfile(file).fitRange);
        driver.click("Keep");
        QTRY_VERIFY(loadProfile(file).fitRange == range);
        driver.click("Default");
        QCOMPARE(columnOf(driver.plot("Field"), 2), before);
        driver.type("Fit from", "100");
        QCOMPARE(fit->scene().span->low, 100);
    }

    void thePhaseDoesNotWaitForTheIntervals()
    {
        Driver driver;
        // Shifted so that the atlas γ is 1.001, inside the intervals of so noisy a profile.
        test::SyntheticOptions nearOne{.noise = 0.5};
        for (int step = 0; step < 4; ++step)
            nearOne.shift += 1.001 - modelAnchoredDecay(test::syntheticProfile(nearOne))->fit.gamma;
        driver.addSynthetic(nearOne);
        driver.start();
        driver.goTo("Model", {"Heads"});
        driver.type("Fit from", "20");
        driver.goTo("Model", {"Overview", "Details"});
        QVERIFY(driver.text("Details of the result").contains("the phase is undecided"));
    }

    void aHeadThatStaysNearIsNotColouredAsFar()
    {
        Driver driver;
        driver.start();
        driver.goTo("Model", {"Heads"});
        // GPT-2's head 2.2 looks at the previous token. The tail that is fitted is flat.
        PlotView* field = driver.plot("Field");
        QCOMPARE_LT(columnOf(field, 2).at(2 * 12 + 2), 0);
        const QRectF cell = field->scene().item(2 * 12 + 2)->box;
        const QColor colour =
            field->grab().toImage().pixelColor(qRound(cell.center().x()), qRound(cell.bottom()) - 3);
        QCOMPARE_GT(colour.red(), colour.blue());

        driver.choose("Profile", "distilbert/distilgpt2  ·  text");
        Driver::waitFor([&] { return field->scene().grid->rows == 6; });
        const QList<double> gammas = columnOf(field, 2).mid(12, 12);
        const Field own = fieldOf(analyseBriefly(loadProfile("atlas:distilgpt2-text")), Measure::Gamma);
        QCOMPARE_GE(depthOf(own)[1].median, quantile({gammas.begin(), gammas.end()}, 0.5) - 1e-6);
    }

    void aModuleMeasuredInPythonOffersNothingThatNeedsItsWeights()
    {
        Driver driver;
        driver.addSynthetic({.source = std::string(liveSource)});
        driver.start();
        driver.goTo("Model", {"Heads"});
        driver.plot("Field");
        QVERIFY(!driver.visible("Context") && !driver.visible("Cache") && !driver.visible("Ablation"));
    }

    void anEncoderHasNoAnchoredCurveAndNoPlaceInTheAtlas()
    {
        Driver driver;
        driver.addSynthetic({.length = 512, .encoder = true, .theta = {}});
        driver.start();
        QVERIFY(!driver.plot("Atlas figure")->shownText().contains("yours"));
        driver.goTo("Model", {"Heads"});
        driver.plot("Fit");
        QVERIFY(!driver.visible("Atlas γ")->isEnabled());
        QVERIFY(!driver.visible("Cache") && !driver.visible("Ablation"));
    }
};

QTEST_MAIN(TestWindowProfiles)
#include "test_window_profiles.moc"
