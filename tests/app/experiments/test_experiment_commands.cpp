#include "core/base/file.h"
#include "core/base/json.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/reach/streams.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

using namespace ga;
using namespace ga::test;

namespace {

QString textOf(const std::filesystem::path& path)
{
    return QString::fromStdString(path);
}

/// Runs a command line in which MODEL stands for a small rotary model.
Outcome run(const QString& line, const QStringList& more = {}, const QProcessEnvironment& variables = {})
{
    return runProgram(
        line.split(' ').replaceInStrings("MODEL", textOf(oracleFolder("tiny") / "llama")) + more, variables);
}

} // namespace

class TestExperimentCommands : public QObject {
    Q_OBJECT

private slots:
    void printsSavesAndDraws_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("list");
        QTest::addColumn<int>("count");
        QTest::addColumn<QString>("keys");
        QTest::addColumn<QString>("figures");
        QTest::newRow("sweep") << "sweep --theta-scale 2,0.5 MODEL --random --length 180 --sequences 2"
                               << "points" << 2 << "scale theta pairs anchored pade sink_mass loss"
                               << "sweep";
        QTest::newRow("ideal") << "reach" << "readers" << 6 << "window decay hit wrong empty compared"
                               << "reach reach-cost";
        QTest::newRow("reach") << "reach MODEL --count 8 --filler 4,20 --window 8 --decay 0.9,0.8 --drop-sink"
                               << "readers" << 4 << "truncated sampled buckets" << "reach";
        QTest::newRow("cost") << "window-cost MODEL --length 64 --sequences 1 --window 8,16" << "points" << 3
                              << "window loss excess cache_bytes" << "window-cost";
        QTest::newRow("probe") << "probe MODEL --distance 4,32 --trials 4" << "heads" << 12
                               << "layer head attention reach" << "probe";
        QTest::newRow("plan") << "plan MODEL --length 128 --sequences 2 --cache 30% --by layer"
                              << "for_recall" << 0 << "" << "plan plan-cost";
        QTest::newRow("heads") << "heads MODEL --length 64 --sequences 1" << "heads" << 12
                               << "layer head previous duplicate induction sink" << "heads";
        QTest::newRow("ablate")
            << "ablate MODEL --head 0.1,1.2 --head 2.0 --by zero --length 64 --sequences 2"
            << "heads" << 3 << "layer head" << "ablate";
    }

    void printsSavesAndDraws()
    {
        QFETCH(const QString, line);
        QFETCH(const QString, list);
        QFETCH(const int, count);
        QFETCH(const QString, keys);
        QFETCH(const QString, figures);
        const Scratch scratch;
        const QString saved = textOf(scratch / "result.json");
        const Outcome outcome = run(line + " --seed 7 --json --out", {saved});
        QVERIFY2(outcome.status == 0, qPrintable(outcome.err));
        QCOMPARE(outcome.out.toStdString(), readFile(scratch / "result.json", 1'000'000));
        const json::value printed = parseJson(outcome.out.toStdString(), "stdout");
        const JsonView root(printed, "stdout");
        QCOMPARE(root["seed"].integer(), 7);
        QVERIFY2(run(line + " --estimate").out.startsWith("It will take about"), qPrintable(line));
        const std::vector<JsonView> items = root[list.toStdString()].items();
        QCOMPARE(std::ssize(items), count);
        for (const QString& key : keys.split(' ', Qt::SkipEmptyParts))
            QVERIFY2(items[0][key.toStdString()].exists(), qPrintable(key));

        for (const QString& kind : figures.split(' ')) {
            const Outcome drawn =
                runProgram({"figure", kind, saved, "--out", textOf(scratch / "figure.svg")});
            QVERIFY2(drawn.status == 0, qPrintable(drawn.err));
            QVERIFY(readFile(scratch / "figure.svg", 10'000'000)
                        .find(kind == "reach-cost" ? "524,800" : "seed") != std::string::npos);
        }
    }

    void reportsInWords()
    {
        const Scratch library;
        QProcessEnvironment variables;
        variables.insert("GAMMA_ATLAS_LIBRARY", textOf(library.path()));
        variables.insert("LC_ALL", "de_DE.UTF-8");
        const QString streams = textOf(library / "streams.jsonl");
        const Outcome outcome = run("reach --add --write-streams", {streams}, variables);
        QVERIFY2(outcome.out.contains("82.5%"), qPrintable(outcome.out));
        QCOMPARE(readExperiments(library.path()).results.size(), 1);
        QCOMPARE(run("reach --streams", {streams}).out.section("Readers", 1),
                 outcome.out.section("Readers", 1));
    }

    void drawsTheCostOfAWindow()
    {
        const Scratch scratch;
        QCOMPARE(run("figure reach-cost --out", {textOf(scratch / "cost.csv")}).status, 0);
        const std::string csv = readFile(scratch / "cost.csv", 100'000);
        QVERIFY(csv.find("Full,1024,524800") != std::string::npos);
        QVERIFY(csv.find("Last 64,1024,63520") != std::string::npos);
    }

    void exportsAPlanAndSparesTheModel()
    {
        const Scratch scratch;
        const QString plan = "plan MODEL --cache 0.5 --length 128 --sequences 1 --export duo";
        const Outcome outcome = run(plan, {textOf(scratch / "pattern/")});
        QVERIFY2(outcome.status == 0 && outcome.err.contains("load_attn_pattern"), qPrintable(outcome.err));
        QVERIFY(exists(scratch / "pattern/full_attention_heads.tsv"));
        QVERIFY(run(plan + " MODEL").err.contains("a file of a model"));
    }

    void refusesClearly()
    {
        for (const char* line :
             {"reach --window 0", "reach --decay 1.5", "reach --decay nan", "probe",
              "sweep MODEL --theta-scale 1,x", "reach --streams a --count 3", "plan MODEL",
              "plan MODEL --cache 25", "plan MODEL --cache 0.2 --tolerance 0.1",
              "plan MODEL --cache 0.2 --export vllm a", "ablate MODEL", "ablate MODEL --head 5"})
            QVERIFY2(run(line).status == 2, line);

        const Scratch scratch;
        const Outcome unwritable = run("probe MODEL --out", {textOf(scratch / "absent/probe.json")});
        QCOMPARE(unwritable.status, 1);
        QVERIFY(unwritable.err.contains("Choose another place"));
        const Outcome mixed =
            run("figure probe", {textOf(sourceFolder() / "tests/core/experiments/format1/sweep.json"),
                                 "--out", textOf(scratch / "probe.svg")});
        QCOMPARE(mixed.status, 1);
        QVERIFY2(mixed.err.contains("a result of sweep"), qPrintable(mixed.err));

        const std::string streams = streamsJsonLines(generateStreams({}, 0));
        const QString file = textOf(scratch.write("streams.jsonl", streams));
        QCOMPARE(runProgram({"reach", "--streams", file, "--out", file}).status, 1);
        QCOMPARE(readFile(file.toStdString(), 1'000'000), streams);
    }
};

QTEST_GUILESS_MAIN(TestExperimentCommands)
#include "test_experiment_commands.moc"
