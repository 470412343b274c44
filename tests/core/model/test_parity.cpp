#include "core/attention/cpu/kernel.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/checkpoint/safetensors.h"
#include "core/model/model.h"
#include "core/model/torch_plugin.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/variant.h"

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

struct Path {
    std::string name;
    Device device = Device::Cpu;
};

/// Every way that this machine can run attention. Each name is one for useVectorTarget(), or is ignored by
/// it.
std::vector<Path> paths()
{
    useVectorTarget({});
    std::vector<Path> all = {{"libtorch", Device::Reference}};
    for (const std::string& target : vectorTargets())
        all.push_back({target});
    if (hasNvidiaGpu())
        all.push_back({"CUDA", Device::Cuda});
    return all;
}

/// [sequences, positions, vocabulary]
std::vector<float> logitsOf(const fs::path& folder, Device device)
{
    Model model = modelIn(folder, {.device = device});
    return allLogits(model, oracleInput(folder));
}

std::vector<float> mapOf(const fs::path& folder, Device device)
{
    const Input input = oracleInput(folder);
    std::vector<float> map;
    const std::vector<AttentionLayer> layers = attentionLayers(factsIn(folder));
    Pass pass{.sequences = {{std::span(input.ids).first(input.length)}},
              .map = Pass::Head{layers[layers.size() > 1 ? 1 : 0].number, 1}};
    pass.onAttention = [&](int /*layer*/, int /*sequence*/, const AttentionSums& sums) { map = sums.map; };
    modelIn(folder, {.device = device}).run(pass);
    return map;
}

} // namespace

