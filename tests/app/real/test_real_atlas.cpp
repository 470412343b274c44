#include "core/base/file.h"
#include "core/corpus/built_in.h"
#include "core/library/measured.h"
#include "core/profile/analysis.h"
#include "core/profile/pipeline.h"
#include "core/profile/profile_file.h"
#include "core/tokenizer/tokenizer.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"

using namespace ga;
using namespace ga::test;

#define NEED(folder)                                                                                         \
    if (exists((folder) / "skip.txt"))                                                                       \
    QSKIP(readFile((folder) / "skip.txt", 1000).c_str())

class TestRealAtlas : public QObject {
    Q_OBJECT

private slots:
    void measuringAgainGivesWhatIsShipped_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<InputKind>("kind");
        QTest::newRow("gpt2") << "gpt2" << InputKind::Text;
        QTest::newRow("distilgpt2") << "distilgpt2" << InputKind::Random;
    }

    void measuringAgainGivesWhatIsShipped()
    {
        QFETCH(QString, name);
        QFETCH(InputKind, kind);
        const std::filesystem::path folder = oracleFolder("real") / name.toStdString();
        NEED(folder);
        const Profile again = profileModel({{folder}, {.kind = kind, .preset = Preset::Atlas}});
        const Profile shipped = loadProfile("atlas:" + name.toStdString() + '-' + std::string(nameOf(kind)));
        QCOMPARE(again.run.protocol, shipped.run.protocol);
        QCOMPARE(again.input.digest, shipped.input.digest);
        QCOMPARE(again.identity.fingerprint, shipped.identity.fingerprint);
        const Analysis found = analyse(again);
        const Analysis kept = analyse(shipped);
        QCOMPARE_LE(std::abs(found.anchored->fit.gamma - kept.anchored->fit.gamma), 1e-3);
        QCOMPARE_LE(std::abs(found.pairs.fit.gamma - kept.pairs.fit.gamma), 1e-3);
        for (const HeadResult& head : found.heads)
            QCOMPARE_LE(std::abs(head.pairs.gamma - kept.head(head.layer, head.head)->pairs.gamma), 1e-3);
    }

    void everyDocumentFillsASequence()
    {
        const std::vector<std::string> documents = builtInDocuments();
        QCOMPARE(documents.size(), builtInDocumentCount);
        for (const char* name : {"gpt2", "bert-base-uncased", "SmolLM2-135M-Instruct", "ModernBERT-base"}) {
            NEED(oracleFolder("real") / name);
            const auto tokenizer = loadTokenizer(oracleFolder("real") / name);
            for (const std::string& document : documents)
                QCOMPARE_GT(tokenizer->encode(document).size(), 2100);
        }
    }

    void moreSequencesThanDocumentsTakeWhatFollows()
    {
        NEED(oracleFolder("real") / "gpt2");
        const auto tokenizer = loadTokenizer(oracleFolder("real") / "gpt2");
        const std::vector<std::string> documents = builtInDocuments();
        const TokenIds ids = builtInSequences(*tokenizer, {100, 18}, {});
        QCOMPARE(ids.size(), 1800);
        const TokenIds second = tokenizer->encode(documents[1]);
        QVERIFY(std::equal(second.begin(), second.begin() + 100, ids.begin() + 100));
        QVERIFY(std::equal(second.begin() + 100, second.begin() + 200, ids.begin() + 1700));
        QCOMPARE(builtInSequences(*tokenizer, {9000, 2}, {}).size(), 18000);
    }

    // Clark et al. (2019) find four heads that give most of their attention to the previous token, five to
    // the next, and over half of the middle layers' on [SEP]. Their text and their casing are not ours.
    void bertHasTheHeadsOfClarkEtAl()
    {
        const std::filesystem::path folder = oracleFolder("real") / "bert-base-uncased";
        NEED(folder);
        const Analysis analysis = analyse(profileModel({{folder}, {.length = 128, .sequences = 16}}));
        int previous = 0;
        int next = 0;
        double onSeparator = 0;
        for (const HeadResult& head : analysis.heads) {
            previous += head.previousToken > 0.5;
            next += head.nextToken > 0.5;
            onSeparator += head.layer >= 5 && head.layer <= 9 ? head.lastTokenMass / 60 : 0;
        }
        QCOMPARE_LE(std::abs(previous - 4), 1);
        QCOMPARE_LE(std::abs(next - 5), 1);
        QCOMPARE_GT(onSeparator, 0.4);
    }
};

QTEST_GUILESS_MAIN(TestRealAtlas)
#include "test_real_atlas.moc"
