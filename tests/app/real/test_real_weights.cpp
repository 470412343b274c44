#include "core/base/file.h"
#include "core/corpus/built_in.h"
#include "core/corpus/documents.h"
#include "core/io/files.h"
#include "core/profile/analysis.h"
#include "core/source/model_source.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"

using namespace ga;
using namespace ga::test;

class TestRealWeights : public QObject {
    Q_OBJECT

    static constexpr double curveTolerance = 2e-4; ///< as the README states it

private slots:
    /// Elsewhere a model that cannot be had only skips its tests.
    void ciHasGpt2()
    {
        if (!qEnvironmentVariableIsSet("GAMMA_ATLAS_CI"))
            QSKIP("Only .ci/run insists on GPT-2's weights.");
        const std::filesystem::path reason = oracleFolder("real") / "gpt2/skip.txt";
        if (exists(reason))
            QFAIL(readFile(reason, 1000).c_str());
    }

    void lowerPrecisionsKeepGamma()
    {
        const std::filesystem::path folder = oracleFolder("real") / "gpt2";
        if (exists(folder / "skip.txt"))
            QSKIP(readFile(folder / "skip.txt", 1000).c_str());
        const auto analysed = [&](Precision precision) {
            return analyse(profileModel({{folder}, {.sequences = 2}, {Device::Cpu, precision}}));
        };
        const Analysis exact = analysed(Precision::Fp32);
        for (const auto& [precision, most] : {std::pair(Precision::Bf16, 0.005), {Precision::Int8, 0.01}}) {
            const Analysis rounded = analysed(precision);
            VERIFY_NEAR(rounded.pairs.fit.gamma, exact.pairs.fit.gamma, most);
            // From two sequences the anchored curve has few weights, and their rounding averages out less.
            VERIFY_NEAR(rounded.anchored->fit.gamma, exact.anchored->fit.gamma, 3 * most);
        }
    }

    void aQuantisedMlpInSlicesGivesTheSameCurves()
    {
        const std::filesystem::path file = oracleFolder("real") / "gguf/Q4_K_M.gguf";
        if (!exists(file))
            QSKIP("SmolLM2 could not be downloaded.");
        ProfileRequest request{{file}, {.length = 100, .sequences = 1}};
        const Profile whole = profileModel(request);
        request.engine.sliceWeights = 1'000'000;
        QCOMPARE_LE(largestDifference(profileModel(request).sequencePairs, whole.sequencePairs), 1e-5);
    }

    void agreesWithTheReference_data()
    {
        QTest::addColumn<QString>("folder");
        for (const auto& entry : std::filesystem::directory_iterator(oracleFolder("real"))) {
            if (entry.path().filename() != "gguf")
                QTest::newRow(entry.path().filename().c_str()) << QString::fromStdString(entry.path());
        }
    }

    void agreesWithTheReference()
    {
        QFETCH(const QString, folder);
        const std::filesystem::path path = folder.toStdString();
        if (exists(path / "skip.txt"))
            QSKIP(readFile(path / "skip.txt", 1000).c_str());

        // The reference read the start of the built-in text, so this checks the tokens too.
        ProfileRequest request = oracleRequest(path);
        const Input expected = oracleInput(path);
        request.input = {.length = expected.length, .sequences = 1};
        // By its id: the oracle's client could get it, so any error of ours is a failure.
        request.model = {readFile(path / "id.txt", 1000)};
        const Profile profile = profileModel(request);
        QCOMPARE(profile.input.ids, expected.ids);

        qInfo("largest relative error of a curve: %.1e", curveError(profile, path));
        QCOMPARE_LE(curveError(profile, path), curveTolerance);
        QCOMPARE(differences(profile, path, 1e-3).join("; "), "");
    }

    void smolLm2AsGguf()
    {
        const std::filesystem::path original = oracleFolder("real") / "SmolLM2-135M-Instruct";
        const std::filesystem::path folder = oracleFolder("real") / "gguf";
        if (exists(original / "skip.txt"))
            QSKIP(readFile(original / "skip.txt", 1000).c_str());
        // F16 is held to the safetensors, and the others to transformers on the same file.
        for (const std::string kind : {"F16", "Q8_0", "Q4_K_M"}) {
            const Profile profile = profileModel(
                {.model = {folder / (kind + ".gguf")}, .input = {.length = 300, .sequences = 1}});
            const double error = curveError(profile, kind == "F16" ? original : folder / kind);
            qInfo("%s: largest relative error of a curve: %.1e", kind.c_str(), error);
            QCOMPARE_LE(error, curveTolerance);
            QCOMPARE(profile.model.quantisation, kind == "F16" ? "" : kind);
        }

        const TextFormat own = textFormatOf(ModelReference{folder / "F16.gguf"}, {});
        const std::string text =
            builtInDocuments().front() + " 12345 ½ 世界\n\n\n  <|im_end|> 👩‍🔬";
        QVERIFY(own.tokenizer->encode(text) == loadTokenizer(original)->encode(text));
        for (const TextFormat& format : {own, textFormatOf(original)}) {
            DocumentReader chat({folder / "chat.jsonl"}, {}, {}, ChatWriter(format));
            const TokenIds ids = format.tokenizer->encode(readDocuments(chat));
            QCOMPARE(toJsonText(json::array(ids.begin(), ids.end())), readFile(folder / "chat.json", 1000));
        }
    }

    void ourDownloadIsThatOfTheHubsClient()
    {
        const std::filesystem::path theirs = oracleFolder("real") / "distilgpt2";
        if (exists(theirs / "skip.txt"))
            QSKIP(readFile(theirs / "skip.txt", 1000).c_str());
        if (exists(theirs / "offline.txt"))
            QSKIP("huggingface_hub cannot reach the Hub, and took the model from its cache.");
        const Scratch emptyCache;
        qputenv("HF_HUB_CACHE", emptyCache.path().c_str());
        const std::filesystem::path ours = locateModel({"distilbert/distilgpt2"}, Need::Tokenizer).folder;
        for (const char* name : {"config.json", "tokenizer.json"})
            QVERIFY(readFile(ours / name, 1 << 24) == readFile(theirs / name, 1 << 24));
    }
};

QTEST_GUILESS_MAIN(TestRealWeights)
#include "test_real_weights.moc"
