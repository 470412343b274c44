#include "core/base/json.h"
#include "core/base/limits.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <QTest>

using namespace ga;

class TestTokenizeCommand : public QObject {
    Q_OBJECT

    const test::Scratch m_scratch;
    const std::filesystem::path m_model =
        m_scratch.copy(test::oracleFolder("tokenizers") / "llama3", "model");

    test::Outcome tokenize(std::string_view bytes) const
    {
        return test::runProgram(
            {"tokenize", m_model.c_str(), "--text", m_scratch.write("a.txt", bytes).c_str()});
    }

private slots:
    void initTestCase() { m_scratch.write("model/config.json", "{}"); }

    void printsTheReferenceIdsOnOneLineWithoutBos()
    {
        constexpr int prose = 3;
        const json::value expected = readJson(m_model / "expected.json", limits::tokenizerBytes);
        const JsonView sample = JsonView(expected, "expected.json")["cases"].items()[prose];
        QStringList ids;
        for (const JsonView& id : sample["ids"].items())
            ids << QString::number(id.integer());
        QVERIFY(ids.size() > 100);

        QByteArray text = QByteArray::fromStdString(sample["text"].text());
        const test::Outcome outcome = tokenize("\xEF\xBB\xBF" + text.replace("\n", "\r\n").toStdString());
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.out, ids.join(' ') + '\n');
    }

    void bytesThatAreNotTextGiveOneErrorLine()
    {
        const test::Outcome outcome = tokenize("caf\xE9 noir");
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.out, "");
        QVERIFY2(outcome.err.startsWith("error: ") && outcome.err.contains("a.txt"), qPrintable(outcome.err));
        QCOMPARE(outcome.err.count('\n'), 1);
    }

    void aMissingTextIsWrongUsage() { QCOMPARE(test::runProgram({"tokenize", m_model.c_str()}).status, 2); }
};

QTEST_GUILESS_MAIN(TestTokenizeCommand)
#include "test_tokenize_command.moc"
