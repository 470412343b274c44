#include "core/base/file.h"
#include "core/base/json.h"
#include "core/io/csv.h"
#include "core/io/files.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

using namespace ga;
using namespace std::string_view_literals;

class TestIo : public QObject {
    Q_OBJECT

private slots:
    void textReadsTheSameHoweverItWasSaved()
    {
        const test::Scratch scratch;
        for (const std::string_view bytes : {"é\nb"sv, "\xEF\xBB\xBFé\r\nb"sv, "é\rb"sv,
                                             "\xFF\xFE\xE9\0\r\0\n\0b\0"sv, "\xFE\xFF\0\xE9\0\n\0b"sv})
            QCOMPARE(readText(scratch.write("a.txt", bytes), 100), "é\nb");
    }

    void bytesThatAreNotTextNameTheirFile()
    {
        const test::Scratch scratch;
        for (const std::string_view bytes : {"caf\xE9 noir"sv, "caf\xC3"sv, "a\0b\0"sv})
            VERIFY_ERROR(readText(scratch.write("a.txt", bytes), 100), "a.txt: this is not valid text");
    }

    void aFilePastItsLimitIsRefused()
    {
        const test::Scratch scratch;
        VERIFY_ERROR(readFile(scratch.write("big", std::string(2000, 'a')), 1000), "limit of 1.0 kB");
    }

    void jsonIsWrittenPlainlyAndWithoutNaN()
    {
        const json::value value = parseJson(R"({"a": [0.75, NaN, -Infinity, 3], "b": "x"})", "test");
        QCOMPARE(toJsonText(value), R"({"a": [0.75, null, null, 3], "b": "x"})");
    }

    void jsonErrorsNameTheFileAndTheKey()
    {
        const json::value value = parseJson(R"({"a": {"b": ["x"]}})", "f.json");
        const JsonView view(value, "f.json");
        VERIFY_ERROR(view["a"]["b"].items()[0].number(), R"(f.json: "a.b[0]" must be a number)");
        VERIFY_ERROR(view["c"]["d"].text(), R"("c.d" is missing)");
        VERIFY_ERROR(parseJson(std::string(1000, '['), "f.json"), "limit of 64 levels");
    }

    void csvKeepsTextAsText()
    {
        QCOMPARE(csvLine({"=1+1", "a,\"b\"", -0.5, 3, CsvCell(), std::nan("")}),
                 "'=1+1,\"a,\"\"b\"\"\",-0.5,3,,\n");
    }
};

QTEST_GUILESS_MAIN(TestIo)
#include "test_io.moc"
