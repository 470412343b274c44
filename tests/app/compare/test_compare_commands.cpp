#include "core/base/file.h"
#include "core/base/json.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

#include <QDir>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>

using namespace ga;
using namespace ga::test;

namespace fs = std::filesystem;

/// diff, series and report, as a user types them.
class TestCompareCommands : public QObject {
    Q_OBJECT

    const fs::path m_run = oracleFolder("training") / "run";
    std::optional<Scratch> m_scratch;

    QString path(const char* name) const { return (*m_scratch / name).c_str(); }
    QString read(const char* name) const
    {
        return QString::fromStdString(readFile(*m_scratch / name, 50'000'000));
    }

    /// RUN is the oracle's training run, TINY its other models, and @ the test's folder.
    QStringList words(const QString& line) const
    {
        return line.split(' ')
            .replaceInStrings("@", path(""))
            .replaceInStrings("RUN", m_run.c_str())
            .replaceInStrings("TINY", oracleFolder("tiny").c_str());
    }

    QString succeed(const QString& line) const
    {
        const Outcome outcome = runProgram(words(line));
        if (outcome.status != 0)
            fail("{}: {}", line.toStdString(), outcome.err.toStdString());
        return outcome.out;
    }

    json::value printed(const QString& line) const
    {
        return parseJson(succeed(line + " --json").toStdString(), "stdout");
    }

    static bool noted(const json::value& result, std::string_view words)
    {
        return toJsonText(result.at("notes")).find(words) != std::string::npos;
    }

private slots:
    void init()
    {
        m_scratch.emplace();
        qputenv("XDG_CACHE_HOME", path("cache").toUtf8());
        qputenv("GAMMA_ATLAS_LIBRARY", path("library").toUtf8());
        qputenv("HF_HUB_CACHE", path("hub").toUtf8());
        qputenv("HF_HUB_OFFLINE", "1");
    }

    void modelsAndProfilesGiveOneDiff()
    {
        const QString input = " --random --length 200 --sequences 6 --seed 3";
        succeed("profile RUN/checkpoint-100 --out @a.safetensors" + input);
        succeed("profile RUN/checkpoint-1000 --out @b.safetensors" + input);
        const json::value ofModels = printed("diff RUN/checkpoint-100 RUN/checkpoint-1000" + input);
        const JsonView diff(ofModels, "diff");
        const auto gammaOf = [&](const char* file) {
            return printed(QString("show @") + file).at("pairs").at("gamma").as_double();
        };
        VERIFY_NEAR(diff["pairs"]["delta"].number(), gammaOf("b.safetensors") - gammaOf("a.safetensors"),
                    1e-5);
        QVERIFY(diff["paired"].flag() && diff["anchored"]["ci"] &&
                diff["heads"].items()[0]["changed"].flag());
        QVERIFY(std::ranges::is_sorted(diff["heads"].items(), std::greater(),
                                       [](const JsonView& head) { return head["moved"].number(); }));
        QVERIFY(!noted(ofModels, "different models"));
        QCOMPARE(diff["command"].text(),
                 "gamma-atlas diff checkpoint-100 checkpoint-1000" + input.toStdString());
        for (const char* pair : {"@a.safetensors @b.safetensors", "RUN/checkpoint-100 @b.safetensors",
                                 "@a.safetensors RUN/checkpoint-1000"}) {
            const json::value other = printed(QString("diff ") + pair);
            QVERIFY2(other.at("paired").as_bool(), pair);
            VERIFY_NEAR(other.at("pairs").at("delta").as_double(), diff["pairs"]["delta"].number(), 1e-5);
        }
        QVERIFY(succeed("diff RUN/checkpoint-1000 RUN" + input).contains("No head's attention moved"));
        succeed("profile RUN/checkpoint-1000 --random --length 200 --sequences 2 --out @c.safetensors");
        const QString unpaired = succeed("diff @a.safetensors @c.safetensors").simplified();
        QVERIFY2(unpaired.contains("unpaired") && unpaired.contains("too few to tell"), qPrintable(unpaired));
    }

    void aModelWithAnotherTokenizerReadsTheTextItself()
    {
        const fs::path other = m_scratch->copy(oracleFolder("tiny") / "llama", "other");
        QVERIFY(printed("diff TINY/gpt2 @other --length 64").at("paired").as_bool());
        json::value tokenizer = readJson(other / "tokenizer.json", 10'000'000);
        json::value& vocabulary = tokenizer.at("model").at("vocab");
        vocabulary.at("Ġthe").swap(vocabulary.at("Ġof"));
        m_scratch->write("other/tokenizer.json", toJsonText(tokenizer));
        const json::value diff = printed("diff TINY/gpt2 @other --length 64");
        QVERIFY(!diff.at("paired").as_bool() && noted(diff, "cannot read the other's tokens") &&
                noted(diff, "θ and architecture"));
    }

