// No command loses a file, or the result of a run.
#include "core/base/file.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <QProcess>

#include <sys/resource.h>
#include <sys/stat.h>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

Outcome run(const QString& line, const QProcessEnvironment& variables = {})
{
    return runProgram(line.split(' '), variables);
}

/// A limit on file size stands in for a full disk.
QString errorOnFullDisk(const QString& line, rlim_t bytes)
{
    QProcess process;
    process.setChildProcessModifier([bytes] {
        const rlimit limit{bytes, bytes};
        ::setrlimit(RLIMIT_FSIZE, &limit);
    });
    process.start(programPath(), line.split(' '));
    process.waitForFinished(-1);
    return process.readAllStandardError();
}

/// The bytes of each file under the working folder.
std::map<fs::path, std::string> everyFile()
{
    std::map<fs::path, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(".")) {
        if (entry.is_regular_file())
            files[entry.path()] = readFile(entry.path(), 1 << 24);
    }
    return files;
}

} // namespace

class TestOutputs : public QObject {
    Q_OBJECT

    Scratch m_scratch;

private slots:
    void initTestCase()
    {
        m_scratch.copy(oracleFolder("tiny") / "llama", "M");
        m_scratch.copy(oracleFolder("tiny") / "gpt2", "other");
        m_scratch.write("M/README.md", "Profiled with Gamma Atlas.");
        m_scratch.write("M/logs/loss.csv", "step,loss\n");
        m_scratch.write("old/config.json", "{}");
        m_scratch.write("old/pytorch_model.bin", "weights");
        m_scratch.write("hub/models--a--b/blobs/0123", "{}");
        m_scratch.write("texts/book.txt", readFile(sourceFolder() / "LICENSE", 1 << 20));
        m_scratch.write("texts/map.csv", "some words");
        m_scratch.write("proj/config.json", R"({"sink_size": 4, "lr": 0.1})");
        m_scratch.write("table/full_attention_heads.tsv", "0.5\n");
        m_scratch.write("named/config.json", "{}");
        m_scratch.write("words/tokenizer.json", readFile(m_scratch / "M/tokenizer.json", 1 << 24));
        m_scratch.write("words/notes.json", "{}");
        m_scratch.write("runs/trainer_state.json", "{}");
        m_scratch.copy(oracleFolder("tiny") / "llama", "runs/checkpoint-1");
        m_scratch.write("partial.safetensors",
                        readFile(m_scratch / "M/model.safetensors", 1 << 24).substr(0, 9000));
        fs::current_path(m_scratch.path());
        fs::copy_file("M/model.safetensors", "named/final.safetensors");
        fs::copy_file("M/model.safetensors", "weights.gamma-light");
        fs::copy_file(oracleFolder("checkpoints") / "zip/pytorch_model.bin", "best.pt");
        fs::copy_file(oracleFolder("checkpoints") / "zip/pytorch_model.bin", "epoch-3");
        fs::copy_file(oracleFolder("checkpoints") / "legacy/pytorch_model.bin", "epoch-1");
        fs::create_directory_symlink("M", "linked");
        fs::create_symlink("M/config.json", "soft.json");
        fs::create_hard_link("M/tokenizer.json", "hard.json");
        fs::create_symlink("old/model.safetensors", "nowhere");
        QCOMPARE(::mkfifo("pipe", 0600), 0);
        fs::copy_file("M/model.safetensors", "loose.safetensors");
        qputenv("GAMMA_ATLAS_LIBRARY", (m_scratch / "library").c_str());
        QCOMPARE(run("profile M --length 64 --out x").status, 0);
    }

