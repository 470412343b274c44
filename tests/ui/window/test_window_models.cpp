// How the window tells models, their layers and their files apart.
#include "core/atlas/forecast.h"
#include "core/base/format.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/stored.h"
#include "tests/ui/window/driver.h"
#include "ui/figures/words.h"
#include "ui/format.h"

#include <QComboBox>
#include <QPushButton>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

class TestWindowModels : public QObject {
    Q_OBJECT

private slots:
    void twoCheckpointsOfOneNameAreToldApartInCompare()
    {
        Driver driver;
        std::vector<fs::path> files;
        for (const char run : {'a', 'b'})
            files.push_back(driver.addSynthetic({.name = "checkpoint-500",
                                                 .layers = 2,
                                                 .heads = 2,
                                                 .length = 300,
                                                 .source = formatted("/runs/{}/checkpoint-500", run),
                                                 .fingerprint = std::string(32, run)}));
        driver.start();
        emit driver.window().workspace().comparisonWanted(files);
        driver.click("Curves");
        const QString legend = driver.plot("Comparison")->shownText();
        QVERIFY2(legend.contains("a/checkpoint-500") && legend.contains("b/checkpoint-500"),
                 qPrintable(legend));
        QCOMPARE(driver.cell("Compared profiles", 1, "Profile"), "b/checkpoint-500");
        QCOMPARE(driver.text("Warnings"), "");
    }

    void layersWithoutAttentionAreGaps()
    {
        Driver driver;
        driver.addSynthetic({.layers = 4, .heads = 4, .length = 300, .headsByLayer = {0, 2, 0, 4}});
        driver.start();
        driver.goTo("Model", {"Heads"});
        ui::PlotView* field = driver.plot("Field");
        QCOMPARE(field->tipAt(*field->positionOf(2 * 4 + 1)), "Layer 2\nrecurrence, no attention");
        driver.clickItem("Field", 3 * 4 + 2);
        QCOMPARE(driver.text("Fitted"), "Head 3.2");
        driver.clickItem("Field", 1 * 4 + 3);
        QCOMPARE(driver.text("Fitted"), "Mean of all heads");
        driver.click("Table");
        QCOMPARE(driver.cell("Heads", 2, "Head"), "3.0");
    }

    // test_atlas_commands holds the command to the same forecast().
    void predictPlacesAKnownGammaAsTheCommandDoes()
    {
        Driver driver;
        driver.start();
        driver.drop(
            {driver.scratch().write("a/config.json", R"({"model_type": "llama", "rope_theta": 1000.4})")});
        QTRY_COMPARE(driver.text("γ_Padé"), ui::formatNumber(padeGamma(1000.4), 4));
        driver.click("Details");
        for (const double gamma : {1.2, 0.0, -0.5}) {
            driver.type("Measured γ", QString::number(gamma));
            const Forecast expected = forecast({.theta = 1000.4, .measuredGamma = gamma});
            QVERIFY(driver.text("Standing").contains(ui::percentileText(expected.placement.percentile, 44)));
            QCOMPARE(driver.text("Window D_f"), ui::wholeText(expected.prediction.window) + " tokens");
        }
    }

    void anEmptyMachineIsOfferedThreeDownloads()
    {
        Driver driver;
        driver.start();
        driver.goTo("Add your model");
        const auto* list = driver.find<QComboBox>("Models on this machine");
        QTRY_COMPARE(list->count(), 3);
        driver.choose("Models on this machine", "openai-community/gpt2");
        QTRY_VERIFY(driver.text("Model problem").contains("openai-community/gpt2"));
    }

    void aModelOfOllamasIsListedAndProfiledOnAParquetFile()
    {
        Driver driver;
        addToOllama(driver.scratch(), "registry.ollama.ai/library/tiny/3m",
                    {{"model", bytesOf(stored("gguf/reader.gguf"))}});
        addToOllama(driver.scratch(), "registry.ollama.ai/library/<b>far/cloud", {});
        driver.start();
        driver.goTo("Add your model");
        const auto* list = driver.find<QComboBox>("Models on this machine");
        QTRY_COMPARE(list->count(), 2);
        QVERIFY(!(list->model()->flags(list->model()->index(0, 0)) & Qt::ItemIsEnabled));
        QVERIFY(list->itemData(0, Qt::ToolTipRole).toString().contains("no GGUF file here"));
        driver.choose("Models on this machine", "tiny:3m");
        driver.click("Quick");
        driver.drop({stored("data/forms/plain.csv")});
        QVERIFY(driver.find("Plain chat")->isVisible());
        driver.drop({stored("data/fields.parquet")});
        driver.type("Text field", "body");
        driver.click("Start profiling");
        Driver::waitFor([&] { return !readLibrary(driver.library()).entries.empty(); });
        const Profile profile = loadProfile(readLibrary(driver.library()).entries[0].file);
        QCOMPARE(profile.identity.name, "ollama:tiny:3m");
        QCOMPARE(profile.input.description, "fields.parquet");
    }

    void whatAnAdapterLacksIsAskedForBeforeTheRun()
    {
        Driver driver;
        const fs::path adapter = driver.scratch().copy(stored("adapters/plain"), "adapter");
        setKeys(adapter / "adapter_config.json", {{"base_model_name_or_path", nullptr}});
        driver.start();
        driver.drop({adapter});
        QTRY_VERIFY(driver.text("Model problem").contains("Enter its base model under “Base”."));
        driver.type("Base", (adapter / "base").c_str());
        QTRY_VERIFY(driver.text("Model problem").contains("no tokenizer"));
        driver.click("Random");
        driver.find<QPushButton>("Start profiling");
    }

    void aCopyIsNotSavedWhereItWouldHideAModelsWeights()
    {
        Driver driver;
        const fs::path model = driver.scratch().write("model/config.json", "{}").parent_path();
        driver.scratch().write("model/pytorch_model.bin", "weights");
        const fs::path file = driver.addSynthetic({.layers = 1, .heads = 1, .length = 300});
        driver.start();
        emit driver.window().workspace().entryWanted(file);
        driver.click("Save a copy…");
        driver.answerFileDialog(model / "model.safetensors");
        Driver::waitFor([&] { return driver.shows("would be taken for a file of the model"); });
        QVERIFY(!fs::exists(model / "model.safetensors"));
    }
};

QTEST_MAIN(TestWindowModels)
#include "test_window_models.moc"
