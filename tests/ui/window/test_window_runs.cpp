#include "core/base/file.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_file.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"
#include "ui/export/export_dialog.h"
#include "ui/format.h"
#include "ui/pages/add/run_queue.h"
#include "ui/pages/model/token_text.h"

#include <QApplication>
#include <QLineEdit>
#include <QPushButton>

#include <set>

using namespace ga;
using namespace ga::ui;
using test::Driver;
namespace fs = std::filesystem;

namespace {

fs::path tiny(const char* name)
{
    return test::oracleFolder("tiny") / name;
}

/// A run of many minutes, so that it is surely under way whatever the test does next.
void startEndlessRun(const Driver& driver)
{
    driver.goTo("Add your model");
    driver.type("Model", tiny("llama").c_str());
    driver.click("Random");
    driver.click("More settings");
    driver.type("Length", "16000");
    driver.type("Sequences", "60");
    Driver::waitFor([&] { return driver.readout("Before it runs", "Tokens") == "60 × 16000"; });
    driver.click("Start profiling");
    Driver::waitFor([&] { return driver.text("Stage").contains("Layer"); });
}

void usePreset(const Driver& driver)
{
    driver.type("Length", "0");
    driver.type("Sequences", "0");
    driver.click("Quick");
    Driver::waitFor([&] { return driver.readout("Before it runs", "Tokens") == "4 × 512"; });
}

} // namespace

/// The window with models that really run.
class TestWindowRuns : public QObject {
    Q_OBJECT

private slots:
    void addCancelAddAgainClickAHeadExportAndRestart()
    {
        Driver driver;
        driver.start();
        startEndlessRun(driver);
        QVERIFY(driver.text("Recognised").contains("llama · 3 layers × 4 heads"));
        QCOMPARE(driver.readout("Before it runs", "Trained on"), "4096");
        QVERIFY(driver.readout("Before it runs", "Memory").endsWith("B"));
        driver.click("Cancel");
        QCOMPARE(driver.cell("Queue", 0, "State"), "Cancelled");
        QVERIFY(driver.text("Run failure").isEmpty());
        QCOMPARE(driver.window().size(), QSize(1280, 720));

        std::set<qsizetype> headsSeen;
        connect(driver.window().findChild<RunQueue*>(), &RunQueue::changed, driver.plot("Heatmap"),
                [&, heatmap = driver.plot("Heatmap")] {
                    headsSeen.insert(std::ranges::count(heatmap->figure()->info().csv(), '\n') - 1);
                });
        driver.click("Text");
        driver.click("Also random tokens");
        usePreset(driver);
        driver.click("Start profiling");
        driver.click("Show in the atlas");
        driver.click("Scatter");
        QVERIFY(headsSeen.contains(0) && headsSeen.contains(12));

        const LibraryContents library = readLibrary(driver.library());
        QCOMPARE(library.entries.size(), 1);
        const Analysis analysis = analyse(loadProfile(library.entries[0].file));
        const QString gamma = formatNumber(analysis.anchored->fit.gamma, 3);
        QTRY_COMPARE(driver.readout("Selected measurement", "Atlas γ on text"), gamma);
        const PlotView* scatter = driver.plot("Atlas figure");
        QVERIFY(scatter->tipAt(*scatter->positionOf(scatter->selection().at(0))).contains("30…200"));

        driver.click("Open its page");
        driver.click("Heads");
        driver.clickItem("Field", 2 * 4 + 1);
        QCOMPARE(driver.text("Fitted"), "Head 2.1");
        QVERIFY(driver.plot("Fit")->shownText().contains(formatNumber(analysis.head(2, 1)->pairs.gamma, 3)));

        driver.click("Export fit");
        const auto* dialog = driver.window().findChild<ExportDialog*>();
        const fs::path figure = driver.scratch() / "head.svg";
        dialog->findChild<QLineEdit*>("path")->clear();
        QTest::keyClicks(dialog->findChild<QLineEdit*>("path"), figure.c_str());
        QTest::mouseClick(dialog->findChild<QPushButton*>("save"), Qt::LeftButton);
        QTRY_VERIFY(fs::exists(figure));
        QVERIFY(driver.text("Message").contains("head.svg"));
        const std::string svg = readFile(figure, 10'000'000);
        QVERIFY(svg.find("<svg") != std::string::npos && svg.find("llama") != std::string::npos);

        driver.start();
        QCOMPARE(driver.page(), "Model");
        QTRY_COMPARE(driver.text("γ"), formatNumber(analysis.pairs.fit.gamma, 2));
        driver.goTo("Atlas", {"Scatter"});
        driver.choose("Source", "Mine");
        QCOMPARE(driver.cell("Measurements", 0, "Model"), "llama");
        QCOMPARE(driver.cell("Measurements", 0, "Atlas γ"), gamma);
    }

