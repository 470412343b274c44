#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <csignal>

using namespace ga;
using namespace ga::test;

class TestGrowing : public QObject {
    Q_OBJECT

private slots:
    void aRunThatIsEndedAfterARoundLeavesAProfile_data()
    {
        QTest::addColumn<int>("signal");
        QTest::newRow("stopped") << SIGINT;
        QTest::newRow("killed") << SIGKILL;
    }

    void aRunThatIsEndedAfterARoundLeavesAProfile()
    {
        QFETCH(const int, signal);
        const Desk desk;
        QProcess run;
        run.setUnixProcessParameters(QProcess::UnixProcessFlag::ResetSignalHandlers);
        run.start(programPath(), {"profile", QString::fromStdString(tiny()), "--random", "--length", "4096",
                                  "--sequences", "2000", "--out", "p.safetensors", "--add", "--json"});
        run.setReadChannel(QProcess::StandardError);
        QString said;
        while (!said.contains("After 2 of 2000 sequences, γ is") && run.waitForReadyRead(-1))
            said += run.readAll();
        ::kill(static_cast<pid_t>(run.processId()), signal);
        QVERIFY(run.waitForFinished(-1));
        QCOMPARE(run.exitCode(), signal);

        const Profile kept = loadProfile("p.safetensors");
        QVERIFY(kept.input.sequences >= 2 && mentions(kept.notes, "of the 2000 sequences"));
        QCOMPARE(readLibrary().entries.size(), 1U);
        if (signal == SIGINT) {
            QVERIFY(run.readAll().contains(
                formatted("Stopped, with {} sequences finished.", kept.input.sequences)));
            QCOMPARE(parseJson(run.readAllStandardOutput().toStdString(), "it").at("input"),
                     printedBy("show p.safetensors").at("input"));
        }
    }

    void aDefaultRunBecomesAnAtlasRun()
    {
        const Desk desk;
        const QString model = QString::fromStdString(tiny().parent_path() / "gpt2");
        succeed("profile " + model + " --out p.safetensors");
        const std::string before = readFile("p.safetensors", limits::importBytes);
        QVERIFY(refusalOf("profile " + QString::fromStdString(tiny()) + " --extend p.safetensors")
                    .contains("other weights"));
        QCOMPARE(readFile("p.safetensors", limits::importBytes), before);

        succeed("profile --extend p.safetensors");
        succeed("profile " + model + " --preset atlas --out atlas.safetensors");
        const Profile extended = loadProfile("p.safetensors");
        const Profile atlas = loadProfile("atlas.safetensors");
        QCOMPARE(extended.input.digest, atlas.input.digest);
        QCOMPARE(extended.run.inputFlags, atlas.run.inputFlags);
        QVERIFY(!atlas.run.protocol.empty() && extended.run.protocol == atlas.run.protocol);
        QCOMPARE(runProgram({"profile"}).status, 2);
    }
};

QTEST_GUILESS_MAIN(TestGrowing)
#include "test_growing.moc"
