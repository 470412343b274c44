#include "core/atlas/forecast.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

using namespace ga;

namespace {

QString textOf(const std::filesystem::path& path)
{
    return QString::fromStdString(path);
}

const test::SyntheticOptions synthetic{.name = "lab/<b>x</b>", .layers = 2, .heads = 3, .length = 600};

} // namespace

class TestAtlasCommands : public QObject {
    Q_OBJECT

    /// What the command prints with --json; valid until the next call.
    JsonView runJson(const QStringList& arguments)
    {
        const test::Outcome outcome = test::runProgram(arguments + QStringList("--json"));
        m_printed = parseJson(outcome.out.toStdString(), outcome.err.toStdString());
        return {m_printed, "stdout"};
    }

    test::Scratch m_scratch;
    QString m_profile = textOf(m_scratch / "a.safetensors");
    json::value m_printed;

private slots:
    void initTestCase() { saveProfile(test::syntheticProfile(synthetic), m_profile.toStdString()); }

    void init() { qputenv("GAMMA_ATLAS_LIBRARY", (m_scratch / QTest::currentTestFunction()).string()); }

    void listPrintsTheAtlas()
    {
        QCOMPARE(runJson({"list", "--source", "published"})["measurements"].array().size(), 79);
        const JsonView row =
            runJson({"list", "--search", "Yi-9B", "--corpus", "random"})["measurements"].items().at(0);
        QCOMPARE(row["model"].text() + ' ' + row["corpus"].text() + ' ' + row["source"].text(),
                 "01-ai/Yi-9B random published");
        QCOMPARE((std::vector{row["gamma"].finite(), row["r2"].finite(), row["theta"].finite()}),
                 (std::vector{0.9949, 0.9872, 1e4}));
        QCOMPARE(toJsonText(row["ci"].raw()), "[0.8472, 1.1162]");

        const QString table = test::runProgram({"list"}).out;
        QVERIFY(table.contains("Models: 42, 38 in Phase A") && table.contains("Carles Marín"));
        QCOMPARE(test::runProgram({"list", "--source", "published", "--table", "csv"}).out.count('\n'), 80);
        const QStringList ids = test::runProgram({"list", "--ids"}).out.trimmed().split('\n');
        // OLMo-7B runs only as its twin, which the atlas has as well.
        QCOMPARE(ids.size(), 41);
        QVERIFY(ids.contains("allenai/OLMo-7B-hf") && !ids.contains("allenai/OLMo-7B"));
        QVERIFY(ids.contains("openai-community/gpt2") && ids.filter("/").size() == 41);
    }

    void aMeasuredRowNamesAProfileThatOpens()
    {
        const JsonView row =
            runJson({"list", "--source", "measured", "--search", "pythia-70m"})["measurements"].items().at(0);
        QCOMPARE(row["source"].text() + ' ' + row["protocol"].text(), "measured atlas-2");
        const double gamma = row["gamma"].finite();
        const JsonView shown = runJson({"show", QString::fromStdString(row["file"].text())});
        VERIFY_NEAR(shown["anchored"]["gamma"].finite(), gamma, 1e-9);
        QCOMPARE(shown["heads"].array().size(), 6 * 8);
        QVERIFY(QString::fromStdString(runJson({"list"})["caveat"].text()).contains("never released"));
    }

    void theCheckPassesWhatShipsAndNamesWhatAnEntryLacks()
    {
        const std::filesystem::path shipped = test::sourceFolder() / "data/measured";
        const test::Outcome all = test::runProgram({"entry", "--check", textOf(shipped)});
        QVERIFY2(all.status == 0 && all.out.count("ok ") >= 20, qPrintable(all.err));

        const std::filesystem::path entry = m_scratch / "entry";
        create_directory(entry);
        for (const char* name : {"gpt2-text.gamma-light", "gpt2-random.gamma-light"}) {
            const test::Outcome lacking = test::runProgram({"entry", "--check", textOf(entry)});
            QVERIFY2(lacking.status == 1 && (is_empty(entry) || lacking.err.contains(name)), name);
            copy_file(shipped / name, entry / name);
        }
        QCOMPARE(test::runProgram({"entry", "--check", textOf(entry)}).status, 0);
        QVERIFY(
            test::runProgram({"entry", m_profile, "--out", textOf(entry)}).err.contains("the atlas preset"));
    }

    void theOpenProtocolCannotBeBent()
    {
        const QString model = textOf(test::oracleFolder("tiny") / "llama");
        for (const QString flag :
             {"--length=100", "--sequences=2", "--seed=1", "--bos=on", "--anchor-width=1"}) {
            const test::Outcome outcome =
                test::runProgram({"profile", model, "--random", "--preset", "atlas", flag});
            QVERIFY2(outcome.status != 0 && outcome.err.contains("preset fixes"), qPrintable(outcome.err));
        }
    }

    void showPrintsEveryPromisedKey()
    {
        const JsonView result = runJson({"show", m_profile, "--fit-range", "16:256"});
        const std::pair<JsonView, QString> promised[] = {
            {result["model"], "name type layers heads theta"},
            {result["input"], "kind length sequences seed"},
            {result["pairs"], "gamma r2 ci range uniform_gamma"},
            {result["anchored"], "gamma r2 ci ci_fit distances attention uniform_gamma"},
            {result["pade"], "gamma length"},
            {result["heads"].items().at(5), "layer head gamma r2 ci anchored_gamma sink_mass tail_mass "
                                            "mean_distance span90 peak_distance entropy"},
            {result["seconds"], "load measure"}};
        for (const auto& [part, keys] : promised) {
            for (const QString& key : keys.split(' '))
                QVERIFY2(static_cast<bool>(part[key.toStdString()]), qPrintable(key));
        }
        QCOMPARE(result["format"].integer(), 1);
        QCOMPARE(result["pade"]["length"].integer(), 500);
        QCOMPARE(toJsonText(result["pairs"]["range"].raw()), "[16, 256]");
        VERIFY_NEAR(result["heads"].items()[5]["gamma"].finite(), test::syntheticGamma(synthetic, 1, 2),
                    0.02);
    }

