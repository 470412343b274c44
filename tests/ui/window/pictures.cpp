// Drives the real window through the guide, with real models, and saves what it shows. See scripts/pictures.
#include "core/base/error.h"
#include "core/library/library.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"
#include "tests/ui/window/every_view.h"
#include "ui/export/export_dialog.h"
#include "ui/pages/model/token_text.h"
#include "ui/widgets/controls.h"
#include "ui/work/task.h"

#include <QApplication>
#include <QDir>
#include <QLineEdit>
#include <QSlider>
#include <QToolTip>

#include <iostream>

namespace {

using namespace ga;
using test::Driver;

const QString gpt2 = "openai-community/gpt2";

void save(QWidget& widget, const QString& path, int wait = 700)
{
    // Intervals and cards arrive from workers.
    QTest::qWait(wait);
    QToolTip::hideText();
    if (!widget.grab().save(path + ".png"))
        fail("{}.png: cannot be written.", path.toStdString());
}

void profile(const Driver& driver)
{
    driver.click("Start profiling");
    Driver::waitFor([&] { return driver.text("Run state").startsWith("Done"); });
}

void showMap(const Driver& driver, int query)
{
    driver.click("Attention map");
    driver.click("Compute the map");
    driver.plot("Attention map");
    auto* text = driver.find<ui::TokenText>("Lit text");
    Driver::hover(text->viewport(), text->positionOf(query));
}

/// Layer 5, head 5 is one of GPT-2's induction heads, and token 18 is in the second "Skerry Vane".
constexpr int inductionHead = 5 * 12 + 5;
constexpr int repeatedToken = 18;

void drawGuide(const QString& folder)
{
    Driver driver(Driver::Hub::Real);
    driver.start({1280, 800});
    driver.goTo("Start");
    save(driver.window(), folder + "/start");
    driver.goTo("Add your model");
    driver.type("Model", gpt2);
    profile(driver);
    Driver::waitFor([&] { return driver.text("Run result").contains("published"); });
    save(driver.window(), folder + "/add");
    driver.click("Also random tokens");

    driver.click("Show in the atlas");
    driver.find("Open its page");
    save(driver.window(), folder + "/atlas");
    driver.click("Open its page");
    driver.plot("Standing");
    save(driver.window(), folder + "/overview");
    driver.click("Heads");
    driver.plot("Field");
    Driver::waitFor([&] { return !driver.shows("Resampling"); });
    driver.clickItem("Field", inductionHead);
    save(driver.window(), folder + "/model");

    driver.click("Export field");
    auto* dialog = driver.window().findChild<ui::ExportDialog*>();
    dialog->findChild<QLineEdit*>("path")->setText("gpt2-field.pdf"); // the default names the home folder
    save(*dialog, folder + "/export");
    dialog->close();

    driver.click("Dark");
    showMap(driver, repeatedToken);
    save(driver.window(), folder + "/map");
}

void drawPlan(const QString& folder)
{
    Driver driver(Driver::Hub::Real);
    driver.start({1280, 800});
    driver.goTo("Add your model");
    driver.click("Also random tokens");
    driver.type("Model", "HuggingFaceTB/SmolLM2-135M-Instruct");
    profile(driver);
    driver.click("Open its page");
    driver.goTo("Model", {"Cache", "Cache plan"});
    driver.find<QSlider>("Cache budget")->setValue(100);
    driver.choose("Runtime", "DuoAttention");
    driver.click("Check the plan");
    driver.find("Export the plan");
    save(driver.window(), folder + "/plan");
}

/// A long run, before its end.
void drawGrowing(const QString& folder)
{
    Driver driver;
    driver.start();
    driver.goTo("Add your model");
    driver.type("Model", test::tiny().c_str());
    driver.click("Random");
    driver.click("More settings");
    driver.type("Sequences", "9000");
    driver.click("More settings");
    driver.find("Try it");
    driver.click("Start profiling");
    Driver::waitFor([&] { return driver.text("Run result").contains(" to "); });
    save(driver.window(), folder + "/1280 growing");
}

/// The models are those that `./run test` writes.
void drawComparisons(const QString& folder)
{
    Driver driver(Driver::Hub::Real);
    driver.start({1280, 800});
    driver.goTo("Add your model");
    driver.click("Also random tokens");
    for (const char* model : {"gpt2", "gpt2/gpt2-planted"}) {
        driver.type("Model", (test::oracleFolder("real") / model).c_str());
        profile(driver);
    }
    driver.goTo("Compare");
    driver.click("Tick all");
    driver.click("What moved?");
    Driver::waitFor([&] { return driver.text("The answer").contains("moved"); });
    driver.click("Passages");
    save(driver.window(), folder + "/diff");

    driver.drop({test::oracleFolder("training") / "run"});
    driver.click("Random");
    driver.click("Quick");
    driver.click("Follow it");
    driver.plot("Series");
    save(driver.window(), folder + "/series");
}

void drawReview(const QString& folder)
{
    Driver driver;
    for (const QSize size : {QSize(1280, 720), QSize(1920, 1080)}) {
        for (const QString theme : {"Light", "Dark"}) {
            int count = 100;
            test::visitEveryView(driver, size, theme, [&](const QString& view) {
                save(
                    driver.window(),
                    QString("%1/%2 %3 %4 %5").arg(folder).arg(size.width()).arg(theme).arg(++count).arg(view),
                    120);
            });
        }
    }
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    Driver::timeout = std::chrono::minutes(20); // the first run downloads GPT-2
    QDir().mkpath(arguments.last());
    const QString failure = ui::failureOf([&] {
        if (arguments.contains("--review")) {
            drawGrowing(arguments.last());
            drawReview(arguments.last());
            return;
        }
        drawGuide(arguments.last());
        drawPlan(arguments.last());
        drawComparisons(arguments.last());
    });
    if (!failure.isEmpty())
        std::cerr << "error: " << failure.toStdString() << '\n';
    return failure.isEmpty() ? 0 : 1;
}
