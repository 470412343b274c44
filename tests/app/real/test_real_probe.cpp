#include "core/base/file.h"
#include "experiments/probe/probe.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"

using namespace ga;
using namespace ga::test;

class TestRealProbe : public QObject {
    Q_OBJECT

private slots:
    // 5.5 and 6.9 are well known as induction heads, and 4.11 as one that attends to the previous token.
    void findsTheInductionHeadsOfGpt2()
    {
        const std::filesystem::path folder = oracleFolder("real") / "gpt2";
        if (exists(folder / "skip.txt"))
            QSKIP(readFile(folder / "skip.txt", 1000).c_str());
        const ProbeResult probe = runProbe({.model = {folder}, .distances = {16, 128}, .trials = 16});

        const std::vector<const ProbedHead*> found = probe.retrievers();
        for (const int id : {5 * 12 + 5, 6 * 12 + 9}) {
            QCOMPARE_LT(std::ranges::find(found, &probe.heads[id]) - found.begin(), 5);
            QCOMPARE(probe.reach(probe.heads[id]), 128);
        }
        QCOMPARE(reachField(probe).at(5, 5).value, 128);
        QCOMPARE(reachField(probe).at(4, 11).value, 0);
        // Induction takes an earlier head's output, so the first layer cannot do it.
        QVERIFY(std::ranges::none_of(found, [](const ProbedHead* head) { return head->layer == 0; }));
        QCOMPARE_GT(probe.predictions[1].lift(), 1);
    }
};

QTEST_GUILESS_MAIN(TestRealProbe)
#include "test_real_probe.moc"