    void showWritesCurvesAndAReportInAnyLocale()
    {
        const test::Outcome plain =
            test::runProgram({"show", m_profile, "--details", "--curves", textOf(m_scratch / "c.csv")});
        for (const char* words :
             {"lab/<b>x</b>", "Atlas γ", "distances 8 to 300", "(unvalidated)", "good fit"})
            QVERIFY2(plain.out.contains(words), words);
        const QStringList lines =
            QString::fromStdString(readFile(m_scratch / "c.csv", 1'000'000)).split('\n');
        QCOMPARE(lines.size(), 1 + 2 * 3 * 599 + 1);
        QCOMPARE(lines[0], "layer,head,distance,attention");
        const QString& last = lines[lines.size() - 2];
        QVERIFY(last.startsWith("1,2,598,"));
        QCOMPARE(last.section(',', 3).toFloat(), test::syntheticProfile(synthetic).layers[1].pairs.back());

        QProcessEnvironment german;
        german.insert("LC_ALL", "de_DE.UTF-8");
        QCOMPARE(test::runProgram({"show", m_profile, "--details"}, german).out, plain.out);
        QVERIFY(test::runProgram({"show", m_profile, "--fit-range", "8:5000"}).err.contains("up to 598"));
    }

    void importedRowsJoinTheAtlas()
    {
        const QString table = textOf(m_scratch.write("runs.csv", "Model;Gamma\n=1+1;0,5\nb;1,5\n"));
        const test::Outcome refused =
            test::runProgram({"import", table, textOf(m_scratch.write("bad.csv", "x"))});
        QVERIFY(refused.status == 1 && refused.err.count('\n') == 1 && refused.err.contains("bad.csv"));
        QVERIFY(runJson({"list", "--source", "mine"})["measurements"].array().empty());

        const test::Outcome outcome = test::runProgram({"import", table, m_profile});
        QVERIFY(outcome.status == 0 && outcome.out.contains("runs.csv: 2 measurements"));
        QVERIFY(outcome.err.contains("counts as measured on text"));
        m_scratch.write(std::string(QTest::currentTestFunction()) + "/damaged.safetensors", "?");
        const std::size_t measured = runJson({"list", "--source", "measured"})["measurements"].array().size();
        QCOMPARE(runJson({"list"})["measurements"].array().size(), 82 + measured);
        const test::Outcome mine = test::runProgram({"list", "--source", "mine"});
        QVERIFY(mine.status == 0 && mine.out.contains("=1+1") && mine.err.contains("damaged.safetensors"));
    }

    void predictNeedsNoWeights()
    {
        const JsonView direct = runJson({"predict", "--theta", "5e5"});
        VERIFY_NEAR(direct["gamma_pade"].finite(), 0.9943591, 1e-7);
        QCOMPARE(direct["length"].integer(), 2000);
        QCOMPARE(runJson({"predict", "--theta", "1e4", "--gamma", "0.75"})["unvalidated"]["window"].integer(),
                 1389);

        QCOMPARE(runJson({"predict", "--theta", "1e4", "--gamma", "1.2"})["atlas_percentile"].finite(),
                 forecast({.theta = 1e4, .measuredGamma = 1.2}).placement.percentile);

        const std::filesystem::path tiny = test::oracleFolder("tiny");
        const auto config = m_scratch.write("config.json", readFile(tiny / "llama/config.json", 100'000));
        const JsonView rotary = runJson({"predict", textOf(config)});
        QCOMPARE(rotary["theta"].finite(), 1e4);
        VERIFY_NEAR(rotary["gamma_pade"].finite(), 0.7522013, 1e-7);
        QVERIFY(runJson({"predict", textOf(tiny / "gpt2")})["gamma_pade"].raw().is_null());
        QVERIFY(test::runProgram({"predict", textOf(tiny / "gpt2")}).out.contains("not applicable"));
        const QString report = test::runProgram({"predict", "--theta", "10000"}).out;
        QVERIFY(report.count("unvalidated") == 2 && report.contains("19.7%") && report.contains("18.5%"));
    }

    void mistakesGetOneLineAndTheirStatus()
    {
        const std::pair<QStringList, int> mistakes[] = {
            {{"show", textOf(m_scratch / "absent")}, 1},
            {{"show", textOf(test::oracleFolder("tiny") / "gpt2/model.safetensors")}, 1},
            {{"show", m_profile, "--fit-range", "64:8"}, 2},
            {{"show", m_profile, "--fit-range", "8"}, 2},
            {{"predict"}, 2},
            {{"predict", "--theta", "nan"}, 2},
            {{"predict", "--theta", "0"}, 2},
            {{"list", "--ids", "--json"}, 2}};
        for (const auto& [arguments, status] : mistakes) {
            const test::Outcome outcome = test::runProgram(arguments);
            QCOMPARE(outcome.status, status);
            QVERIFY2(outcome.out.isEmpty() && outcome.err.startsWith("error: ") &&
                         outcome.err.count('\n') == 1,
                     qPrintable(outcome.err));
        }
    }
};

QTEST_GUILESS_MAIN(TestAtlasCommands)
#include "test_atlas_commands.moc"