    void nothingIsReplaced_data()
    {
        QTest::addColumn<QString>("line");
        for (const char* line : {"profile M --out M/model.safetensors",
                                 "profile M --out linked/../M/./config.json",
                                 "profile linked --curves M/tokenizer.json",
                                 "profile M --out soft.json",
                                 "profile M --out hard.json",
                                 "profile M/config.json --out hard.json",
                                 "profile M --curves M/README.md",
                                 "profile M --curves M/logs/loss.csv",
                                 "profile M --out other/model.safetensors",
                                 "profile M --out loose.safetensors",
                                 "profile M --out old/model.safetensors",
                                 "profile M --out nowhere",
                                 "profile M --out hub/models--a--b/blobs/0123",
                                 "profile M --text texts/book.txt --curves texts/book.txt",
                                 "profile M --text texts --out texts/book.txt",
                                 "profile M --token-ids texts/book.txt --out ./texts/book.txt",
                                 "profile M --out both --curves ./both",
                                 "profile M --curves pipe",
                                 "show x --curves x",
                                 "show x --curves M/config.json",
                                 "sweep M --out M/config.json",
                                 "window-cost M --text texts --out texts/book.txt",
                                 "reach M --write-streams M/tokenizer.json",
                                 "reach --write-streams both --out both",
                                 "probe M --out soft.json",
                                 "plan M --cache 0.5 --export duo proj",
                                 "plan M --cache 0.5 --export duo named",
                                 "plan M --cache 0.5 --export duo table",
                                 "profile M --curves named/config.json",
                                 "profile M --out best.pt",
                                 "profile M --curves epoch-3",
                                 "profile M --out epoch-1",
                                 "profile M --out partial.safetensors",
                                 "profile M --out weights.gamma-light",
                                 "profile M --tokenizer words --out words/tokenizer.json",
                                 "heads M --tokenizer words --out words/notes.json",
                                 "series runs --out runs/trainer_state.json",
                                 "figure scatter --out M/README.md",
                                 "figure map M --text texts/map.csv --out texts/map.csv"})
            QTest::newRow(line) << line;
    }

    void nothingIsReplaced()
    {
        QFETCH(const QString, line);
        const auto before = everyFile();
        const Outcome outcome = run(line);
        QCOMPARE(outcome.status, 1);
        // The refusal is all that is said, so no work was started.
        QVERIFY2(outcome.err.count('\n') == 1 && outcome.err.contains("name", Qt::CaseInsensitive),
                 qPrintable(outcome.err));
        QVERIFY(everyFile() == before);
    }

    void ourOwnFilesInAModelsFolderAreWrittenAgain()
    {
        for (const char* line :
             {"profile M --length 64 --out M/gamma.safetensors --curves M/curves.csv",
              "probe M --distance 4 --trials 1 --out M/probe.json", "figure field x --out M/field.pdf",
              "figure field x --out M/field.svg", "figure field x --dpi 50 --out M/field.png"}) {
            for (int time = 0; time < 2; ++time) {
                const Outcome outcome = run(line);
                QVERIFY2(outcome.status == 0, qPrintable(outcome.err));
            }
        }
    }

    void anExportOfTwoFilesIsWrittenWholeOrNotAtAll()
    {
        const QString line = "plan M --length 128 --sequences 1 --export duo duo --cache ";
        succeed(line + "0.9");
        const auto before = everyFile();
        // The table of heads takes 12 bytes, and the sizes more.
        for (const QString folder : {"duo", "fresh"}) {
            const QString error =
                errorOnFullDisk(QString(line + "0.3").replace("duo duo", "duo " + folder), 20);
            QVERIFY2(error.contains("config.json: cannot be written"), qPrintable(error));
            QVERIFY(everyFile() == before && !fs::exists("fresh"));
        }
        succeed(line + "0.3");
        QVERIFY(everyFile().size() == before.size() && everyFile() != before);
    }

    void aLibraryThatCannotTakeTheResultIsFoundFirst()
    {
        QProcessEnvironment variables;
        variables.insert("GAMMA_ATLAS_LIBRARY", "/proc/sys"); // read-only even for root
        for (const char* line : {"profile M --add", "probe M --add"}) {
            const Outcome outcome = run(line, variables);
            QVERIFY2(outcome.status == 1 && outcome.err.count('\n') == 1 &&
                         outcome.err.contains("/proc/sys") && !outcome.err.contains("Unknown"),
                     qPrintable(outcome.err));
        }

        const QString error = errorOnFullDisk("profile M --add", 1000);
        QVERIFY2(error.startsWith("error: ") && error.contains("File too large"), qPrintable(error));
    }

    void aResultThatStillCannotBeSavedIsWrittenElsewhere()
    {
        const Scratch elsewhere;
        QProcessEnvironment variables;
        variables.insert("GAMMA_ATLAS_LIBRARY", elsewhere.crampedFolder().c_str());
        const Outcome outcome = run("profile other --length 64 --add", variables);
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.out.contains("Sinks ") && outcome.err.contains("File name too long"));
        const QString place = outcome.err.section("was written to ", 1).section(" instead.", 0, 0);
        QCOMPARE(loadProfile(place.toStdString()).input.length, 64);
        QVERIFY(run("profile other --length 64 --add --out kept", variables)
                    .err.contains("The result is in kept."));
    }

    void cleanupTestCase() { fs::current_path(buildFolder()); }
};

QTEST_GUILESS_MAIN(TestOutputs)
#include "test_outputs.moc"
