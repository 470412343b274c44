#include "core/base/file.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"

using namespace ga;
using namespace ga::test;

class TestRealWeights : public QObject {
    Q_OBJECT

private slots:
    void agreesWithTheReference_data()
    {
        QTest::addColumn<QString>("folder");
        for (const auto& entry : std::filesystem::directory_iterator(oracleFolder("real")))
            QTest::newRow(entry.path().filename().c_str()) << QString::fromStdString(entry.path());
    }

    void agreesWithTheReference()
    {
        QFETCH(const QString, folder);
        const std::filesystem::path path = folder.toStdString();
        if (exists(path / "skip.txt"))
            QSKIP(readFile(path / "skip.txt", 1000).c_str());

        // The reference read the start of the built-in sample, so this checks the tokens too.
        ProfileRequest request = oracleRequest(path);
        std::vector<std::string> notes;
        const Input expected = makeInput(request.input, readModelFacts(path), path, notes);
        request.input = {.length = expected.length, .sequences = 1};
        // By its id: the oracle's client could get it, so any error of ours is a failure.
        request.model = {readFile(path / "id.txt", 1000)};
        const Profile profile = profileModel(request);
        QCOMPARE(profile.input.ids, expected.ids);

        qInfo("largest relative error of a curve: %.1e", curveError(profile, path));
        QCOMPARE_LE(curveError(profile, path), 1e-3);
        QCOMPARE(differences(profile, path, 1e-3).join("; "), "");
    }

    void ourDownloadIsThatOfTheHubsClient()
    {
        const std::filesystem::path theirs = oracleFolder("real") / "distilgpt2";
        if (exists(theirs / "skip.txt"))
            QSKIP(readFile(theirs / "skip.txt", 1000).c_str());
        if (exists(theirs / "offline.txt"))
            QSKIP("huggingface_hub cannot reach the Hub, and took the model from its cache.");
        const Scratch emptyCache;
        qputenv("HF_HUB_CACHE", emptyCache.path().c_str());
        const std::filesystem::path ours = locateModel({"distilbert/distilgpt2"}, Need::Tokenizer).folder;
        for (const char* name : {"config.json", "tokenizer.json"})
            QVERIFY(readFile(ours / name, 1 << 24) == readFile(theirs / name, 1 << 24));
    }
};

QTEST_GUILESS_MAIN(TestRealWeights)
#include "test_real_weights.moc"