    void aRunOnTextIsFollowedByOneOnRandomTokensThatPlacesIt()
    {
        Driver driver;
        driver.start();
        driver.drop({tiny("llama")});
        driver.click("Quick");
        Driver::waitFor([&] { return driver.readout("Before it runs", "Tokens") == "4 × 512"; });
        driver.click("Start profiling");
        Driver::waitFor([&] { return driver.cell("Queue", 1, "State") == "Done"; });
        QCOMPARE(driver.cell("Queue", 1, "Input"), "random");
        QVERIFY(driver.text("Run result")
                    .startsWith("The model does little better on this text than by guessing"));
        driver.clickRow("Queue", 1);
        QVERIFY2(driver.text("Run result").contains("published models"),
                 qPrintable(driver.text("Run result")));
        QCOMPARE(readLibrary(driver.library()).entries.size(), 2);
    }

    void aTypedNameIsOneClickFromItsCard()
    {
        Driver driver;
        driver.start();
        driver.goTo("Add your model", {"Random", "Quick"});
        QTest::keyClicks(driver.find<QLineEdit>("Model"), tiny("llama").c_str());
        driver.click("Start profiling");
        Driver::waitFor([&] { return driver.text("Rank").contains(" of "); });
        QVERIFY(driver.visible("Measure its useful context"));
    }

    void anOlderProfileIsLabelledAndCanBeMeasuredAgain()
    {
        Driver driver;
        addToLibrary(
            profileModel(
                {.model = {tiny("llama")}, .input = {.preset = Preset::Quick}, .sinks = Sinks::First}),
            driver.library());
        driver.start();
        driver.goTo("Model");
        QTRY_VERIFY(driver.text("About Rank").contains("Only the first token is kept apart"));
        QVERIFY(!driver.visible("Details of the result"));
        driver.click("Details");
        QVERIFY(driver.text("Details of the result").contains("γ_Padé"));
        driver.click("Measure its rank");
        QCOMPARE(driver.page(), "Add your model");
        QTRY_VERIFY(driver.text("Recognised").contains("llama · 3 layers × 4 heads"));
    }

