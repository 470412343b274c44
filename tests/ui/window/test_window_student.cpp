// What a student must find out from the window alone, with no network. Expected values are worked out here
// from the published table.
#include "core/base/file.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"
#include "ui/export/export_dialog.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

using namespace ga;
using test::Driver;

namespace {

/// Each model's mean γ, by its name without the owner.
std::map<QString, double> publishedMeans()
{
    std::map<QString, std::vector<double>> gammas;
    const QString table =
        QString::fromStdString(readFile(test::sourceFolder() / "data/measurements.csv", 100'000));
    for (const QString& line : table.trimmed().split('\n').mid(1))
        gammas[line.section(',', 1, 1).section('/', -1)].push_back(line.section(',', 3, 3).toDouble());
    std::map<QString, double> means;
    for (const auto& [name, own] : gammas)
        means[name] = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size());
    return means;
}

} // namespace

class TestWindowStudent : public QObject {
    Q_OBJECT

private slots:
    void whichFourAreNotInPhaseA()
    {
        Driver driver;
        driver.start();
        const ui::PlotView* ranking = driver.plot("Atlas figure");
        const QStringList all = ranking->shownText().split(' ');
        const QString named = driver.text("The phases");
        driver.choose("Phase", "Phase B");
        const QStringList filtered = ranking->shownText().split(' ');
        int outside = 0;
        for (const auto& [name, mean] : publishedMeans()) {
            outside += mean > 1 ? 1 : 0;
            QVERIFY2(all.contains(name), qPrintable(name));
            QCOMPARE(filtered.contains(name), mean > 1);
            QVERIFY(mean < 1 || named.contains(name));
        }
        QCOMPARE(outside, 4);
    }

    void whereTheMedianLies()
    {
        std::vector<double> means;
        for (const auto& [name, mean] : publishedMeans())
            means.push_back(mean);
        std::ranges::sort(means);
        const QString median = QString::number((means[20] + means[21]) / 2, 'f', 3);
        Driver driver;
        driver.start();
        for (const char* view : {"Ranking", "Scatter", "Histogram"}) {
            driver.click(view);
            const QString answer = driver.text("The answer");
            QVERIFY2(answer.contains(median + ", lies below γ = 1 and above the uniform baseline"),
                     qPrintable(answer));
            const ui::PlotView* plot = driver.plot("Atlas figure");
            QCOMPARE(plot->figure()->info().subtitle, answer);
            QVERIFY(plot->shownText().contains("γ = 1") && plot->shownText().contains("uniform baseline"));
            QCOMPARE(plot->shownText().count("median"), plot->shownText().count("median " + median));
        }
    }

    void whatThetaDoesWithinOneModel()
    {
        Driver driver;
        driver.start();
        driver.click("See θ change within one model");
        QVERIFY(driver.plot("Result")->shownText().contains("Multiple of θ"));
        QVERIFY(driver.text("The answer").contains("lowers the γ of SmolLM2-135M-Instruct"));
        QVERIFY(!exists(driver.cache()));
    }

    void howFarToTrustAFit()
    {
        Driver driver;
        driver.start();
        QVERIFY(driver.text("How far to trust a fit").startsWith("R² = 0.85 is a coarse fit"));
        QVERIFY(driver.text("How far to trust a fit").contains("only a rough summary"));
    }

    void aNameIsOneClickFromItsRank()
    {
        const std::map<QString, double> means = publishedMeans();
        const auto farther = std::ranges::count_if(
            means, [&](const auto& other) { return other.second < means.at("gpt2-xl"); });
        Driver driver;
        driver.start();
        QTest::keyClicks(driver.find("Search the atlas"), "gpt2-xl");
        driver.clickItem("Atlas figure", 0);
        QTRY_VERIFY(driver.text("Standing").startsWith(QString("It ranks %1 of 42").arg(farther + 1)));
        QCOMPARE(driver.readout("Selected measurement", "Atlas γ"),
                 QString::number(means.at("gpt2-xl"), 'f', 3));
    }

    void aSlideHasTheCount()
    {
        Driver driver;
        driver.start();
        driver.click("Export atlas figure");
        const auto* dialog = driver.window().findChild<ui::ExportDialog*>();
        dialog->findChild<QComboBox*>("size")->setCurrentText("Slide");
        dialog->findChild<QLineEdit*>("path")->setText((driver.scratch() / "slide.svg").c_str());
        dialog->findChild<QPushButton*>("save")->click();
        QVERIFY(readFile(driver.scratch() / "slide.svg", 10'000'000).find("38 of 42") != std::string::npos);
    }
};

QTEST_MAIN(TestWindowStudent)
#include "test_window_student.moc"
