#include "core/experiments/result_file.h"
#include "core/library/library.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"
#include "ui/format.h"

#include <QComboBox>

using namespace ga;
using test::Driver;
namespace fs = std::filesystem;

namespace {

fs::path tiny(const char* name)
{
    return test::oracleFolder("tiny") / name;
}

void openPage(Driver& driver, const QString& experiment)
{
    driver.start();
    driver.goTo("Experiments");
    driver.click(experiment);
}

void waitForWords(const Driver& driver, const QString& name, const QString& words,
                  Driver::Place place = Driver::Place::current())
{
    Driver::waitFor([&] { return driver.text(name).contains(words); }, place);
}

} // namespace

class TestWindowExperiments : public QObject {
    Q_OBJECT

private slots:
    void runsTheIdealReaderAndKeepsItsResult()
    {
        Driver driver;
        openPage(driver, "Reach");
        QVERIFY(driver.shows("How far back is a fact found?"));
        driver.type("Readers' windows", "16; 32");
        driver.press(Qt::CTRL | Qt::Key_Return);
        waitForWords(driver, "What it shows", "at random gives 82.5%");
        QVERIFY(driver.plot("Result")->shownText().contains("Last 32"));
        driver.click("Cost");
        QVERIFY(driver.plot("Result")->shownText().contains("524,800"));
        driver.click("Readers");
        QCOMPARE(driver.cell("Readers", 1, "Hit"), "50.0%");

        openPage(driver, "Reach");
        waitForWords(driver, "What it shows", "The last 32 tokens give 50.0%");
        driver.click("Save a copy of the result");
        driver.answerFileDialog(driver.scratch() / "copy.json");
        Driver::waitFor([&] { return isExperimentFile(driver.scratch() / "copy.json"); });
        driver.click("Remove the result");
        Driver::waitFor([&] { return driver.shows("How far back is a fact found?"); });
        QVERIFY(readExperiments(driver.library()).results.empty());
        driver.click("Undo");
        waitForWords(driver, "What it shows", "82.5%");
    }

    void cancelsAndRunsAgain()
    {
        Driver driver;
        openPage(driver, "θ sweep");
        driver.click("Run the experiment");
        waitForWords(driver, "Experiment problem", "Choose a model");
        driver.type("Model", tiny("llama").c_str());
        driver.type("Multiples of θ", "1, two");
        driver.click("Run the experiment");
        waitForWords(driver, "Experiment problem", "\"two\" is not a number");

        driver.type("Multiples of θ", "0.5, 2");
        driver.click("Random");
        driver.click("More settings");
        driver.type("Length", "16000");
        driver.type("Sequences", "60");
        driver.click("Run the experiment");
        waitForWords(driver, "Stage", "θ × 0.5: ");
        driver.click("Cancel");
        QCOMPARE(driver.text("Experiment problem"), "");

        driver.type("Length", "180");
        driver.type("Sequences", "2");
        driver.click("Run the experiment");
        waitForWords(driver, "What it shows", "From θ × 0.5 to θ × 2");
        const SavedExperiments saved = readExperiments(driver.library());
        QCOMPARE(saved.results.size(), 1);
        driver.click("Scales");
        QCOMPARE(driver.cell("Scales", 1, "θ"), "20000");
        QCOMPARE(driver.cell("Scales", 1, "Loss"),
                 ui::formatNumber(std::get<SweepResult>(saved.results[0].result).points[1].loss, 3));

        driver.click("Window cost");
        driver.type("Windows", "8");
        driver.click("Dropped");
        driver.click("Run the experiment");
        waitForWords(driver, "What it shows", "with the sink dropped");
        driver.click("Curves");
        QVERIFY(driver.plot("Result")->shownText().contains("unvalidated"));
    }

    void showsAProbesReachOnTheModelPage()
    {
        Driver driver;
        openPage(driver, "Distance probe");
        driver.drop({tiny("gpt2")});
        driver.type("Distances", "4, 40");
        driver.type("Trials", "4");
        driver.click("Run the experiment");
        QCOMPARE(driver.plot("Result")->scene().grid->columns, 2);
        driver.click("Show on the Model page");
        driver.find("Profile it");

        addToLibrary(profileModel({.model = {tiny("gpt2")}, .input = {.length = 128, .sequences = 1}}));
        openPage(driver, "Distance probe");
        driver.click("Show on the Model page");
        Driver::waitFor([&] { return driver.page() == "Model"; });
        Driver::waitFor([&] { return driver.find<QComboBox>("Quantity")->currentText() == "Reach (probe)"; });
        QVERIFY(driver.plot("Field")->shownText().contains("Reach (probe)"));
    }

    void opensADroppedResult()
    {
        Driver driver;
        driver.start();
        driver.drop({test::sourceFolder() / "tests/core/experiments/format1/window-cost.json"});
        waitForWords(driver, "What it shows", "D_f (unvalidated)");
        QCOMPARE(driver.page(), "Experiments");
        QVERIFY(driver.window().workspace().contents().problems.empty());
    }
};

QTEST_MAIN(TestWindowExperiments)
#include "test_window_experiments.moc"
