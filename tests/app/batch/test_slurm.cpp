#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/stored.h"

#include <QProcess>

using namespace ga::test;
namespace fs = std::filesystem;

namespace {

/// Notes its options, and runs its script with no environment, as --export=NONE does.
constexpr const char* sbatch = R"(#!/bin/bash
echo $* >> jobs
while [[ $1 != */atlas-slurm ]]; do shift; done
cd run && env -i PATH=/usr/bin:/bin SLURM_ARRAY_TASK_ID=1 $* >&2 && echo 7
)";

} // namespace

class TestSlurm : public QObject {
    Q_OBJECT

private slots:
    void theMergeIsOneJobThatTakesNoResources()
    {
        const Scratch scratch;
        fs::permissions(scratch.write("sbatch", sbatch), fs::perms::owner_all);
        fs::permissions(scratch.write("program", "#!/bin/sh\necho $1 0 skipped,\n"), fs::perms::owner_all);
        QProcess script;
        script.setWorkingDirectory(scratch.path().c_str());
        qputenv("PATH", QByteArray(scratch.path().c_str()) + ':' + qgetenv("PATH"));
        qputenv("GAMMA_ATLAS", (scratch / "program").c_str());
        script.start(
            (sourceFolder() / "scripts/atlas-slurm").c_str(),
            QString("run --array 1-41%4 -p long --gres gpu:1 --mem-per-cpu=2G --export=NONE").split(' '));
        QVERIFY(script.waitForFinished());
        QVERIFY2(script.exitCode() == 0, script.readAllStandardError());

        const QStringList jobs = QString::fromStdString(bytesOf(scratch / "jobs")).trimmed().split('\n');
        QCOMPARE(jobs.size(), 2);
        QVERIFY(jobs[0].contains("--array 1-41%4 -p long --gres gpu:1") && !jobs[0].contains("--mem "));
        QVERIFY2(jobs[1].startsWith("--parsable -p long --export=NONE --job-name gamma-atlas-merge"),
                 qPrintable(jobs[1]));
        QCOMPARE(bytesOf(scratch / "run/logs/1.txt"), "batch 0 skipped,\n");
        QCOMPARE(bytesOf(scratch / "run/atlas.csv"), "list 0 skipped,\n");
    }
};

QTEST_GUILESS_MAIN(TestSlurm)
#include "test_slurm.moc"
