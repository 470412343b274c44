#include "core/base/file.h"
#include "core/experiments/cache/cache.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/context/context.h"
#include "core/experiments/context/trials.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <QRegularExpression>
#include <QScopeGuard>
#include <QTcpServer>

using namespace ga;
using namespace ga::test;

namespace {

/// What a program writes to both of its streams.
QString outputOf(const QString& program, const QStringList& arguments)
{
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(program, arguments);
    if (!process.waitForFinished(-1) || process.exitCode() != 0)
        fail("{} failed: {}", program.toStdString(), process.readAll().toStdString());
    return process.readAll();
}

double numberAfter(const QString& text, const QString& pattern)
{
    return QRegularExpression(pattern + R"(\s*([\d.]+))").match(text).captured(1).toDouble();
}

} // namespace

class TestRealServing : public QObject {
    Q_OBJECT

    const std::filesystem::path m_real = oracleFolder("real");
    const std::filesystem::path m_smol = m_real / "SmolLM2-135M-Instruct";
    const Desk m_desk;

private slots:
    void init()
    {
        for (const std::filesystem::path& folder : {m_smol, m_real / "distilgpt2"}) {
            if (exists(folder / "skip.txt"))
                QSKIP(readFile(folder / "skip.txt", 1000).c_str());
        }
    }

    void verdictsAreThoseOfGreedyDecoding()
    {
        ModelSource source({m_smol});
        Model model(source.config(), source.tensors({}), {});
        std::vector<std::string> notes;
        const Haystacks haystacks({}, true, 1024, model.facts(), source, notes, {});
        QVERIFY(haystacks.chats());
        json::array prompts, ours;
        for (const auto& [stretch, length, count] : {std::tuple(Stretch(), 512, 2), {{"yarn", 4}, 640, 1}}) {
            std::vector<Trial> trials;
            Trials(model, source, haystacks, {}).extend(trials, stretch, length, count, {});
            for (int index = 0; index < count; ++index) {
                const Haystack haystack = haystacks.make(length, index);
                json::array questions, right;
                for (const auto& [asked, scores] : {std::pair(haystack.lookups, trials[index].lookups),
                                                    {haystack.copies, trials[index].copies}}) {
                    for (std::size_t at = 0; at < asked.size(); ++at) {
                        questions.emplace_back(
                            json::array{asked[at].answer, asked[at].answer + asked[at].tokens});
                        right.emplace_back(scores[at] == 1);
                    }
                }
                prompts.emplace_back(
                    json::object{{"rope", stretch.kind},
                                 {"factor", stretch.factor},
                                 {"questions", questions},
                                 {"ids", json::array(haystack.ids.begin(), haystack.ids.end())}});
                ours.emplace_back(right);
            }
        }
        const QString theirs =
            outputOf(oraclePython().c_str(),
                     {(sourceFolder() / "tests/oracle/greedy_answers.py").c_str(), m_smol.c_str(),
                      m_desk.write("prompts.json", toJsonText(prompts)).c_str()});
        QVERIFY(theirs.contains("true") && theirs.contains("false"));
        QCOMPARE(toJsonText(ours), theirs.trimmed().section('\n', -1).toStdString());
    }

    void aRunGoesOnFromWhereItStopped()
    {
        ContextRequest request{.profile = {{m_real / "distilgpt2"}, {.sequences = 2}}, .minutes = 1e-6};
        const ContextResult first = runContext(request);
        QVERIFY(!first.finished && first.curves.at(0).lengths.size() == 1);
        std::vector<std::string> findings;
        const ContextResult second = runContext(request, {{}, [&](const Progress& progress) {
                                                              if (progress.finding)
                                                                  findings.push_back(progress.stage);
                                                          }});
        QVERIFY(second.finished && mentions(findings, "1,024 tokens: look-up") &&
                mentions(findings, "done 2 of the haystacks"));
        QCOMPARE(second.baseline().loss, first.baseline().loss);
        QCOMPARE(second.held(second.curves[0], Skill::Copy).length, 1024);
        // It is the strongest induction head too, by the roles that come with the program.
        const RetrievingHead top = second.retrievers().at(0);
        QCOMPARE(roleOf(*analyseBriefly(loadProfile("atlas:distilgpt2-text")).head(top.layer, top.head)),
                 Role::Induction);
    }

    void theCostIsLlamaCppsAndTheLineRuns()
    {
        const QString gguf = (m_real / "gguf/F16.gguf").c_str();
        const QString text = (sourceFolder() / "data/documents/01-story-ferry.txt").c_str();
        const Outcome outcome =
            runProgram({"cache", gguf, "--text", text, "--length", "256", "--sequences", "3", "--types",
                        "q8_0/q4_0", "--out", "cache.json", "--keep-tokens"});
        QVERIFY2(outcome.out.startsWith("Run F16") && outcome.out.trimmed().endsWith("ollama serve"),
                 qPrintable(outcome.out + outcome.err));
        const CacheResult result = loadExperiment("cache.json").as<CacheResult>();
        const QStringList base{"-m",
                               gguf,
                               "-f",
                               text,
                               "-c",
                               "256",
                               "-b",
                               "256",
                               "--chunks",
                               "3",
                               "-fa",
                               "on",
                               "--kl-divergence-base",
                               "logits"};
        outputOf("llama-perplexity", base);
        const QString log = outputOf("llama-perplexity",
                                     base + QStringList{"--kl-divergence", "-ctk", "q8_0", "-ctv", "q4_0"});
        const double kl = numberAfter(log, R"(Mean\s+KLD:)");
        VERIFY_NEAR(result.rows.at(1).kl, kl, std::max(0.15 * kl, 0.0005));

        QTcpServer finder;
        QVERIFY(finder.listen(QHostAddress::LocalHost));
        const int port = finder.serverPort();
        finder.close();
        QVERIFY(result.lines.llamaCpp.ends_with("-ctk q8_0 -ctv q4_0"));
        QProcess server;
        server.setProcessChannelMode(QProcess::MergedChannels);
        server.start("sh",
                     {"-c", formatted("exec {} -c 256 --port {} -v", result.lines.llamaCpp, port).c_str()});
        const auto stop = qScopeGuard([&] {
            server.kill();
            server.waitForFinished();
        });
        QString said;
        while (!said.contains("server is listening") && server.waitForReadyRead(120'000))
            said += server.readAll();
        QVERIFY2(said.contains("server is listening"), qPrintable(said.right(2000)));
        VERIFY_NEAR(static_cast<double>(result.rows[1].bytes) / (1 << 20),
                    numberAfter(said, "llama_kv_cache: size ="), 0.005);
    }
};

QTEST_GUILESS_MAIN(TestRealServing)
#include "test_real_serving.moc"