    void aSeriesFollowsTheTrainer()
    {
        const json::value answers = readJson(oracleFolder("training") / "answers.json", 1'000'000);
        const json::value result =
            printed("series RUN --random --length 200 --head 1.0 --profiles @kept --out @series.json");
        const std::vector<JsonView> points = JsonView(result, "series")["points"].items();
        QCOMPARE(points.size(), 10);
        for (int step = 100; const JsonView& point : points) {
            QCOMPARE(point["step"].integer(), step);
            QCOMPARE(point["loss"].number(), answers.at("loss").at(std::to_string(step)).as_double());
            for (std::size_t head = 0; head < 4; ++head)
                VERIFY_NEAR(point["heads"]["induction"].items()[head].number(),
                            answers.at("induction").at(std::to_string(step)).at(head).as_double(), 0.06);
            step += 100;
        }
        const JsonView onset(result.at("induction").at(0), "onset");
        QVERIFY(onset["layer"].integer() == 1 && onset["step"].integer() > 100 &&
                onset["peak"].number() > 0.5);

        const json::value again = printed("series @kept/step-1000.safetensors @kept/step-500.safetensors");
        QCOMPARE(again.at_pointer("/points/0/step").as_int64(), 500);
        QCOMPARE(toJsonText(again.at_pointer("/points/0/pairs")), toJsonText(points[4]["pairs"].raw()));
        QCOMPARE(printed("series @kept").at("points").as_array().size(), 10);

        for (const QString kind : {"series", "series-layers", "series-heads"}) {
            succeed("figure " + kind + " @series.json --out @figure.svg");
            succeed("figure " + kind + " @series.json --out @figure.pdf");
            const QString svg = read("figure.svg");
            QVERIFY2(!svg.contains("<image") && svg.contains("γ") &&
                         svg.count("<path") + svg.count("<circle") > 10,
                     qPrintable(kind));
            QVERIFY(read("figure.pdf").startsWith("%PDF") && !read("figure.pdf").contains("/Subtype /Image"));
        }
    }