class TestParity : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { useVectorTarget({}); }

    void autoTakesAGpuThatIsThere()
    {
        if (!hasNvidiaGpu())
            QSKIP("There is no NVIDIA GPU, so no row of test_parity runs on CUDA.");
        QCOMPARE(modelIn(oracleFolder("families") / "gpt2", {}).device(), "cuda");
    }

    void anMlpInSlicesGivesTheSameCurves()
    {
        for (int turn = 0; const fs::path& folder : fs::directory_iterator(oracleFolder("families"))) {
            if (!exists(folder / "curves.bin") || (sanitized && ++turn % 4 != 0))
                continue;
            ProfileRequest request = oracleRequest(folder);
            request.engine.sliceWeights = 4000;
            QVERIFY2(curveError(profileModel(request), folder) <= 1e-4, folder.c_str());
        }
    }

    void matchesTransformers_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("path");
        QTest::addColumn<int>("device");
        std::vector<Path> all = paths();
        for (const auto& entry : fs::directory_iterator(oracleFolder("families"))) {
            // Under sanitizers, which are there for the memory and not for the numbers, the paths take turns.
            std::ranges::rotate(all, all.begin() + 1);
            for (const Path& path : std::span(all).first(!entry.is_directory() ? 0
                                                         : sanitized           ? 1
                                                                               : all.size()))
                QTest::addRow("%s on %s", entry.path().filename().c_str(), path.name.c_str())
                    << QString::fromStdString(entry.path().filename()) << QString::fromStdString(path.name)
                    << static_cast<int>(path.device);
        }
    }

    void matchesTransformers()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, path);
        QFETCH(const int, device);
        const fs::path folder = oracleFolder("families") / name.toStdString();
        useVectorTarget(path.toStdString());
        ProfileRequest request = oracleRequest(folder);
        request.engine.device = static_cast<Device>(device);

        const auto outputs = openSafetensors(folder / "outputs.dat").tensors;
        QVERIFY(!outputs.empty());
        if (outputs.contains("logits"))
            QCOMPARE_LE(
                largestDifference(logitsOf(folder, request.engine.device), readFloats(outputs.at("logits"))),
                1e-4);
        if (outputs.contains("map")) {
            QCOMPARE_LE(
                largestDifference(mapOf(folder, request.engine.device), readFloats(outputs.at("map"))), 2e-5);
            const Profile profile = profileModel(request);
            QCOMPARE_LE(curveError(profile, folder), 1e-4);
            QCOMPARE(differences(profile, folder, 1e-4).join("; "), "");
        }
    }

    void theOldDialectWithAbsentKeysGivesTheSame()
    {
        for (const auto& entry : fs::directory_iterator(oracleFolder("families"))) {
            if (!entry.is_directory())
                continue;
            const Variant model(entry.path().filename());
            const fs::path& folder = model.folder();
            const auto outputs = openSafetensors(folder / "outputs.dat").tensors;
            const double error =
                outputs.contains("logits")
                    ? largestDifference(logitsOf(folder, Device::Cpu), readFloats(outputs.at("logits")))
                    : curveError(profileModel(oracleRequest(folder)), folder);
            QVERIFY2(error <= 1e-4,
                     formatted("{} is off by {}", entry.path().filename().string(), error).c_str());
        }
    }

    void emptyAndPublishedConfigsGiveTheSameModel()
    {
        const json::value all = readJson(oracleFolder("families") / "facts.json", limits::configBytes);
        for (const auto& entry : all.as_object()) {
            const Scratch scratch;
            const ModelFacts facts =
                factsIn(scratch.write("config.json", toJsonText(entry.value().at("config"))));
            const JsonView expected(entry.value(), facts.type);
            const auto named = [&](const auto& value) {
                return formatted("{}: {}", entry.key_c_str(), value);
            };
            QCOMPARE(named(facts.layers), named(expected["layers"].integer()));
            QCOMPARE(named(facts.heads), named(expected["heads"].integer()));
            QCOMPARE(named(facts.parameters), named(expected["parameters"].raw().as_int64()));
            if (expected["theta"])
                QCOMPARE(named(facts.theta.value_or(0)), named(expected["theta"].number()));
            const int unused = facts.type.ends_with("roberta") ? 2 : 0;
            if (expected["context"])
                QCOMPARE(named(facts.contextLimit), named(expected["context"].integer() - unused));
            json::array windows;
            for (const AttentionLayer& layer : attentionLayers(facts))
                windows.emplace_back(json::array{layer.number, layer.window});
            QCOMPARE(named(toJsonText(windows)), named(toJsonText(expected["windows"].raw())));
        }
    }

    void aNanOnEitherSideIsNoMatch()
    {
        QCOMPARE(largestDifference({1, 2, 3}, {1, 2.5, 3}), 0.5);
        QVERIFY(std::isinf(largestDifference({1, NAN, 3}, {1, 2, 3})));
        QVERIFY(std::isinf(largestDifference({1, 2, 3}, {1, NAN, 3})));
    }

    void restrictedLogitsMatchTheSameMask()
    {
        for (const Path& path : paths()) {
            useVectorTarget(path.name);
            for (const char* name : {"gpt2", "llama grouped"}) {
                const fs::path folder = oracleFolder("families") / name;
                const auto masks = openSafetensors(folder / "restricted.dat").tensors;
                QCOMPARE(masks.size(), 6U);
                for (const auto& [mask, logits] : masks) {
                    const QStringList words = QString::fromStdString(mask).split(' ');
                    Model model = modelIn(folder, {.device = path.device});
                    Intervention narrow = uniformWindow(model.facts(), words[0].toInt(), words[2] == "1");
                    narrow.decay = words[1].toDouble();
                    QVERIFY2(largestDifference(allLogits(model, oracleInput(folder), &narrow),
                                               readFloats(logits)) <= 1e-4,
                             formatted("{} under {} on {}", name, mask, path.name).c_str());
                }
            }
        }
    }

    void aSavedProfileKeepsWhatItsLayersHave()
    {
        for (const char* name : {"nemotron_h experts", "gpt_oss window", "deepseek_v3 yarn",
                                 "llama4_text chunks", "gemma4_text shared", "modernbert biased", "t5"}) {
            const fs::path folder = oracleFolder("families") / name;
            const Scratch scratch;
            const Profile profile = profileModel(oracleRequest(folder));
            saveProfile(profile, scratch.path() / "profile");
            const Profile loaded = loadProfile(scratch.path() / "profile");
            QCOMPARE(differences(loaded, folder, 1e-4).join("; "), "");
            QVERIFY(loaded.model.layerFacts == profile.model.layerFacts);
            QVERIFY(loaded.model.position == profile.model.position);
        }
    }

    /// Sequences that go through a layer together, or apart, must not see each other's states or keys.
    void sequencesStayApart()
    {
        for (const char* name : {"qwen3_next", "nemotron_h dense", "lfm2 hybrid", "gemma4_text shared"}) {
            const fs::path folder = oracleFolder("families") / name;
            const Input input = oracleInput(folder);
            const std::vector<float> expected =
                readFloats(openSafetensors(folder / "outputs.dat").tensors.at("logits"));
            Pass pass;
            for (int length = input.length; length > 130; length -= 2)
                pass.sequences.push_back({std::span(input.ids).first(length), {}, {{length - 1, {5}}}});
            const NextTokens predictions = modelIn(folder, {.device = Device::Cpu}).run(pass);
            for (std::size_t index = 0; index < predictions.size(); ++index)
                VERIFY_NEAR(predictions[index][0].logits[0],
                            expected[(input.length - 2 * index - 1) * 300 + 5], 1e-4);
        }
    }

    void ignoredSettingsGetANote()
    {
        QVERIFY(mentions(Variant("qwen3 attn_factor").profile().notes, "attn_factor was ignored"));
        QVERIFY(mentions(Variant("olmo3 yarn").profile().notes, "for the full layers only"));
        QVERIFY(mentions(Variant("bart").profile().notes, "Only the model's encoder"));
    }

    void aWrongThetaFails()
    {
        const Variant model("llama");
        model.set({{"rope_theta", 10100}});
        const fs::path& folder = model.folder();
        QCOMPARE_GT(curveError(profileModel(oracleRequest(folder)), folder), 1e-3);
    }

    void aWrongActivationFails()
    {
        const Variant model("gpt2");
        model.set({{"activation_function", "gelu"}});
        const fs::path& folder = model.folder();
        QCOMPARE_GT(curveError(profileModel(oracleRequest(folder)), folder), 1e-4);
    }

    void scalingThetaIsEditingTheConfig()
    {
        const Variant model("llama yarn");
        model.set({{"rope_theta", 125}});
        const fs::path& folder = model.folder();
        ProfileRequest request = oracleRequest(folder);
        request.thetaScale = 4;
        const Profile profile = profileModel(request);
        QCOMPARE(profile.model.theta, 500);
        QCOMPARE_LE(curveError(profile, folder), 1e-4);
    }

    void threadsChangeNothing()
    {
        const fs::path folder = oracleFolder("families") / "mixtral window";
        ProfileRequest request = oracleRequest(folder);
        for (const int threads : {1, 3, 7}) {
            request.engine.threads = threads;
            QCOMPARE_LE(curveError(profileModel(request), folder), 1e-5);
        }
    }
};

QTEST_GUILESS_MAIN(TestParity)
#include "test_parity.moc"
