#include "core/base/file.h"
#include "core/library/imports/import.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_file.h"
#include "tests/ui/window/driver.h"
#include "ui/theme.h"
#include "ui/widgets/labels.h"

#include <QApplication>
#include <QMenuBar>
#include <QSpinBox>
#include <QSplitter>
#include <QTextDocument>

using namespace ga;
using namespace ga::ui;
using test::Driver;
namespace fs = std::filesystem;

namespace {

/// The text that a tooltip would show.
QString rendered(const QString& tip)
{
    QTextDocument document;
    document.setHtml(tip);
    return Qt::mightBeRichText(tip) ? document.toPlainText() : tip;
}

} // namespace

/// The library, files from outside it, and the window around the pages.
class TestWindowLibrary : public QObject {
    Q_OBJECT

private slots:
    void renameAnnotateRemoveAndUndo()
    {
        Driver driver;
        const fs::path file = driver.addSynthetic();
        driver.start();
        driver.goTo("Library");
        driver.clickRow("Entries", 0);
        driver.press(Qt::Key_F2);
        QTest::keyClicks(QApplication::focusWidget(), "step 9\r");
        QTRY_COMPARE(driver.cell("Entries", 0, "Name"), "step 9");
        driver.type("Notes", "before the warm-up");
        driver.click("Remove");
        QTRY_VERIFY(driver.shows("Your library is empty"));
        QVERIFY(!fs::exists(file));
        driver.click("Undo");
        QCOMPARE(driver.cell("Entries", 0, "Name"), "step 9");
        QCOMPARE(loadProfile(file).annotation, "before the warm-up");

        driver.clickRow("Entries", 0);
        driver.press(Qt::Key_Delete);
        driver.find("Undo");
        driver.goTo("Model", {"Heads"});
        QTRY_COMPARE(driver.plot("Field")->figure()->info().title, "openai-community/gpt2");
        driver.press(QKeySequence::Undo);
        driver.click("Save a copy…");
        driver.answerFileDialog(driver.scratch() / "copy.safetensors");
        QTRY_VERIFY(driver.text("Message").startsWith("Saved"));
        QCOMPARE(loadProfile(driver.scratch() / "copy.safetensors").label, "step 9");

        driver.type("Notes", "typed just before closing");
        driver.window().close();
        driver.quit();
        QCOMPARE(loadProfile(file).annotation, "typed just before closing");
    }

    void aDamagedProfileIsNamedAndLeftAloneAndTheRestLoad()
    {
        Driver driver;
        driver.addSynthetic();
        const fs::path damaged = driver.scratch().write("library/damaged.safetensors", "half a file");
        driver.start();
        QVERIFY(driver.text("Message").contains("damaged.safetensors"));
        driver.goTo("Library");
        QVERIFY(driver.text("Damaged files").contains("damaged.safetensors"));
        QCOMPARE(driver.find<DataTable>("Entries")->rows().size(), 1);
        QCOMPARE(readFile(damaged, 100), "half a file");
    }

    void profilesAndFoldersOpenWhereTheyAre()
    {
        Driver driver;
        const fs::path batch = driver.scratch().write("a batch/damaged.safetensors", "half").parent_path();
        for (const char* name : {"one", "two"})
            addToLibrary(test::syntheticProfile({.name = name}), batch);
        const fs::path lone = driver.scratch() / "lone.profile";
        saveProfile(test::syntheticProfile({.name = "lone", .layers = 2}), lone);
        driver.start();

        driver.drop({lone});
        QCOMPARE(driver.plot("Small field")->scene().grid->rows, 2);
        driver.drop({batch, driver.scratch() / "missing.safetensors"});
        QCOMPARE(driver.find<DataTable>("Entries")->rows().size(), 3);
        const QString message = driver.text("Message");
        QVERIFY(message.contains("damaged.safetensors") && message.contains("missing.safetensors"));
        QVERIFY(!fs::exists(driver.library()));

        driver.type("Search the library", "two");
        driver.clickRow("Entries", 0);
        driver.click("Add to the library");
        QTRY_COMPARE(driver.text("Message"), "Added 1 file.");
        driver.start();
        QCOMPARE(driver.find<DataTable>("Entries")->rows().size(), 1);
        QCOMPARE(driver.cell("Entries", 0, "Name"), "two");
    }

    void whatAnotherProgramAddsAppears()
    {
        Driver driver;
        driver.addSynthetic();
        driver.start();
        driver.addSynthetic({.name = "later"});
        QTRY_VERIFY(driver.plot("Atlas figure")->shownText().contains("later"));
    }

