#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/stored.h"
#include "tests/support/variant.h"

using namespace ga;
using namespace ga::test;

namespace {

QString text(const std::filesystem::path& path)
{
    return QString::fromStdString(path);
}

QStringList profileOfTiny(const QStringList& flags)
{
    return QStringList{"profile", text(oracleFolder("tiny") / "llama")} + flags;
}

json::value jsonOf(const Outcome& outcome)
{
    return parseJson(outcome.out.toStdString(), outcome.err.toStdString());
}

} // namespace

class TestProfileCommand : public QObject {
    Q_OBJECT

private slots:
    void printsTheReferencesResultAndSavesIt()
    {
        const std::filesystem::path model = oracleFolder("families") / "gpt_neox";
        const Scratch scratch;
        const Outcome run =
            runProgram({"profile", text(model), "--token-ids", text(model / "ids.txt"), "--json", "--out",
                        text(scratch / "p.safetensors"), "--curves", text(scratch / "c.csv")});
        QCOMPARE(run.status, 0);
        QVERIFY2(run.err.contains("3 layers × 4 heads on 2 × 170 tokens will take about"),
                 qPrintable(run.err));
        const json::value ours = jsonOf(run);
        const json::value reference = readJson(model / "reference.json", limits::importBytes);
        for (const char* key : {"/pairs/gamma", "/anchored/gamma", "/heads/7/gamma", "/heads/11/entropy"})
            VERIFY_NEAR(ours.at_pointer(key).to_number<double>(),
                        reference.at_pointer(key).to_number<double>(), 1e-4);
        QVERIFY(readFile(scratch / "c.csv", limits::importBytes)
                    .starts_with("layer,head,distance,attention\n0,0,0,"));
        QCOMPARE(runProgram({"show", text(scratch / "p.safetensors"), "--json"}).out, run.out);
    }

    void takesEachNameThatModelsLists()
    {
        const Scratch scratch;
        QProcessEnvironment variables;
        for (const auto& [name, folder] : {std::pair("HOME", "home"), std::pair("HF_HUB_CACHE", "hub"),
                                           std::pair("OLLAMA_MODELS", "ollama")})
            variables.insert(name, text(scratch / folder));
        QCOMPARE(runProgram({"models", "--json"}, variables).out, "{\"models\": []}\n");
        const std::string model = bytesOf(stored("gguf/reader.gguf"));
        addToOllama(scratch, "registry.ollama.ai/library/tiny/latest", {{"model", model}});
        scratch.write("home/.lmstudio/models/maker/tiny/tiny.gguf", model);
        const json::value listed = jsonOf(runProgram({"models", "--json"}, variables)).at("models");
        QCOMPARE(listed.as_array().size(), 2U);
        for (const json::value& entry : listed.as_array()) {
            QCOMPARE(entry.at("bytes").to_number<std::size_t>(), model.size());
            QVERIFY(entry.at("supported").as_bool());
            const QString name = entry.at("name").as_string().c_str();
            const Outcome run =
                runProgram({"profile", name, "--text", text(stored("data/fields.parquet")), "--text-field",
                            "body", "--per-document", "--bos", "off", "--length", "64", "--json"},
                           variables);
            QVERIFY2(run.err.contains("too short for 64 tokens"), qPrintable(run.err));
            QCOMPARE(jsonOf(run).at_pointer("/input/sequences").as_int64(), 4);
            QCOMPARE(runProgram({"predict", name}, variables).status, 0);
            QCOMPARE(
                runProgram({"figure", "map", name, "--out", text(scratch / "map.svg")}, variables).status, 0);
        }
    }

    void aMissingTokenizerIsFoundBeforeTheRun()
    {
        const QStringList adapter{"profile", text(stored("adapters/plain")), "--length", "64"};
        const Outcome refused = runProgram(adapter);
        QCOMPARE(refused.status, 1);
        QVERIFY2(refused.err.contains("no tokenizer") && !refused.err.contains("will take"),
                 qPrintable(refused.err));
        QCOMPARE(runProgram(adapter + QStringList{"--estimate"}).status, 0);
        QVERIFY(runProgram(adapter + QStringList{"--tokenizer", text(oracleFolder("tiny") / "llama")})
                    .err.contains("has only 300 tokens"));
    }

    void addsTheModelToTheAtlas()
    {
        const Scratch scratch;
        QProcessEnvironment variables;
        variables.insert("GAMMA_ATLAS_LIBRARY", text(scratch / "library"));
        const json::value run =
            jsonOf(runProgram(profileOfTiny({"--preset", "Quick", "--add", "--json"}), variables));
        QCOMPARE(toJsonText(run.at_pointer("/input/length")), "512");
        const json::array listed = jsonOf(runProgram({"list", "--source", "mine", "--json"}, variables))
                                       .at("measurements")
                                       .as_array();
        QCOMPARE(listed.size(), 1U);
        QCOMPARE(toJsonText(listed.back().at("source")), "\"mine\"");
        QCOMPARE(toJsonText(listed.back().at("gamma")), toJsonText(run.at_pointer("/anchored/gamma")));
    }

    void printsOneIntervalAndSaysWhich()
    {
        const auto printed = [](const QStringList& flags) {
            return runProgram(profileOfTiny(QStringList{"--length", "200"} + flags)).out;
        };
        const QString brief = printed({"--random"});
        QVERIFY2(brief.startsWith("γ is ") && brief.count("95%") == 1 && !brief.contains("γ_Padé"),
                 qPrintable(brief));
        for (const QString& summary :
             {brief, printed({}), runProgram({"show", "atlas:SmolLM2-135M-Instruct-text"}).out})
            QCOMPARE_LE(summary.count('\n'), 12);
        const QString usual = printed({"--details"});
        QCOMPARE(usual.count("95% interval"), 2); // one for each γ
        QCOMPARE(usual.count("95% interval over the sequences"), 2);
        QCOMPARE(printed({"--details", "--sequences", "1"}).count("95% interval over the fitted points"), 2);
        QCOMPARE(printed({"--all-intervals"}).count("95% interval"), 4);
    }

