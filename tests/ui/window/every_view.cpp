#include "tests/ui/window/every_view.h"

#include "core/library/library.h"
#include "tests/support/paths.h"

namespace ga::test {

void visitEveryView(Driver& driver, QSize size, const QString& theme,
                    const std::function<void(const QString& view)>& look)
{
    if (readLibrary(driver.library()).entries.empty()) {
        driver.addSynthetic({.name = "a-laboratory/model-7b-base", .length = 600});
        driver.addSynthetic({.name = "a-laboratory/model-7b-instruct-v0.3", .length = 600, .shift = 0.1});
    }
    driver.open(size);
    driver.window().resize(size);
    driver.click(theme);
    const auto see = [&](const QString& view) {
        Driver::waitFor([&] { return !driver.window().workspace().isBusy(); });
        look(view);
    };
    const auto clickThrough = [&](const QStringList& views) {
        for (const QString& view : views) {
            driver.click(view);
            see(driver.page() + ", " + view);
        }
    };

    driver.goTo("Start");
    driver.find("Next");
    see("Start");
    clickThrough({"Next"});
    driver.goTo("Atlas");
    clickThrough({"Scatter", "Histogram", "Curves", "3D cloud", "Against Padé", "Text vs random", "Ranking"});
    driver.type("Search the atlas", "pythia-70m");
    driver.find("Open its page");
    see("Atlas, a card");
    clickThrough({"Details", "Show its curves"});
    driver.goTo("Add your model");
    clickThrough({"More options", "More settings"});

    driver.goTo("Model");
    for (const QString model : {"HuggingFaceTB/SmolLM2-135M-Instruct", "a-laboratory/model-7b-instruct"}) {
        driver.choose("Profile", model);
        driver.click("Overview");
        Driver::waitFor([&] { return driver.plot("Small field")->figure()->info().title.startsWith(model); });
        see("Model, Overview");
        clickThrough({"Heads", "Table", "Depth", "Scatter", "Field"});
        driver.clickItem("Field", 1);
        see("Model, a head");
        clickThrough({"Attention map", "Roles", "Distance probe", "Ablation", "Every head", "Context",
                      "θ sweep", "Reach", "Useful context", "Cache", "Cache plan", "Window cost",
                      "Cache type"});
    }

    driver.goTo("Compare", {"Tick all"});
    driver.plot("Changes");
    see("Compare, Changes");
    driver.click("Curves");
    driver.plot("Comparison");
    see("Compare, Curves");
    driver.click("Changes");
    driver.goTo("Start");
    driver.click("Compare two");
    driver.plot("Both curves");
    see("Compare, two models");
    driver.drop({sourceFolder() / "tests/core/experiments/format1/series.json"});
    driver.plot("Series");
    see("Compare, Series");

    driver.goTo("Library");
    driver.clickRow("Entries", 0);
    see("Library");
    driver.drop({sourceFolder() / "tests/core/experiments/format1/window-cost.json"});
    driver.find("Saved results");
    see("Library, Results");
}

} // namespace ga::test
