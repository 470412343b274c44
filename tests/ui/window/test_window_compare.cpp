#include "core/base/file.h"
#include "core/library/library.h"
#include "core/profile/pipeline.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"

#include <QSlider>

using namespace ga;
using namespace ga::ui;
using test::Driver;

namespace {

test::SyntheticOptions checkpoint(int step)
{
    return {.name = formatted("checkpoint-{}", step), .length = 300, .shift = step / 2000.0, .noise = 0};
}

void waitForAnswer(const Driver& driver, const QString& words, Driver::Place place = Driver::Place::current())
{
    Driver::waitFor([&] { return driver.text("The answer").contains(words); }, place);
}

} // namespace

class TestWindowCompare : public QObject {
    Q_OBJECT

private slots:
    void theLaterStepIsBWhicheverIsTickedFirst()
    {
        Driver driver;
        driver.addSynthetic(checkpoint(1000));
        driver.addSynthetic(checkpoint(500));
        driver.start();
        driver.goTo("Compare");
        for (const int first : {0, 1}) {
            driver.click("Clear");
            driver.clickRow("Profiles", first);
            QVERIFY(driver.shows("Tick two or more"));
            driver.press(first == 0 ? Qt::Key_Down : Qt::Key_Up);
            driver.press(Qt::Key_Space);
            waitForAnswer(driver, "A is checkpoint-500 and B is checkpoint-1000");
            VERIFY_NEAR(driver.cell("Ranked heads", 0, "B − A").toDouble(), 0.25, 0.01);
            QCOMPARE(driver.text("Warnings"), "");
        }
        driver.click("Swap");
        waitForAnswer(driver, "A is checkpoint-1000");
        QVERIFY(driver.cell("Ranked heads", 0, "B − A").startsWith("−0.25"));

        driver.clickItem("Changes", 2 * 8 + 1);
        QCOMPARE(driver.plot("Fit in A and B")->figure()->info().title, "Layer 2, head 1");
        driver.click("Ranked heads");
        for (const auto& [button, file, words] :
             {std::tuple("Export the table", "diff.tex", "48 of 48 heads changed"),
              {"Save a report…", "report.html", "From checkpoint-1000 to"}}) {
            driver.click(button);
            driver.answerFileDialog(driver.scratch() / file);
            Driver::waitFor([&] { return driver.text("Message").contains(file); });
            QVERIFY(readFile(driver.scratch() / file, 10'000'000).find(words) != std::string::npos);
        }
    }

    void whatMovedRunsBothModels()
    {
        Driver driver;
        for (const char* step : {"checkpoint-100", "checkpoint-1000"})
            addToLibrary(profileModel({.model = {test::oracleFolder("training") / "run" / step},
                                       .input = {.kind = InputKind::Random, .length = 200}}),
                         driver.library());
        driver.start();
        driver.goTo("Compare");
        driver.clickRow("Profiles", 0);
        driver.clickRow("Profiles", 1);
        driver.click("What moved?");
        waitForAnswer(driver, "moved");
        QVERIFY(driver.cell("Ranked heads", 0, "Moved").contains('%'));
        QCOMPARE(driver.text("Ticked"), "2 of 2");
    }

    void unlikeProfilesAreWarnedOfAndTheirHeadsNotSubtracted()
    {
        Driver driver;
        driver.addSynthetic();
        driver.addSynthetic({.layers = 4, .length = 512, .input = InputKind::Random});
        driver.start();
        driver.goTo("Library");
        driver.clickRow("Entries", 0);
        driver.clickRow("Entries", 1, Qt::ControlModifier);
        driver.click("Compare them");
        waitForAnswer(driver, " far");
        QCOMPARE(driver.plot("Field of A")->scene().grid->rows +
                     driver.plot("Field of B")->scene().grid->rows,
                 6 + 4);
        QVERIFY(driver.text("Warnings").contains("inputs differ") && !driver.visible("Ranked heads"));
        driver.click("Curves");
        driver.plot("Comparison");
        driver.click("More remarks");
        const QString warnings = driver.text("Warnings");
        QVERIFY2(warnings.contains("input") && warnings.contains("range"), qPrintable(warnings));
        driver.click("Depth");
        Driver::waitFor(
            [&] { return driver.plot("Comparison")->shownText().contains("first layer to the last"); });
    }

    void aSearchTicksASeries()
    {
        Driver driver;
        for (const int step : {1000, 500, 2000})
            driver.addSynthetic(checkpoint(step));
        driver.addSynthetic({.name = "other", .length = 300});
        driver.start();
        driver.goTo("Compare");
        driver.type("Search the profiles", "CHECKPOINT");
        driver.click("Tick all");
        QCOMPARE(driver.text("Ticked"), "3 of 4");
        driver.click("Series");
        waitForAnswer(driver, "Over 3 checkpoints");
        const PlotView* chart = driver.plot("Series");
        QVERIFY(chart->tipAt(chart->positionOf(1).value()).startsWith("Step 1000\nγ"));
        driver.clickItem("Series", 0);
        QCOMPARE(driver.text("Shown step"), "Step 500");
    }

    void aDroppedTrainingRunShowsItsInductionHeadAppear()
    {
        Driver driver;
        driver.start();
        driver.drop({test::oracleFolder("training") / "run"});
        QCOMPARE(driver.page(), "Compare");
        driver.click("Random");
        driver.click("Quick");
        driver.click("Follow it");
        waitForAnswer(driver, "Induction heads appear between");
        QVERIFY(driver.plot("Series")->shownText().contains("training loss"));
        const PlotView* field = driver.plot("Field at the step");
        driver.find<QSlider>("Step")->setValue(0);
        QVERIFY(driver.text("Shown step") == "Step 100" && !field->shownText().contains("induction"));
        driver.find<QSlider>("Step")->setValue(8);
        driver.click("Play");
        Driver::waitFor([&] { return driver.text("Shown step") == "Step 1000"; });
        QVERIFY(field->shownText().contains("induction"));
        driver.clickItem("Field at the step", 1);
        QCOMPARE(driver.plot("Series")->shownText().count("head "), 1);
        QVERIFY(driver.plot("Series")->shownText().contains("head 0.1"));

        driver.start();
        driver.goTo("Compare");
        driver.choose("Saved answers", "Series: run");
        waitForAnswer(driver, "Over 10 checkpoints");
        driver.goTo("Atlas");
        driver.drop({test::sourceFolder() / "tests/core/experiments/format1/diff.json"});
        waitForAnswer(driver, "B − A");
    }

    void downThenEnterInTheAtlasSearchSelects()
    {
        Driver driver;
        driver.start();
        QWidget* search = driver.find("Search the atlas");
        search->setFocus();
        QTest::keyClicks(search, "pythia-70m");
        driver.press(Qt::Key_Down);
        driver.press(Qt::Key_Return);
        driver.find("Open its page");
        QCOMPARE(driver.text("Selected model"), "pythia-70m");
    }

    void aGoodRunClearsAnOldError()
    {
        Driver driver;
        driver.start();
        driver.drop({driver.scratch().write("cut.json", "{\"experiment\": ")});
        QVERIFY(driver.text("Message").contains("cut.json"));
        driver.goTo("Model", {"Context", "Reach", "Ideal reader"});
        driver.click("Run the experiment");
        Driver::waitFor([&] { return driver.text("The answer").contains("Full attention"); });
        QCOMPARE(driver.text("Message") + driver.text("Experiment problem"), "");
    }
};

QTEST_MAIN(TestWindowCompare)
#include "test_window_compare.moc"