    void loadsLibtorchOnlyForItsOwnDevices()
    {
        QProcessEnvironment variables;
        variables.insert("LD_DEBUG", "files");
        const auto loadsTorch = [&](const char* device) {
            const Outcome run = runProgram(profileOfTiny({"--length", "64", "--device", device}), variables);
            return run.status != 0 ? "failed" : run.err.contains("libtorch_cpu") ? "yes" : "no";
        };
        QCOMPARE(loadsTorch("cpu"), "no");
        QCOMPARE(loadsTorch("reference"), "yes");
    }

    void startsSmall()
    {
        const Scratch library;
        QProcessEnvironment variables;
        variables.insert("GAMMA_ATLAS_LIBRARY", text(library.path()));
        for (const char* command : {"--version", "list"})
            QCOMPARE_LE(peakBytesOf({command}, variables), 60e6);
    }

    void aHugeTextStaysWithinTheMemoryThatWasGiven()
    {
        const Scratch scratch;
        const auto huge = [&](const char* name, const QByteArray& piece) {
            return text(scratch.write(name, piece.repeated(100'000'000 / piece.size()).toStdString()));
        };
        const QByteArray ids = QByteArray("1100 900 ").repeated(64) + '\n';
        for (const QStringList& input : {QStringList{"--text", huge("a.txt", "Some words on a line.\r\n")},
                                         {"--text", huge("a.jsonl", "{\"text\": \"Some words.\"}\n")},
                                         {"--text", huge("unspaced.txt", "没有空格的文字。")},
                                         {"--token-ids", huge("ids.txt", ids)}})
            QCOMPARE_LE(peakBytesOf(profileOfTiny(
                            input + QStringList{"--memory", "0.3", "--length", "128", "--sequences", "4"})),
                        0.3e9);
    }

    void theLibtorchPathStaysWithinTheMemoryThatWasGiven()
    {
        // So wide that the batch's hidden states, 1.3 GB, are nearly all that a run holds.
        const Scratch scratch;
        const std::filesystem::path model = scratch.copy(oracleFolder("tiny") / "llama", "wide");
        setKeys(model / "config.json", {{"hidden_size", 4096}, {"num_hidden_layers", 1}});
        editTensorsIn(model, [](Tensors& tensors) {
            std::erase_if(tensors, [](const auto& entry) {
                return entry.first.starts_with("model.layers.") && entry.first[13] != '0';
            });
            for (auto& [name, tensor] : tensors) {
                (name.ends_with("o_proj.weight") || name.ends_with("down_proj.weight")
                     ? tensor.shape.front()
                     : tensor.shape.back()) = 4096;
                tensor.values.resize(tensor.values.size() * 64, 0.01F);
            }
        });
        QCOMPARE_LE(peakBytesOf({"profile", text(model), "--random", "--length", "256", "--sequences", "320",
                                 "--device", "reference", "--memory", "1"}),
                    1e9);
    }

    void theSeedChoosesTheTokens()
    {
        const auto digest = [](const char* seed) {
            const Outcome run =
                runProgram(profileOfTiny({"--random", "--length", "80", "--seed", seed, "--json"}));
            return toJsonText(jsonOf(run).at_pointer("/input/digest"));
        };
        QCOMPARE(digest("5"), digest("5"));
        QCOMPARE_NE(digest("5"), digest("6"));
    }

    void anEstimateNeedsOnlyTheConfig()
    {
        const Scratch scratch;
        scratch.write("config.json", toJsonText(json::object{{"model_type", "gpt2"}}));
        const json::value result =
            jsonOf(runProgram({"profile", text(scratch.path()), "--estimate", "--json"}));
        QCOMPARE(toJsonText(result.at_pointer("/estimate/parts")), "1");
        // More than one layer's weights, and far less than the attention matrices of all twelve.
        QCOMPARE_GT(result.at_pointer("/estimate/bytes").to_number<double>(), 4 * 12 * 768.0 * 768);
        QCOMPARE_LT(result.at_pointer("/estimate/bytes").to_number<double>(), 4 * 144 * 1024.0 * 1024);
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("flags");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("words");
        QTest::newRow("two inputs") << "--random --text a.txt" << 2 << "excludes";
        QTest::newRow("preset") << "--preset huge" << 2 << "--preset";
        QTest::newRow("scale") << "--theta-scale nan" << 2 << "not a number above 0";
        QTest::newRow("seed") << "--seed -1" << 2 << "--seed";
        QTest::newRow("length") << "--length 99999999" << 2 << "--length";
        QTest::newRow("range") << "--length 100 --fit-range 200:300" << 1 << "fit range";
        QTest::newRow("no folder") << "--out /no/such/folder/p.safetensors" << 1 << "/no/such/folder";
        QTest::newRow("no text") << "--text absent.txt" << 1 << "absent.txt";
        QTest::newRow("memory") << "--memory 0.01" << 1 << "one sequence of 2065 tokens needs";
    }

    void refuses()
    {
        QFETCH(const QString, flags);
        QFETCH(const int, status);
        QFETCH(const QString, words);
        const Outcome run = runProgram(profileOfTiny(flags.split(' ')));
        QCOMPARE(run.status, status);
        QCOMPARE(run.out, "");
        QCOMPARE(run.err.count("error: "), 1);
        QVERIFY2(run.err.contains(words), qPrintable(run.err));
    }
};

QTEST_GUILESS_MAIN(TestProfileCommand)
#include "test_profile_command.moc"
