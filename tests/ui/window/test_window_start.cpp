#include "core/library/measured.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_file.h"
#include "tests/ui/window/driver.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/widgets/glossary.h"

#include <QLineEdit>
#include <QMessageBox>
#include <QSpinBox>

using namespace ga;
using test::Driver;

/// A first visit: no settings, no library, no model and no network.
class TestWindowStart : public QObject {
    Q_OBJECT

    const Analysis m_gpt2 = analyseBriefly(loadProfile(firstExample));

private slots:
    void aHeadsPassagesAndFitAreTwoClicksAway()
    {
        Driver driver;
        driver.open();
        QCOMPARE(driver.page(), "Start");
        QVERIFY(driver.text("What γ is").contains("γ"));
        driver.click("Explore a model");
        // Wang et al. (2022) list 5.5 as an induction head.
        driver.clickItem("Field", 5 * 12 + 5);
        QCOMPARE(driver.text("Head and role"), "Head 5.5 · induction");
        const Profile profile = loadProfile(firstExample);
        const Example strongest = profile.layers[5].examples.at(5).strongest.at(0);
        QVERIFY(
            driver.plot("Examples")
                ->shownText()
                .contains(QString::fromStdString(profile.excerpts.at(strongest.sequence, strongest.key).token)
                              .trimmed()));
        ui::PlotView* fit = driver.plot("Fit");
        QVERIFY(fit->shownText().contains(ui::formatNumber(m_gpt2.head(5, 5)->pairs.gamma, 2)));

        const QString before = fit->shownText();
        driver.type("Fit to", "100");
        Driver::waitFor([&] { return fit->shownText() != before; });
        QVERIFY(!driver.visible("Keep"));
        QVERIFY(!exists(driver.cache()));
    }

    void theTourStartsWithASentenceAndEndsOnTheModel()
    {
        Driver driver;
        driver.open();
        const auto shown = [&](const QString& title) -> const HeadResult& {
            Driver::waitFor([&] { return driver.text("Tour stop") == title; });
            return *m_gpt2.headInCell(driver.plot("Tour field")->selection().at(0));
        };
        QVERIFY(driver.text("Where it looks").startsWith("“lamp” looks at “at”"));
        QVERIFY(!driver.visible("Tour field"));
        driver.click("Next");
        QCOMPARE_GT(shown("A local head").pairs.gamma, 1.5);
        driver.click("Next");
        QCOMPARE_LT(shown("A far-reaching head").pairs.gamma, 0.8);
        driver.click("Next");
        QCOMPARE_GT(shown("The sink").sinkMass, 0.8);
        QVERIFY(ui::termsTip(driver.text("Tour")).contains("<b>Sink</b>"));
        driver.click("Next");
        const HeadResult& last = shown("The uniform baseline");
        driver.click("Next");
        Driver::waitFor([&] { return driver.text("Fitted").contains(ui::headText(last.layer, last.head)); });
        QCOMPARE(driver.page(), "Model");
    }

    void theTourCanBeSkippedAndDoesNotComeBack()
    {
        Driver driver;
        driver.open();
        driver.click("Skip the tour");
        driver.plot("Fit");
        driver.open();
        QCOMPARE(driver.page(), "Model");
        QCOMPARE(driver.plot("Small field")->figure()->info().title, "openai-community/gpt2");
    }

    void theOtherWaysIn()
    {
        Driver driver;
        driver.open();
        driver.click("Measure yours");
        QCOMPARE(driver.page(), "Add your model");
        QCOMPARE(driver.window().focusWidget(), driver.find<QLineEdit>("Model"));
        driver.goTo("Start");
        driver.click("Compare two");
        QCOMPARE(driver.plot("Field of B")->figure()->info().title, "EleutherAI/pythia-160m");
        QVERIFY(driver.plot("Both curves")->shownText().contains("gpt2"));
        QVERIFY(driver.text("The answer").startsWith("gpt2 looks farther than pythia-160m"));
    }

    void aMapAsksBeforeItDownloads()
    {
        Driver driver;
        driver.open();
        driver.goTo("Model", {"Heads", "Attention map", "Compute the map"});
        // GPT-2 has 124 million weights, in fp32.
        QVERIFY(driver.window().findChild<QMessageBox*>()->text().contains("about 49"));
        driver.answer("Not now");
        QCOMPARE(driver.text("Map notice"), "");
        driver.click("Compute the map");
        driver.answer("Download it");
        QTRY_VERIFY(driver.text("Map notice")
                        .startsWith("openai-community/gpt2: some of its files are not on this computer"));
        QVERIFY(!driver.text("Map notice").contains(QRegularExpression("[0-9a-f]{40}")));
    }

    void aPublishedModelsCardLeadsToItsMeasuredHeads()
    {
        Driver driver;
        driver.start();
        driver.click("Text");
        driver.choose("Source", "Published");
        driver.type("Search the atlas", "pythia-70m");
        driver.click("Details");
        QCOMPARE(driver.cell("Side by side", 0, "Text"), "0.748");
        QCOMPARE(driver.cell("Side by side", 1, "Source"), "Measured");
        QVERIFY(driver.shows("never released"));
        driver.click("Open its page");
        driver.click("Heads");
        QCOMPARE(driver.plot("Field")->figure()->info().title, "EleutherAI/pythia-70m");
    }
};

QTEST_MAIN(TestWindowStart)
#include "test_window_start.moc"
