#include "core/base/file.h"
#include "core/base/json.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/variant.h"

#include <QProcess>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

/// A list of small models in a folder of its own. Those named "broken…" have no weights.
struct Lab {
    explicit Lab(const QStringList& names)
    {
        for (const QString& name : names) {
            const fs::path folder = scratch.copy(oracleFolder("tiny") / "gpt2", name.toStdString());
            if (name.startsWith("broken"))
                fs::remove(folder / "model.safetensors");
        }
        list = scratch.write("models.txt", names.join('\n').toStdString());
    }

    QStringList arguments(const QStringList& more = {}) const
    {
        return QStringList{"batch", list.c_str(), "--out", out.c_str(), "--length", "64", "--threads", "1"} +
               more;
    }

    /// Such as "a text done", for each run.
    QStringList run(const QStringList& more = {})
    {
        last = runProgram(arguments(more + QStringList{"--json"}));
        const json::value printed = parseJson(last.out.toStdString(), last.err.toStdString());
        QStringList runs;
        files.clear();
        for (const JsonView& one : JsonView(printed, "stdout")["runs"].items()) {
            runs << QString::fromStdString(formatted("{} {} {}",
                                                     fs::path(one["model"].text()).filename().string(),
                                                     one["input"].text(), one["status"].text()));
            files.emplace_back(one["file"].textOr(""));
        }
        return runs;
    }

    Scratch scratch;
    fs::path list;
    fs::path out = scratch / "new/profiles";
    Outcome last;
    std::vector<fs::path> files;
};

} // namespace

class TestBatchCommand : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("HF_HUB_OFFLINE", "1"); }

    void carriesOnPastAFailureAndSkipsWhatIsDone()
    {
        Lab lab({"broken", "=a b"});
        QCOMPARE(lab.run(), (QStringList{"broken text failed", "broken random failed", "=a b text done",
                                         "=a b random done"}));
        QCOMPARE(lab.last.status, 1);
        QCOMPARE(lab.last.err.count("error:"), 1);
        QVERIFY(lab.last.err.contains("2 of 4 runs failed") && lab.last.err.contains("no weights here"));

        const fs::path alone = lab.scratch / "alone.safetensors";
        runProgram({"profile", (lab.scratch / "=a b").c_str(), "--random", "--length", "64", "--threads", "1",
                    "--out", alone.c_str()});
        QCOMPARE(loadProfile(lab.files[3]).sequencePairs, loadProfile(alone).sequencePairs);
        QCOMPARE(loadProfile(lab.files[2]).input.kind, InputKind::Text);

        fs::copy(lab.scratch / "=a b/model.safetensors", lab.scratch / "broken");
        const Outcome again = runProgram(lab.arguments());
        QCOMPARE(again.status, 0);
        QVERIFY2(again.out.endsWith("2 done, 2 skipped, 0 failed.\n"), qPrintable(again.out));
        QCOMPARE(readLibrary(lab.out).entries.size(), 4U);
    }

    void doesNotTakeOtherSettingsForDone()
    {
        Lab lab({"a"});
        const QString text =
            lab.scratch.write("text.txt", readFile(sourceFolder() / "LICENSE", 1 << 20)).c_str();
        lab.run();
        QCOMPARE(lab.run({"--text", text}), (QStringList{"a text done", "a random skipped"}));
        QCOMPARE(lab.run({"--seed", "1", "--only", "random"}), QStringList{"a random done"});
        QCOMPARE(lab.run({"--device", "cpu"}), (QStringList{"a text skipped", "a random skipped"}));
    }

    void measuresAgainWhenTheWeightsChange()
    {
        Lab lab({"a"});
        const auto run = [&] { return lab.run({"--only", "text"}).join(""); };
        run();
        const fs::path first = lab.files[0];
        changeWeights(lab.scratch / "a");
        QCOMPARE(run(), "a text done");
        QCOMPARE_NE(loadProfile(lab.files[0]).identity.fingerprint, loadProfile(first).identity.fingerprint);
        QCOMPARE(run(), "a text skipped");
        changeWeights(lab.scratch / "a"); // and back
        QCOMPARE(run(), "a text skipped");
        QCOMPARE(lab.files[0], first);
        fs::remove(lab.scratch / "a/model.safetensors");
        QCOMPARE(run(), "a text skipped");
        QVERIFY(lab.last.err.contains("cannot be told"));
    }

    void splitsTheListIntoShards()
    {
        Lab lab({"a", "b", "c"});
        const auto shard = [&](const char* which) { return lab.run({"--only", "text", "--shard", which}); };
        QCOMPARE(shard("1/2"), (QStringList{"a text done", "c text done"}));
        QCOMPARE(shard("2/2"), QStringList{"b text done"});
        QCOMPARE(shard("4/4"), QStringList{});
        QCOMPARE(lab.last.status, 0);
        QCOMPARE(shard("1/1").filter("skipped").size(), 3);
        for (const char* wrong : {"0/2", "3/2", "1", "1/2x"})
            QCOMPARE(runProgram(lab.arguments({"--shard", wrong})).status, 2);
    }

    void leavesADamagedProfileAlone()
    {
        Lab lab({"a"});
        lab.run();
        const fs::path file = lab.files[0];
        const auto size = fs::file_size(file) - 1;
        fs::resize_file(file, size);
        QCOMPARE(lab.run(), (QStringList{"a text failed", "a random skipped"}));
        QVERIFY(lab.last.err.contains(file.c_str()));
        QCOMPARE(fs::file_size(file), size);
    }

    void refusesAtOnceWhatWouldFailEveryRun()
    {
        Lab lab({"a"});
        const Outcome noText = runProgram(lab.arguments({"--text", (lab.scratch / "absent.txt").c_str()}));
        QVERIFY(noText.status == 1 && noText.out.isEmpty() && noText.err.contains("absent.txt"));
        lab.out = lab.list;
        const Outcome noFolder = runProgram(lab.arguments());
        QVERIFY(noFolder.status == 1 && noFolder.out.isEmpty() && noFolder.err.contains("cannot be used"));
    }

    void losesNothingToAKill()
    {
        QStringList names;
        for (int number = 0; number < 12; ++number)
            names << "model" + QString::number(number);
        Lab lab(names);
        QProcess batch;
        batch.start(programPath(), lab.arguments());
        QVERIFY(batch.waitForReadyRead(120'000));
        batch.kill();
        batch.waitForFinished();

        const LibraryContents left = readLibrary(lab.out);
        QVERIFY(left.problems.empty() && !left.entries.empty());
        const std::string first = readFile(left.entries[0].file, 1 << 30);
        const QStringList runs = lab.run();
        QCOMPARE(runs.filter("skipped").size(), std::ssize(left.entries));
        QCOMPARE(runs.filter("done").size(), 24 - std::ssize(left.entries));
        QCOMPARE(readFile(left.entries[0].file, 1 << 30), first);
        for (const fs::path& file : lab.files)
            QCOMPARE(loadProfile(file).input.length, 64);
    }

    void readsTheAtlasAsAList()
    {
        Lab lab({});
        lab.scratch.write("models.txt", runProgram({"list", "--ids"}).out.toStdString());
        qputenv("HF_HUB_CACHE", (lab.scratch / "empty").c_str());
        QCOMPARE(lab.run({"--only", "random"}).size(), 41); // OLMo-7B is measured as its -hf twin
        QCOMPARE(lab.last.err.count("Unset HF_HUB_OFFLINE"), 41 + 1);
    }
};

QTEST_GUILESS_MAIN(TestBatchCommand)
#include "test_batch_command.moc"
