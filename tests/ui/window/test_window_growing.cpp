#include "core/profile/pipeline.h"
#include "core/profile/profile_file.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"

#include <QAbstractButton>

using namespace ga;
using test::Driver;

namespace {

void askForALongRun(const Driver& driver, const std::filesystem::path& model)
{
    driver.goTo("Add your model");
    driver.type("Model", model.c_str());
    driver.click("Random");
    driver.click("More settings");
    driver.type("Length", "4000");
    driver.type("Sequences", "20000");
    Driver::waitFor([&] { return driver.readout("Before it runs", "Tokens") == "20000 × 4000"; });
}

} // namespace

class TestWindowGrowing : public QObject {
    Q_OBJECT

private slots:
    void aLongRunCanBeExploredAndStopped()
    {
        Driver driver;
        driver.start();
        askForALongRun(driver, test::tiny());
        driver.type("Sequences", "1000");
        Driver::waitFor([&] { return driver.readout("Before it runs", "Tokens") == "1000 × 4000"; });
        driver.click("Start profiling");
        Driver::waitFor([&] { return driver.text("Run result").contains(" to "); });
        QVERIFY(driver.text("Run result").contains("of 1000 sequences, γ is"));
        driver.click("Open its page");
        driver.plot("Small field");

        driver.goTo("Add your model");
        driver.click("Stop here");
        QCOMPARE(driver.cell("Queue", 0, "State"), "Stopped");
        Driver::waitFor([&] { return !driver.window().workspace().engine().isBusy(); });
        const LibraryContents library = readLibrary(driver.library());
        QCOMPARE(library.entries.size(), 1U);
        const int kept = loadProfile(library.entries[0].file).input.sequences;
        QTRY_COMPARE(driver.text("Run state"), QString("Stopped, with %1 sequences kept.").arg(kept));
    }

    void aButtonAddsSequences()
    {
        Driver driver;
        const auto file =
            addToLibrary(profileModel({.model = {test::tiny()}, .input = {.length = 200}}), driver.library());
        renameEntry(file, "mine");
        driver.start();
        driver.goTo("Model");
        driver.click("Add sequences");
        driver.click("Open its page");
        Driver::waitFor([&] { return driver.shows("16 × 200"); });
        QCOMPARE(readLibrary(driver.library()).entries.size(), 1U);
        QCOMPARE(loadProfile(file).label, "mine");
    }

    void aFasterPrecisionIsOfferedAfterATrial()
    {
        Driver driver;
        driver.start();
        askForALongRun(driver, test::tiny().parent_path() / "untrained");
        driver.click("Try it");
        Driver::waitFor([&] { return !driver.visible("Try it"); });
        if (driver.text("Faster precision").startsWith("No other"))
            QSKIP("No precision is much faster on this machine, on a model this small.");
        QVERIFY(driver.text("Faster precision").contains("is safe for this model"));
        const QString precision = driver.text("Faster precision").left(4);
        driver.click("Use it");
        QVERIFY(driver.find<QAbstractButton>(precision)->isChecked());
    }
};

QTEST_MAIN(TestWindowGrowing)
#include "test_window_growing.moc"
