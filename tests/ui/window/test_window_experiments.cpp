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
    .answer = [](const Doubled& result) { return formatted("It is {}.", result.value); },
    .tables = [](const Doubled&) { return std::vector<ResultTable>{{"Values", {"Value"}}}; },
});

fs::path tiny(const char* name)
{
    return test::oracleFolder("tiny") / name;
}

/// With a profile of the tiny model.
void addModel(const char* name)
{
    addToLibrary(profileModel({.model = {tiny(name)}, .input = {.length = 128, .sequences = 1}}));
}

void openTab(Driver& driver, const QStringList& parts)
{
    driver.start();
    driver.goTo("Model", parts);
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
        openTab(driver, {"Context", "Reach", "Ideal reader"});
        QVERIFY(driver.shows("How far back is a fact found?"));
        driver.type("Readers' windows", "16; 32");
        driver.press(Qt::CTRL | Qt::Key_Return);
        driver.click("Details");
        waitForWords(driver, "What it shows", "at random gives 82.5%");
        QVERIFY(driver.plot("Result")->shownText().contains("Last 32"));
        driver.click("Cost");
        QVERIFY(driver.plot("Result")->shownText().contains("524,800"));
        driver.click("Readers");
        QCOMPARE(driver.cell("Readers", 1, "Hit"), "50.0%");

        driver.start();
        driver.goTo("Library", {"Results"});
        QCOMPARE(driver.cell("Saved results", 0, "Model"), "Ideal reader");
        waitForWords(driver, "The answer", "The last 32 tokens give 50.0%");
        driver.click("Save a copy of the result");
        driver.answerFileDialog(driver.scratch() / "copy.json");
        Driver::waitFor([&] { return isExperimentFile(driver.scratch() / "copy.json"); });
        driver.click("Remove the result");
        Driver::waitFor([&] { return driver.shows("No saved results"); });
        QVERIFY(readExperiments(driver.library()).results.empty());
        driver.click("Undo");
        waitForWords(driver, "The answer", "give 50.0%");
    }

    void cancelsAndRunsAgain()
    {
        Driver driver;
        addModel("llama");
        openTab(driver, {"Context", "θ sweep"});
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
        waitForWords(driver, "The answer", "Raising θ from × 0.5 to × 2");
        const SavedExperiments saved = readExperiments(driver.library());
        QCOMPARE(saved.results.size(), 1);
        driver.click("Scales");
        QCOMPARE(driver.cell("Scales", 1, "θ"), "20000");
        QCOMPARE(driver.cell("Scales", 1, "Loss"),
                 ui::formatNumber(saved.results[0].result.as<SweepResult>().points[1].loss, 3));

        driver.goTo("Model", {"Cache", "Window cost", "Quick"});
        driver.type("Windows", "8");
        driver.click("Dropped");
        driver.click("Run the experiment");
        waitForWords(driver, "The answer", "with the sink dropped");
        driver.click("Curves");
        QVERIFY(driver.plot("Result")->shownText().contains("unvalidated"));
    }

    void showsAProbesReachOnTheModelPage()
    {
        Driver driver;
        addModel("gpt2");
        openTab(driver, {"Heads", "Distance probe"});
        driver.type("Distances", "4, 40");
        driver.type("Trials", "4");
        driver.click("Run the experiment");
        QCOMPARE(driver.plot("Result")->scene().grid->columns, 2);
        driver.click("Show in the field");
        Driver::waitFor([&] { return driver.find<QComboBox>("Quantity")->currentText() == "Reach (probe)"; });
        QVERIFY(driver.plot("Field")->shownText().contains("Reach (probe)"));
    }

    void plansTheCacheOnTheModelPage()
    {
        Driver driver;
        addToLibrary(profileModel({.model = {tiny("llama")}, .input = {.length = 200, .sequences = 2}}));
        driver.start();
        driver.goTo("Model", {"Cache", "Cache plan"});
        QVERIFY(driver.plot("Windows")->shownText().contains("Key-value head"));
        QVERIFY(driver.text("Plan's outcome").contains("draft"));
        const QString quarter = driver.readout("Planned cache", "Cache");
        driver.find<QSlider>("Cache budget")->setValue(100);
        QCOMPARE_NE(driver.readout("Planned cache", "Cache"), quarter);
        waitForWords(driver, "Expected time", "about");

        driver.choose("Runtime", "DuoAttention");
        driver.click("Check the plan");
        driver.click("Details");
        waitForWords(driver, "Plan's details", "what DuoAttention can load");
        const QString verdict = driver.text("Plan's outcome");

        openTab(driver, {"Cache", "Cache plan"});
        QCOMPARE(driver.text("Plan's outcome"), verdict);
        const int budget = driver.find<QSlider>("Cache budget")->value();
        driver.click("Export the plan");
        fs::create_directory(driver.scratch() / "duo");
        driver.answerFileDialog(driver.scratch() / "duo");
        Driver::waitFor([&] { return exists(driver.scratch() / "duo/config.json"); });
        driver.find<QSlider>("Cache budget")->setValue(40);
        QVERIFY(driver.text("Plan's outcome").contains("draft") && !driver.visible("Export the plan"));
        driver.find<QSlider>("Cache budget")->setValue(budget);
        driver.click("Its tables");
        driver.find("Saved results");
        driver.click("Details");
        waitForWords(driver, "What it shows", "longer than 200 tokens");
    }

    void findsRolesAndAblatesFromTheModelPage()
    {
        Driver driver;
        addToLibrary(profileModel(
            {.model = {tiny("gpt2")}, .input = {.length = 128, .sequences = 1}, .curvesOnly = true}));
        driver.start();
        driver.goTo("Model", {"Heads"});
        driver.click("Find each head's role");
        driver.click("More settings");
        driver.type("Length", "64");
        driver.type("Sequences", "2");
        driver.type("Threshold", "0.1");
        waitForWords(driver, "Expected time", "It will take");
        driver.click("Run the experiment");
        waitForWords(driver, "The answer", "Of 12 heads");
        driver.click("Every head");
        ui::PlotView* field = driver.plot("Field");
        Driver::waitFor([&] { return field->tipAt(*field->positionOf(6)).contains("Role: "); });
        QContextMenuEvent click(QContextMenuEvent::Mouse, *field->positionOf(6), {});
        QCoreApplication::sendEvent(field, &click);
        auto* menu = field->findChild<QMenu*>();
        QCOMPARE(menu->actions()[1]->text(), "&Ablate head 1.2…");
        menu->actions()[1]->trigger();
        menu->close();
        driver.click("Run the experiment");
        waitForWords(driver, "The answer", "Without 1.2, recall");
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

        driver.goTo("Model", {"Context", "Reach", "Ideal reader"});
        driver.click("Run the experiment");
        Driver::waitFor([&] { return driver.shows("Waiting for the run before it"); });
        QTest::qWait(300);
        QVERIFY(readExperiments(driver.library()).results.empty());
        driver.goTo("Add your model");
        driver.click("Cancel");
        Driver::waitFor([&] { return readExperiments(driver.library()).results.size() == 1; });
    }

    void aRunStaysOnItsOwnTabAndOthersWait()
    {
        Driver driver;
        addModel("llama");
        openTab(driver, {"Context", "θ sweep", "Random", "More settings"});
        driver.type("Length", "16000");
        driver.type("Sequences", "60");
        driver.click("Run the experiment");
        waitForWords(driver, "Stage", "Layer 1");
        driver.click("Useful context");
        QVERIFY(driver.visible("Run the experiment") && !driver.visible("Cancel"));

        driver.goTo("Add your model", {"Random", "Quick"});
        driver.type("Model", tiny("gpt2").c_str());
        driver.click("Start profiling");
        QTest::qWait(200);
        QCOMPARE(driver.cell("Queue", 0, "State"), "Waiting");
        driver.goTo("Model", {"θ sweep", "Cancel"});
        driver.goTo("Add your model");
        QTRY_COMPARE(driver.cell("Queue", 0, "State"), "Done");
    }

    void aResultThatEndsOutOfSightIsOffered()
    {
        Driver driver;
        addModel("gpt2");
        openTab(driver, {"Heads", "Double", "Run the experiment", "Roles"});
        driver.find("Open it");
        QVERIFY(driver.shows("What does each head do?"));
    }

    void theCardMeasuresWhatItLacks()
    {
        Driver driver;
        addModel("gpt2");
        openTab(driver, {});
        driver.click("Measure its cache type");
        waitForWords(driver, "The answer", "Run gpt2 with");
        driver.click("Overview");
        QVERIFY(driver.text("Cache to run with").contains(QRegularExpression("^(f16|q[48]_0)")));
        QVERIFY(driver.visible("Measure its useful context") && !driver.visible("Measure its cache type"));
    }

    // This test's own experiment is one constant, as in a folder of experiments/.
    void aDescriptorIsAllThatAnExperimentNeeds()
    {
        Driver driver;
        addModel("gpt2");
        openTab(driver, {"Heads", "Double"});
        driver.type("Number", "21");
        driver.click("Run the experiment");
        waitForWords(driver, "The answer", "It is 42.");
        QCOMPARE(readExperiments(driver.library()).results.at(0).result.as<Doubled>().value, 42);
    }

    void opensADroppedResult()
    {
        Driver driver;
        driver.start();
        driver.drop({test::sourceFolder() / "tests/core/experiments/format1/window-cost.json"});
        waitForWords(driver, "The answer", "window tried");
        QCOMPARE(driver.page(), "Library");
        driver.click("Open it with its model");
        driver.find("Profile it");
        QVERIFY(driver.window().workspace().contents().problems.empty());
    }
};

QTEST_MAIN(TestWindowExperiments)
#include "test_window_experiments.moc"
