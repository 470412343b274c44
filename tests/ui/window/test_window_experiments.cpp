#include "core/base/format.h"
#include "core/experiments/common/descriptor.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/sweep/sweep.h"
#include "core/library/library.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"
#include "ui/format.h"

#include <QComboBox>
#include <QMenu>
#include <QSlider>

using namespace ga;
using test::Driver;
namespace fs = std::filesystem;

namespace {

struct Doubling {
    ModelReference model;
    EngineOptions engine;
    int value = 1;
};

struct Doubled {
    Provenance provenance;
    int value = 0;
};

const Described<Doubling, Doubled> doubling({
    .words = {.name = "double", .title = "Double", .place = 9},
    .settings = [](Doubling& request) -> Settings {
        return {.model = &request.model,
                .engine = &request.engine,
                .own = {{"--number", "What to double", WholeValue{&request.value, 0, 99}, "Number"}}};
    },
    .run = [](const Doubling& request, const Job&) { return Doubled{startProvenance(0), 2 * request.value}; },
    .write = [](json::object& root, const Doubled& result) { root["value"] = result.value; },
    .read = [](const JsonView& root) { return Doubled{provenanceFrom(root), root["value"].integer()}; },
    .explain = [](const Doubled& result) { return formatted("It is {}.", result.value); },
    .tables = [](const Doubled&) { return std::vector<ResultTable>{{"Values", {"Value"}}}; },
});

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
                 ui::formatNumber(saved.results[0].result.as<SweepResult>().points[1].loss, 3));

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

    void plansTheCacheOnTheModelPage()
    {
        Driver driver;
        addToLibrary(profileModel({.model = {tiny("llama")}, .input = {.length = 200, .sequences = 2}}));
        driver.start();
        driver.goTo("Model");
        driver.click("Plan the cache");
        QVERIFY(driver.plot("Windows")->shownText().contains("Key-value head"));
        QVERIFY(driver.text("Plan's outcome").contains("draft"));
        const QString quarter = driver.readout("Planned cache", "Cache");
        driver.find<QSlider>("Cache budget")->setValue(100);
        QCOMPARE_NE(driver.readout("Planned cache", "Cache"), quarter);
        waitForWords(driver, "Expected time", "about");

        driver.choose("Runtime", "DuoAttention");
        driver.click("Check the plan");
        waitForWords(driver, "Plan's outcome", "what DuoAttention can load");
        driver.click("Export the plan");
        fs::create_directory(driver.scratch() / "duo");
        driver.answerFileDialog(driver.scratch() / "duo");
        Driver::waitFor([&] { return exists(driver.scratch() / "duo/config.json"); });
        driver.find<QSlider>("Cache budget")->setValue(40);
        QVERIFY(driver.text("Plan's outcome").contains("not checked") && !driver.visible("Export the plan"));
        driver.find<QSlider>("Cache budget")->setValue(100);
        driver.click("Open the result");
        waitForWords(driver, "What it shows", "longer than 200 tokens");
    }

    void findsRolesAndAblatesFromTheModelPage()
    {
        Driver driver;
        addToLibrary(profileModel(
            {.model = {tiny("gpt2")}, .input = {.length = 128, .sequences = 1}, .curvesOnly = true}));
        driver.start();
        driver.goTo("Model");
        driver.click("Find each head's role");
        driver.click("More settings");
        driver.type("Length", "64");
        driver.type("Sequences", "2");
        driver.type("Threshold", "0.1");
        waitForWords(driver, "Expected time", "It will take");
        driver.click("Run the experiment");
        waitForWords(driver, "What it shows", "at least 0.1%");

        driver.goTo("Model");
        ui::PlotView* field = driver.plot("Field");
        Driver::waitFor([&] { return field->tipAt(*field->positionOf(6)).contains("Role: "); });
        QContextMenuEvent click(QContextMenuEvent::Mouse, *field->positionOf(6), {});
        QCoreApplication::sendEvent(field, &click);
        auto* menu = field->findChild<QMenu*>();
        QCOMPARE(menu->actions()[1]->text(), "&Ablate head 1.2…");
        menu->actions()[1]->trigger();
        menu->close();
        driver.click("Run the experiment");
        waitForWords(driver, "What it shows", "the output of 1.2 set to its mean");
    }

    void engineWorkTakesTurns()
    {
        Driver driver;
        driver.start();
        driver.goTo("Add your model");
        driver.type("Model", tiny("llama").c_str());
        driver.click("Random");
        driver.click("More settings");
        driver.type("Length", "16000");
        driver.type("Sequences", "60");
        driver.click("Start profiling");
        waitForWords(driver, "Stage", "Layer 1");

        driver.goTo("Experiments");
        driver.click("Reach");
        driver.click("Run the experiment");
        Driver::waitFor([&] { return driver.shows("Waiting for the run before it"); });
        QTest::qWait(300);
        QVERIFY(readExperiments(driver.library()).results.empty());
        driver.goTo("Add your model");
        driver.click("Cancel");
        Driver::waitFor([&] { return readExperiments(driver.library()).results.size() == 1; });
    }

    // This test's own experiment is one constant, as in a folder of experiments/.
    void aDescriptorIsAllThatAnExperimentNeeds()
    {
        Driver driver;
        openPage(driver, "Double");
        driver.type("Model", "any");
        driver.type("Number", "21");
        driver.click("Run the experiment");
        waitForWords(driver, "What it shows", "It is 42.");
        QCOMPARE(readExperiments(driver.library()).results.at(0).result.as<Doubled>().value, 42);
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