    void anImportedTableJoinsTheAtlas()
    {
        Driver driver;
        driver.start();
        driver.press(Qt::CTRL | Qt::Key_I);
        driver.answerFileDialog(
            driver.scratch().write("runs.csv", "Model;Corpus;Gamma;R2\r\nours;text;0,81;0,97\r\n"));
        driver.click("Show in the atlas");
        QTRY_COMPARE(driver.readout("Selected measurement", "Atlas γ on text"), "0.810");
        driver.drop({driver.scratch().write("empty.csv", "a,b\n1,2\n")});
        QVERIFY(driver.text("Message").contains("empty.csv"));
        QCOMPARE(readLibrary(driver.library()).entries.size(), 1);
    }

    void anImportedFieldOpensOnTheModelPage()
    {
        Driver driver;
        const Profile measured = test::syntheticProfile({.name = "elsewhere"});
        const Import import{.origin = "field.json",
                            .measurements = {measurementOf(measured, {}).value()},
                            .field = fieldOf(analyse(measured), Measure::AnchoredGamma)};
        driver.addSynthetic();
        const fs::path file = driver.library() / "field.gamma-import";
        saveImport(import, file);
        driver.start();
        driver.drop({file});
        QTRY_VERIFY(driver.text("What it means").contains("imported"));
        driver.clickItem("Field", 9);
        QVERIFY(!driver.visible("Fit"));
        driver.choose("Profile", "synthetic/decay");
        QTRY_COMPARE(driver.text("Fitted"), "Mean of all heads");
    }

    void usersTextStaysText()
    {
        const QString name = "<b>x&y<img src=a>";
        Driver driver;
        for (const double shift : {0.0, 0.1})
            driver.addSynthetic({.name = name.toStdString(), .shift = shift});
        driver.start();
        driver.goTo("Library");
        driver.clickRow("Entries", 0);
        QCOMPARE(driver.cell("Entries", 0, "Name"), name);
        const QModelIndex first = driver.find<DataTable>("Entries")->model()->index(0, 0);
        QCOMPARE(rendered(first.data(Qt::ToolTipRole).toString()), name);
        driver.click("Show in the atlas");
        QTRY_COMPARE(driver.text("Selected model"), name);
        driver.click("Open its page");
        driver.click("Heads");
        driver.plot("Field");
        driver.goTo("Compare");
        driver.clickRow("Profiles", 0);
        driver.clickRow("Profiles", 1);
        QTRY_VERIFY(driver.text("The answer").contains(name));
        driver.click("Curves");
        QVERIFY(driver.plot("Comparison")->shownText().contains(name));
        driver.goTo("Library");
        driver.click("Remove");
        QTRY_VERIFY(driver.text("Message").contains(name));

        int labels = 0;
        for (const QWidget* widget : driver.window().findChildren<QWidget*>()) {
            QVERIFY(!widget->toolTip().contains("<img"));
            const auto* label = qobject_cast<const QLabel*>(widget);
            if (label && label->text().contains("<img")) {
                QCOMPARE(label->textFormat(), Qt::PlainText);
                ++labels;
            }
        }
        QVERIFY(labels >= 4);
    }

    void theThemeAndTheLayoutAreRemembered()
    {
        Driver driver;
        driver.start();
        QVERIFY(!currentTheme().dark);
        driver.click("Dark");
        QVERIFY(currentTheme().dark);
        QCOMPARE(driver.plot("Atlas figure")->grab().toImage().pixelColor(1, 1), darkTheme().surface);
        const auto* divider = driver.window().findChild<QSplitter*>("atlas-card");
        const int usual = divider->sizes()[1];
        Driver::drag(divider->handle(1), {4, 50}, {-80, 50});
        const QList<int> sizes = divider->sizes();
        QVERIFY(sizes[1] > usual);
        driver.goTo("Compare");

        QApplication::setPalette(lightTheme().palette());
        driver.start();
        QVERIFY(currentTheme().dark);
        QCOMPARE(driver.page(), "Compare");
        driver.goTo("Atlas");
        QCOMPARE(driver.window().findChild<QSplitter*>("atlas-card")->sizes(), sizes);
        driver.click("Auto");
        QVERIFY(!currentTheme().dark);
    }

    void theFileMenuSavesAReportOfTheModel()
    {
        Driver driver;
        driver.start();
        driver.goTo("Model", {"Overview"});
        driver.press(QKeySequence::Save);
        driver.answerFileDialog(driver.scratch() / "gpt2.html");
        QTRY_VERIFY_WITH_TIMEOUT(driver.text("Message").contains("gpt2.html"), 40'000);
        QVERIFY(readFile(driver.scratch() / "gpt2.html", 50'000'000).find("copies a passage") !=
                std::string::npos);
    }

    void theAboutBoxCreditsTheAtlas()
    {
        Driver driver;
        driver.start();
        QMenu* help = driver.window().menuBar()->actions().last()->menu();
        help->popup({});
        QTest::keyClick(help, Qt::Key_A);
        QVERIFY(driver.text("Credit").contains("Carles Marín") &&
                driver.text("Credit").contains("CC BY 4.0"));
    }
};

QTEST_MAIN(TestWindowLibrary)
#include "test_window_library.moc"
