// Drives the real window through the guide, with real models, and saves what it shows. See scripts/pictures.
#include "core/base/error.h"
#include "core/library/library.h"
#include "tests/support/paths.h"
#include "tests/ui/window/driver.h"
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

void save(QWidget& widget, const QString& path)
{
    // Intervals and cards arrive from workers.
    QTest::qWait(700);
    QToolTip::hideText();
    if (!widget.grab().save(path + ".png"))
        fail("{}.png: cannot be written.", path.toStdString());
}

void profile(const Driver& driver)
{
    driver.click("Start profiling");
    driver.find("Open its heads");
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
    driver.click("Text");
    driver.find("Open its heads");
    save(driver.window(), folder + "/atlas");

    driver.click("Open its heads");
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

    driver.click("Light");
    driver.goTo("Add your model");
    driver.type("Model", "HuggingFaceTB/SmolLM2-135M-Instruct");
    profile(driver);
    driver.click("Open its heads");
    driver.click("Plan the cache");
    driver.find<QSlider>("Cache budget")->setValue(100);
    driver.choose("Runtime", "DuoAttention");
    driver.click("Check the plan");
    driver.find("Export the plan");
    save(driver.window(), folder + "/plan");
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
    const auto saveAtBothSizes = [&](const QString& name) {
        save(driver.window(), folder + '/' + name);
        if (!QApplication::arguments().contains("--review"))
            return;
        driver.window().resize(driver.window().minimumSize());
        driver.click("Dark");
        save(driver.window(), folder + "/small-" + name);
        driver.click("Light");
        driver.window().resize(1280, 800);
    };
    saveAtBothSizes("diff");

    driver.drop({test::oracleFolder("training") / "run"});
    driver.click("Random");
    driver.click("Quick");
    driver.click("Follow it");
    driver.plot("Series");
    saveAtBothSizes("series");
}

void drawEveryPage(const Driver& driver, const QString& prefix)
{
    const auto shoot = [&](const QString& name) { save(driver.window(), prefix + name); };
    driver.goTo("Add your model");
    shoot("add");
    driver.goTo("Model");
    driver.click("Heads");
    for (const auto& [model, name] : {std::pair{QString("synthetic/large"), "large"}, {gpt2, "gpt2"}}) {
        driver.choose("Profile", model + "  ·  text");
        driver.click("Field");
        Driver::waitFor([&] { return driver.plot("Field")->figure()->info().title == model; });
        shoot(QString("model-") + name);
        driver.clickItem("Field", inductionHead);
        driver.clickItem("Field", 30, Qt::ControlModifier);
        driver.click("Depth");
        shoot(QString("depth-") + name);
        driver.click("Table");
        shoot(QString("table-") + name);
    }
    driver.click("Field");
    driver.clickItem("Field", inductionHead);
    showMap(driver, repeatedToken);
    shoot("map");
    driver.click("Plan the cache");
    shoot("plan");
    driver.goTo("Library");
    driver.clickRow("Entries", 1);
    shoot("library");
    driver.click("Show in the atlas");
    driver.find("Open its heads");
    shoot("atlas");
    driver.goTo("Compare");
    driver.click("Curves");
    shoot("compare");
    driver.click("Changes");
    shoot("changes");
    driver.goTo("Predict");
    shoot("predict");
    driver.goTo("Experiments");
    shoot("experiments");
}

void drawReview(const QString& folder)
{
    Driver driver(Driver::Hub::Real);
    driver.start();
    for (const char* page : {"Start", "Atlas", "Add your model", "Model", "Compare", "Library"}) {
        driver.goTo(page);
        save(driver.window(), folder + "/empty-" + QString(page).section(' ', 0, 0).toLower());
    }
    driver.addSynthetic({.name = "synthetic/large", .layers = 80, .heads = 64});
    driver.goTo("Add your model");
    driver.type("Model", gpt2);
    driver.click("Also random tokens");
    profile(driver);
    driver.click("Random");
    profile(driver);
    driver.goTo("Compare");
    driver.clickRow("Profiles", 1);
    driver.clickRow("Profiles", 0);
    for (const QSize size : {QSize(1280, 720), QSize(1920, 1080)}) {
        for (const QString theme : {"Light", "Dark"}) {
            driver.window().resize(size);
            driver.click(theme);
            drawEveryPage(driver, QString("%1/%2-%3-").arg(folder).arg(size.width()).arg(theme.toLower()));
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
        drawComparisons(arguments.last());
        (arguments.contains("--review") ? drawReview : drawGuide)(arguments.last());
    });
    if (!failure.isEmpty())
        std::cerr << "error: " << failure.toStdString() << '\n';
    return failure.isEmpty() ? 0 : 1;
}