    void aSeriesGoesOnAfterAKill()
    {
        const QString line = "series RUN --random --length 2000 --sequences 24";
        QProcess first;
        first.start(programPath(), words(line));
        const auto kept = [this] {
            return QDir(path("cache/gamma-atlas/series")).entryList({"*.json"}).size();
        };
        QVERIFY(QTest::qWaitFor([&] { return kept() >= 2; }, 60'000));
        first.kill();
        first.waitForFinished();
        const qsizetype done = kept();
        QCOMPARE_LT(done, 10);
        const json::value resumed = printed(line);
        QVERIFY(noted(resumed, formatted("{} of the checkpoints had been measured before", done)));
        const json::value alone = printed("profile RUN/checkpoint-200 --random --length 2000 --sequences 24");
        VERIFY_NEAR(resumed.at_pointer("/points/1/pairs/gamma").as_double(),
                    alone.at_pointer("/pairs/gamma").as_double(), 1e-5);
        QVERIFY(!noted(printed("series RUN --random --length 200"), "measured before"));
    }

    void revisionsWithTheSameWeightsAreNamed()
    {
        for (const auto& [branch, commit, step] :
             {std::tuple("step1000", 'a', 100), {"step500", 'b', 100}, {"step2000", 'c', 900}}) {
            m_scratch->write(formatted("hub/models--lab--copy/refs/{}", branch), std::string(40, commit));
            for (const char* file : {"config.json", "model.safetensors"})
                m_scratch->write(
                    formatted("hub/models--lab--copy/snapshots/{}/{}", std::string(40, commit), file),
                    readFile(m_run / formatted("checkpoint-{}", step) / file, 10'000'000));
        }
        const json::value series =
            printed("series lab/copy --revisions step1000,step2000,step500,step9 --random --length 64");
        QCOMPARE(series.at("points").as_array().size(), 3);
        QVERIFY(noted(series, "Steps 500 and 1000 have the same weights") && !noted(series, "2000 have"));
        QVERIFY(noted(series, "step9 was left out"));
    }

    void wrongUseIsRefused()
    {
        for (const char* line :
             {"diff RUN", "diff RUN RUN RUN", "diff RUN RUN --table a.xlsx", "series", "series RUN --head 1",
              "report --out @a.html", "report @a --out @a.pdf",
              "figure scatter --colour-range 0:1 --out @a.svg", "figure scatter --x-range 0:10 --out @a.svg",
              "figure scatter --y-range 2:1 --out @a.svg", "figure scatter --y-range 0,5:1 --out @a.svg"})
            QVERIFY2(runProgram(words(line)).status == 2, line);
        for (const auto& [line, cause] :
             {std::pair("series RUN", "tokenizer"),
              {"series RUN --random --length 64 --head 9.0", "no head 9.0"},
              {"series RUN/checkpoint-100 TINY/llama --random --length 64", "not of one training run"},
              {"report RUN/config.json --out @a.html", "not a saved"}}) {
            const Outcome outcome = runProgram(words(line));
            QVERIFY2(outcome.status == 1 && outcome.err.contains(cause), qPrintable(outcome.err));
        }
    }

    void aReportWorksInABrowser()
    {
        const std::string name = "</script><b>";
        Profile profile = syntheticProfile(
            {.name = name, .length = 300, .noise = 0, .source = "/home/secret user/runs/final"});
        profile.notes = {"It's in /home/secret user/runs/final, beside '/srv/secret/x.bin'."};
        saveProfile(profile, *m_scratch / "a.safetensors");
        saveProfile(syntheticProfile({.name = "tuned'\"", .length = 300, .shift = 0.25, .noise = 0}),
                    *m_scratch / "b.safetensors");
        succeed("diff @a.safetensors @b.safetensors --out @diff.json");
        succeed("series RUN --random --length 200 --out @series.json");
        succeed("plan TINY/llama --cache 0.5 --length 128 --sequences 2 --out @plan.json");
        succeed("report @a.safetensors @b.safetensors @diff.json @series.json @plan.json --out @report.html");

        QString all = read("report.html");
        for (const auto& picture : QRegularExpression("base64,([^\"]*)").globalMatch(read("report.html")))
            all += QByteArray::fromBase64(picture.captured(1).toLatin1());
        for (const QString& secret : {QString("secret"), path(""), QString(sourceFolder().c_str()),
                                      QString("%1,%2").arg(profile.input.ids[1]).arg(profile.input.ids[2])})
            QVERIFY2(!all.contains(secret), qPrintable(secret));

        QProcess browser;
        browser.start(oraclePython().c_str(),
                      {(sourceFolder() / "tests/oracle/browse_report.py").c_str(), path("report.html")});
        QVERIFY2(browser.waitForFinished(300'000) && browser.exitCode() == 0, browser.readAllStandardError());
        const json::value seen = parseJson(browser.readAllStandardOutput().toStdString(), "the browser");
        const auto saw = [&](const char* pointer) {
            return QString::fromStdString(toJsonText(seen.at_pointer(pointer)));
        };
        QCOMPARE(saw("/watching"), "true");
        QCOMPARE(saw("/requests"), "[]");
        QCOMPARE(saw("/errors"), "[]");
        for (const char* count : {"/bold", "/broken_images", "/overflow/390", "/overflow/1280"})
            QVERIFY2(saw(count) == "0", count);
        QCOMPARE(std::string(seen.at_pointer("/titles/1").as_string()), name);
        QVERIFY2(saw("/fields/0/text").contains("Layer 0, head 3") &&
                     saw("/fields/0/text")
                         .contains(
                             formatted("γ = {:.1f}", std::floor(10 * syntheticGamma({}, 0, 3)) / 10).c_str()),
                 qPrintable(saw("/fields/0")));
        QCOMPARE(saw("/fields/0/points"), "17");
        QVERIFY(saw("/fields/0/left").contains("head 2") && saw("/fields/2/text").contains("B − A: +0.25"));
        QCOMPARE(saw("/fields/3/points"), "10");
        const json::array& gammas = seen.at_pointer("/sorted/1").as_array();
        QVERIFY(gammas.size() == 48 && std::ranges::is_sorted(gammas, {}, [](const json::value& cell) {
                    return std::stod(cell.as_string().c_str());
                }));
        QVERIFY(saw("/commands").contains("gamma-atlas plan llama --cache 0.5 --length 128 --sequences 2"));
    }

    void tablesCompileInTex()
    {
        const std::string name = R"(a_b&c%$#{}~^\input<é>)";
        addToLibrary(syntheticProfile({.name = name, .layers = 12, .length = 300}), *m_scratch / "library");
        saveProfile(syntheticProfile({.name = name, .layers = 12, .length = 300}),
                    *m_scratch / "a.safetensors");
        saveProfile(syntheticProfile({.layers = 12, .length = 300, .shift = -0.3}),
                    *m_scratch / "b.safetensors");
        succeed("show @a.safetensors --table @heads.tex");
        succeed("diff @a.safetensors @b.safetensors --table @diff.tex");
        succeed("series RUN --random --length 200 --table @series.tex");
        succeed("diff RUN/checkpoint-100 RUN/checkpoint-1000 --random --length 200 --control --top 3 --table "
                "@moved.tex");
        QCOMPARE(read("moved.tex").count("\\\\\n"), 1 + 3);
        succeed("figure scatter --source mine --out @mine.tex");
        succeed("figure scatter --out @both.tex");
        QVERIFY(!read("mine.tex").contains("Mar") && read("both.tex").contains("(mine) are not from it"));
        succeed("diff @a.safetensors @b.safetensors --table @diff.csv");
        QCOMPARE(read("diff.csv").count('\n'), 1 + 96 + 1);
        VERIFY_NEAR(read("diff.csv").section('\n', 1, 1).section(',', 4, 4).toDouble(), -0.3, 0.01);

        if (QStandardPaths::findExecutable("pdflatex").isEmpty())
            QSKIP("pdflatex is not installed, so the tables were written and not compiled.");
        m_scratch->write("paper.tex",
                         R"(\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}
            \input{heads}\input{diff}\input{moved}\input{series}\input{mine}\input{both}See~\ref{tab:diff}.\end{document})");
        QProcess tex;
        tex.setWorkingDirectory(path(""));
        tex.start("pdflatex", {"-halt-on-error", "-interaction=nonstopmode", "paper.tex"});
        QVERIFY2(tex.waitForFinished(120'000) && tex.exitCode() == 0,
                 tex.readAllStandardOutput().right(1500));
        QVERIFY2(!read("paper.log").contains(QRegularExpression("Overfull|too large")),
                 qPrintable(read("paper.log").right(3000)));
    }

    void aSeriesStartsFromItsBaseInAnyOrder()
    {
        m_scratch->copy(m_run / "checkpoint-100", "base");
        for (const char* names :
             {"@base RUN/checkpoint-1000 RUN/checkpoint-200", "RUN/checkpoint-1000 RUN/checkpoint-200 @base",
              "RUN/checkpoint-1000 RUN/checkpoint-200 --base @base"}) {
            fs::remove(*m_scratch / "base/trainer_state.json");
            const json::value series = printed(QString("series %1 --random --length 200").arg(names));
            QCOMPARE(series.at("points").as_array().size(), 3);
            for (std::size_t point = 0; const int step : {0, 200, 1000})
                QCOMPARE(series.at("points").at(point++).at("step"), step);
            // The band is what a diff of the two gives, which also allows for rounding.
            const json::value change =
                printed("diff @base RUN/checkpoint-1000 --random --length 200").at("pairs");
            for (const std::size_t end : {0, 1})
                VERIFY_NEAR(series.at_pointer("/points/2/change/ci").at(end).as_double(),
                            change.at("ci").at(end).as_double(), 2e-4);
        }
    }

    void aHeadIsShownAndReported()
    {
        const QString shown = succeed("show atlas:gpt2-text --head L5H5");
        QVERIFY2(shown.startsWith("Head 5.5: induction.") && shown.count('[') >= 24, qPrintable(shown));
        const json::value example =
            printed("show atlas:gpt2-text --head 4.11").at_pointer("/head/examples/0");
        QCOMPARE(example.at("key").as_int64() + 1, example.at("query").as_int64());
        QVERIFY(example.at("key_text").is_string());
        QCOMPARE(runProgram(words("show atlas:gpt2-text --head 12.0")).status, 1);

        m_scratch->write("own.txt", QString("The zebra of Quux sleeps. ").repeated(40).toStdString());
        succeed("profile TINY/llama --text @own.txt --length 100 --sequences 1 --keep-tokens --out "
                "@own.safetensors");
        succeed("report @own.safetensors --out @plain.html");
        succeed("report @own.safetensors --examples --out @quoting.html");
        QVERIFY(!read("plain.html").contains("Quux") && read("quoting.html").contains("Quux"));
    }
};

QTEST_GUILESS_MAIN(TestCompareCommands)
#include "test_compare_commands.moc"