    void theQueueGoesOnPastAFailureWhileTheAtlasStaysUsable()
    {
        Driver driver;
        const fs::path cut = driver.scratch().copy(tiny("gpt2"), "cut");
        fs::resize_file(cut / "model.safetensors", 20'000);
        driver.start();
        startEndlessRun(driver);
        usePreset(driver);
        for (const fs::path& model : {cut, tiny("gpt2")}) {
            driver.drop({model});
            driver.click("Start profiling");
        }
        QCOMPARE(driver.readout("Before it runs", "Trained on"), "1024");
        QCOMPARE(driver.cell("Queue", 2, "State"), "Waiting");

        driver.goTo("Atlas");
        driver.type("Search the atlas", "gpt2-xl");
        QVERIFY(driver.text("The answer").startsWith("gpt2-xl is in Phase"));
        driver.goTo("Add your model");
        driver.click("Cancel");
        driver.find("Open its page");
        QCOMPARE(driver.cell("Queue", 1, "State"), "Failed");
        driver.clickRow("Queue", 1);
        QVERIFY(driver.text("Run failure").contains("model.safetensors"));
        QCOMPARE(readLibrary(driver.library()).entries.size(), 1);
    }

    void badInputGetsOneMessageBeforeAnythingRuns_data()
    {
        QTest::addColumn<QByteArray>("config");
        QTest::addColumn<QString>("words");
        QTest::newRow("no attention") << QByteArray("{\"model_type\": \"mamba\"}") << "attention";
        QTest::newRow("markup") << QByteArray("{\"model_type\": \"<b>x</b>\"}") << "<b>x</b>";
        QTest::newRow("not JSON") << QByteArray("model_type") << "config.json";
    }

    void badInputGetsOneMessageBeforeAnythingRuns()
    {
        QFETCH(QByteArray, config);
        QFETCH(QString, words);
        Driver driver;
        driver.start();
        driver.drop({driver.scratch().write("model/config.json", config.toStdString()).parent_path()});
        QCOMPARE(driver.page(), "Add your model");
        QTRY_VERIFY(driver.text("Model problem").contains(words));
        QVERIFY(!driver.visible("Start profiling")->isEnabled());
    }

    void aDroppedTextThatIsTooShortLeavesTheLibraryAsItWas()
    {
        Driver driver;
        driver.start();
        driver.drop({tiny("gpt2")});
        driver.drop({driver.scratch().write("note.txt", "Too short.")});
        QCOMPARE(driver.text("Source"), "note.txt");
        driver.click("Start profiling");
        QTRY_VERIFY(driver.text("Run failure").contains("64"));
        QVERIFY(readLibrary(driver.library()).entries.empty());
    }

    void aLibraryThatCannotBeWrittenStopsTheRunAtItsStart()
    {
        Driver driver;
        driver.start();
        driver.scratch().write("library", "a file in the folder's place");
        driver.goTo("Add your model");
        driver.type("Model", tiny("llama").c_str());
        driver.click("Start profiling");
        QTRY_VERIFY(driver.text("Run failure").contains("cannot be made"));
        QVERIFY(!driver.visible("Save it elsewhere…"));
    }

    void aCachedModelIsOfferedAndItsResultOutlivesALibraryThatCannotBeWritten()
    {
        Driver driver;
        const std::string commit(40, 'a');
        driver.scratch().write("hub/models--lab--tiny/refs/main", commit);
        fs::create_directories(driver.cache() / "models--lab--tiny/snapshots");
        driver.scratch().copy(tiny("gpt2"), "hub/models--lab--tiny/snapshots/" + commit);
        const test::Scratch elsewhere;
        qputenv("GAMMA_ATLAS_LIBRARY", elsewhere.crampedFolder().c_str());
        driver.start();
        driver.goTo("Add your model");
        driver.choose("Models on this machine", "lab/tiny");
        driver.click("Quick");
        driver.click("Start profiling");
        driver.click("Save it elsewhere…");
        const fs::path rescued = driver.scratch() / "rescued.safetensors";
        driver.answerFileDialog(rescued);
        driver.plot("Small field");
        QCOMPARE(loadProfile(rescued).identity.name, "lab/tiny");
    }

    void theTextLightsUpByWhereATokenLooks()
    {
        Driver driver;
        const fs::path model = driver.scratch().copy(tiny("llama"), "llama");
        addToLibrary(profileModel({.model = {model}, .input = {.preset = Preset::Quick}}), driver.library());
        driver.start();
        driver.goTo("Model", {"Heads"});
        driver.clickItem("Field", 1 * 4 + 2);
        driver.press(Qt::Key_Return);
        const std::string words = "You may copy the <b>program</b> under this license";
        driver.type("Text to map", words.c_str());
        driver.press(Qt::CTRL | Qt::Key_Return);
        PlotView* plot = driver.plot("Attention map");
        QCOMPARE(driver.text("Mapped head"), "Head 1.2");

        const AttentionMap map = computeAttentionMap({{model}, words, 1, 2});
        const int count = static_cast<int>(map.tokens.size());
        const int query = count - 2;
        const auto row = std::span(map.weights).subspan(std::size_t(query) * count, count);
        const auto strongest = std::max_element(row.begin() + 1, row.end()) - row.begin();
        auto* text = driver.find<TokenText>("Lit text");
        QVERIFY(text->toPlainText().endsWith(words.c_str()));
        Driver::hover(text->viewport(), text->positionOf(query));
        QCOMPARE(text->query(), query);
        QCOMPARE(text->extraSelections().at(0).cursor.selectedText(), map.tokens[strongest].c_str());
        Driver::hover(plot, *plot->positionOf(3 * count + 1));
        QCOMPARE(text->query(), 3);

        const FigurePtr withoutSink = plot->figure();
        driver.click("Show the sinks");
        QVERIFY(plot->figure() != withoutSink);
        driver.type("Head", "3");
        QTRY_COMPARE(driver.text("Mapped head"), "Head 1.3");
        driver.click("All heads");
        driver.clickItem("All maps", 1);
        QTRY_COMPARE(driver.text("Mapped head"), "Head 0.1");

        fs::remove_all(model);
        driver.click("Compute the map");
        QTRY_VERIFY(driver.text("Map notice").contains(model.c_str()));
    }

    void aPassageOpensItsMap()
    {
        Driver driver;
        addToLibrary(profileModel({.model = {tiny("llama")}, .input = {.preset = Preset::Quick}}),
                     driver.library());
        driver.start();
        driver.goTo("Model", {"Heads"});
        driver.clickItem("Field", 1 * 4 + 2);
        driver.clickItem("Examples", 1);
        driver.click("Map this passage");
        QVERIFY(driver.plot("Attention map")->figure());
        QCOMPARE(driver.text("Mapped head"), "Head 1.2");
    }

    void closingDuringARunAsksFirst()
    {
        Driver driver;
        driver.start();
        startEndlessRun(driver);
        driver.click("Start profiling");
        driver.press(Qt::CTRL | Qt::Key_Q);
        driver.answer("Keep running");
        QVERIFY(driver.window().isVisible());
        QCOMPARE(driver.cell("Queue", 0, "State"), "Running");

        driver.window().close();
        driver.answer("Stop and quit");
        QTRY_VERIFY(!driver.window().isVisible());
        driver.quit();
        QVERIFY(readLibrary(driver.library()).entries.empty());
    }
};

QTEST_MAIN(TestWindowRuns)
#include "test_window_runs.moc"
