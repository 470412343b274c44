#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/corpus/built_in.h"
#include "core/corpus/documents.h"
#include "core/corpus/input.h"
#include "core/corpus/sequences.h"
#include "core/io/files.h"
#include "core/tokenizer/tokenizer.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"

#include <QSet>

#include <numeric>

using namespace ga;
using namespace std::string_view_literals;
namespace fs = std::filesystem;

namespace {

const ModelFacts rotary{.vocabulary = 1000, .position = PositionScheme::Rotary, .contextLimit = 4096};

fs::path folderOf(std::string_view name)
{
    return test::oracleFolder("tokenizers") / name;
}

struct Made : Input {
    QString notes;
};

Made make(const InputRequest& request, const ModelFacts& model = rotary,
          const fs::path& folder = folderOf("gpt2"))
{
    std::vector<std::string> notes;
    // The facts stand in for a config, which the oracle's tokenizers lack.
    const test::Scratch scratch;
    const fs::path copy = scratch.copy(folder, "model");
    if (!exists(copy / "config.json"))
        scratch.write("model/config.json", "{}");
    scratch.write("model/model.safetensors", "");
    ModelSource source({copy});
    Made made{sequencesFor(request, model, source, notes, {})};
    for (const std::string& note : notes)
        made.notes += QString::fromStdString(note);
    return made;
}

std::pair<int, int> shapeOf(const InputRequest& request, const ModelFacts& model)
{
    const InputShape shape = plannedShape(request, model);
    return {shape.sequences, shape.length};
}

TokenIds slice(const TokenIds& ids, int start, int count)
{
    return {ids.begin() + start, ids.begin() + start + count};
}

/// Sixteen ids from `first` on.
std::string idLine(int first, const QString& separator = " ", const QString& pattern = "%1")
{
    QStringList words;
    for (int id = first; id < first + 16; ++id)
        words << pattern.arg(id);
    return words.join(separator).toStdString();
}

Made fromIds(const std::string& content, InputRequest request = {}, const ModelFacts& model = rotary)
{
    const test::Scratch scratch;
    request.kind = InputKind::TokenIds;
    request.files = {scratch.write("ids.txt", content)};
    return make(request, model);
}

std::string record(std::string_view text)
{
    return toJsonText({{"id", 1}, {"text", text}});
}

} // namespace

class TestInput : public QObject {
    Q_OBJECT

private slots:
    void presetsAndLearnedPositionsSetTheShape()
    {
        QCOMPARE(shapeOf({.preset = Preset::Quick}, rotary), std::pair(4, 512));
        QCOMPARE(shapeOf({}, rotary), std::pair(4, 2065));
        QCOMPARE(shapeOf({.preset = Preset::Thorough}, rotary), std::pair(32, 2065));
        const ModelFacts learned{.vocabulary = 1000, .contextLimit = 1024};
        QCOMPARE(shapeOf({}, learned), std::pair(8, 1024));
        QCOMPARE(shapeOf({.sequences = 3}, learned), std::pair(3, 1024));
        QCOMPARE(shapeOf({.length = 100}, learned), std::pair(4, 100));
        const ModelFacts pythia{.vocabulary = 1000, .position = PositionScheme::Rotary, .contextLimit = 2048};
        QCOMPARE(shapeOf({}, pythia), std::pair(4, 2048));
        QCOMPARE(shapeOf({.preset = Preset::Thorough}, pythia), std::pair(32, 2048));
        QCOMPARE(shapeOf({.length = 2065}, pythia), std::pair(4, 2065));
        QVERIFY(
            make({.kind = InputKind::Random, .length = 2000}, learned).notes.contains("only 1024 positions"));
        QVERIFY(make({.kind = InputKind::Random, .length = 5000}).notes.contains("training length of 4096"));
    }

    void requestsPastTheLimitsAreRefused()
    {
        VERIFY_ERROR(make({.length = 63}), "from 64");
        VERIFY_ERROR(make({.length = 2'000'000}), "limit of 1048576");
        VERIFY_ERROR(make({.sequences = 0}), "from 1");
        VERIFY_ERROR(make({.length = 1'000'000, .sequences = 100'000}), "limit of 100000000");
        const test::Scratch scratch;
        for (const char* name : {"a.txt", "b.txt"})
            fs::resize_file(scratch.write(name, ""), limits::textBytes / 2 + 1);
        VERIFY_ERROR(make({.files = {scratch.path()}}), "limit of 200");
    }

    void theSmallerPresetsArePartsOfTheOpenProtocol()
    {
        const Made whole = make({.preset = Preset::Atlas});
        const Made quick = make({.preset = Preset::Quick});
        for (int sequence = 0; sequence < quick.sequences; ++sequence)
            QCOMPARE(slice(quick.ids, sequence * 512, 512), slice(whole.ids, sequence * 2065, 512));
        const Made input = make({});
        QCOMPARE(input.ids, slice(whole.ids, 0, 4 * 2065));
        QCOMPARE(input.ids.size(), 4U * 2065);
        QCOMPARE(input.description, "built-in documents (model-written)");
        QCOMPARE(input.notes, "");
    }

    void sequencesAreConsecutiveCutsOfTheWholeText_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("encoder");
        for (const char* name : {"gpt2", "llama2", "gemma", "model-llama", "model-legacy"})
            QTest::newRow(name) << name << false;
        for (const char* name : {"bert", "xlm-roberta"})
            QTest::newRow(name) << name << true;
    }

    void sequencesAreConsecutiveCutsOfTheWholeText()
    {
        QFETCH(QString, name);
        QFETCH(bool, encoder);
        const fs::path folder = folderOf(name.toStdString());
        const auto tokenizer = loadTokenizer(folder);
        const TokenIds all = tokenizer->encode(builtInDocuments().front());
        const test::Scratch scratch;
        const fs::path file = scratch.write("a.txt", builtInDocuments().front());
        const TokenIds suffix = encoder ? tokenizer->suffix() : TokenIds();
        const auto room = static_cast<int>(100 - tokenizer->prefix().size() - suffix.size());
        TokenIds expected;
        for (int sequence = 0; sequence < 3; ++sequence) {
            for (const TokenIds& part : {tokenizer->prefix(), slice(all, sequence * room, room), suffix})
                expected.insert(expected.end(), part.begin(), part.end());
        }
        QCOMPARE(make({.files = {file}, .length = 100, .sequences = 3},
                      {.vocabulary = 1000, .encoder = encoder}, folder)
                     .ids,
                 expected);
    }

    void textWithFewTokensPerByteIsReadFarEnough()
    {
        std::string text;
        for (int word = 0; word < 2000; ++word)
            text += "the" + std::string(30, ' ');
        const test::Scratch scratch;
        const Made input =
            make({.files = {scratch.write("a.txt", text)}, .length = 400}, rotary, folderOf("bert"));
        QCOMPARE(input.sequences, 4);
    }

    void aTextThatStartsWithBosGetsOnlyOne()
    {
        const test::Scratch scratch;
        const std::string text = builtInDocuments().front().substr(0, 1000);
        const auto idsOf = [&](const std::string& content) {
            return make({.files = {scratch.write("a.txt", content)}, .length = 64}, rotary,
                        folderOf("llama2"))
                .ids;
        };
        QCOMPARE(idsOf("<s>" + text), idsOf(text));
        QCOMPARE(std::ranges::count(slice(idsOf("<s>" + text), 0, 64), 1), 1);
    }

    void tooLittleTextGivesFewerSequencesThenAShorterOne()
    {
        const test::Scratch scratch;
        const auto fromWords = [&](int count) {
            const std::string text = QString("the ").repeated(count).toStdString();
            return make({.files = {scratch.write("short.txt", text)}, .length = 100},
                        {.vocabulary = 1000, .encoder = true}, folderOf("bert"));
        };
        QVERIFY(!fromWords(392).notes.contains("× 100"));
        QCOMPARE(fromWords(391).ids.size(), 300U);
        QVERIFY(fromWords(391).notes.contains("3 × 100"));
        const Made one = fromWords(70);
        QCOMPARE(std::pair(one.sequences, one.length), std::pair(1, 72));
        QCOMPARE(one.ids.back(), 3);
        QVERIFY(one.notes.contains("1 × 72"));
        VERIFY_ERROR(fromWords(61), "short.txt: the text has only 63 tokens");
        VERIFY_ERROR(fromWords(0), "only 0 tokens");
    }

    void aTokenizerOfAnotherModelIsRefused()
    {
        VERIFY_ERROR(make({}, {.vocabulary = 300}), "only 300 tokens");
    }

    void randomIdsAreSeededAndNeedNoTokenizer()
    {
        const test::Scratch scratch;
        const auto draw = [&](int vocabulary, std::uint64_t seed) {
            return make({.kind = InputKind::Random, .seed = seed}, {.vocabulary = vocabulary},
                        scratch.path());
        };
        // SplitMix64's published first outputs for the seed 0.
        QCOMPARE(slice(draw(50'257, 0).ids, 0, 2),
                 (TokenIds{1000 + 0xe220a8397b1dcdaf % 48'001, 1000 + 0x6e789e6aa1b965f4 % 48'001}));
        QVERIFY(draw(50'257, 1).digest != draw(50'257, 0).digest);
        QCOMPARE(std::ranges::min(draw(2000, 0).ids), 1000);
        QCOMPARE(std::ranges::max(draw(2000, 0).ids), 1999);

        scratch.write("tokenizer.json", "damaged");
        scratch.write("config.json", toJsonText({{"bos_token_id", 0}, {"eos_token_id", json::array{1, 2}}}));
        QCOMPARE(std::ranges::min(draw(100, 0).ids), 3);
        QVERIFY(draw(100, 0).notes.contains("no usable tokenizer"));
    }

    void randomIdsAvoidSpecialTokensAndPaddingRows()
    {
        const TokenIds ids = make({.kind = InputKind::Random}, {.vocabulary = 4096}, folderOf("roberta")).ids;
        QCOMPARE(std::ranges::min(ids), 4);
        QCOMPARE(std::ranges::max(ids), 899);
    }

    void tokenIdsReadTheSameHoweverTheyWereSaved()
    {
        TokenIds expected(32);
        std::iota(expected.begin(), expected.end(), 0);
        for (const std::string& content : {
                 idLine(0) + '\n' + idLine(16),
                 "\xEF\xBB\xBF# two rows\r\n\r\n  " + idLine(0, "  ") + " \r\n" + idLine(16, "\t") +
                     "\r\n\r\n",
                 idLine(0, ",") + ",\n,,,\n" + idLine(16, ";", "\"%1\""),
                 idLine(0, ",", "\"%1\"") + '\n' + idLine(16, "\u00A0"),
                 "[[" + idLine(0, ", ") + "], [" + idLine(16, ", ") + "]]",
                 "[\n[" + idLine(0, ",\n") + "],\n[" + idLine(16, "\n") + "]\n]\n",
                 idLine(0, " ", "%1.0") + '\n' + idLine(16, " ", "%1.000000000000000000e+00"),
             }) {
            const Made input = fromIds(content);
            QCOMPARE(input.ids, expected);
            QCOMPARE(input.sequences, 2);
            // hashlib.sha256(numpy.arange(32, dtype="<i4"))
            QCOMPARE(input.digest, "afbc67011b6f94a508935ad8edcbdd3c9b56c4db336f8d3847a8a1815183828f");
        }
    }

    void badTokenIdsNameTheirLine()
    {
        const std::string first = idLine(0) + "\n\n";
        VERIFY_ERROR(fromIds(first + idLine(985)), "ids.txt, line 3: the id 1000 is outside");
        VERIFY_ERROR(fromIds(first + idLine(-1)), "line 3: the id -1 is outside");
        VERIFY_ERROR(fromIds(first + "1 2.5"), "line 3: \"2.5\" is not a token id");
        VERIFY_ERROR(fromIds(first + "1.000"), "line 3: \"1.000\" is not a token id");
        VERIFY_ERROR(fromIds("My ids\n" + first), "line 1: \"My\" is not a token id");
        VERIFY_ERROR(fromIds(first + "1,234, 5"), "line 3: a comma may be part of a number");
        VERIFY_ERROR(fromIds(idLine(20) + "\n\n" + idLine(0) + " 7"), "line 3: there are 17 ids, not 16");
        VERIFY_ERROR(fromIds(idLine(0, "\n")), "each sequence on one line");
        VERIFY_ERROR(fromIds('[' + first), "brackets do not match");
        VERIFY_ERROR(fromIds("\n"), "there are no token ids");
        VERIFY_ERROR(fromIds(first, {}, {.vocabulary = 100, .contextLimit = 12}), "only 12 positions");
    }

    void aTablesHeaderAndIndexAreNotIds()
    {
        const std::string one = "900," + idLine(300, ",");
        const std::string two = "700," + idLine(500, ",");
        const std::string header = idLine(0, ",") + ",16\n";
        const Made clean = fromIds(one + '\n' + two);
        QVERIFY(clean.notes.isEmpty());
        // As pandas writes them: with index=False, by default, and after a shuffle of 5,000 rows.
        for (const std::string& table :
             {formatted("{}{}\n{}", header, one, two), formatted(",{}0,{}\n1,{}", header, one, two),
              formatted(",{}4999,{}\n12,{}", header, one, two),
              formatted("{0}{1}\n{0}{2}", header, one, two)}) {
            const Made made = fromIds(table);
            QCOMPARE(made.ids, clean.ids);
            QVERIFY2(made.notes.contains("Line 1 of the ids numbers the columns"), qPrintable(made.notes));
        }
        VERIFY_ERROR(fromIds(formatted("0,{}\n1,{}", one, two)), "like a table's index column");
        VERIFY_ERROR(fromIds(formatted("41,{0}\n42,{1}\n43,{0}", one, two)), "counts 41, 42");
        QCOMPARE(fromIds(formatted("[0,{}]\n[1,{}]", one, two)).length, 18);
        QCOMPARE(fromIds(formatted("1,{}\n1,{}", one, two)).length, 18);
        for (const char* error : {"#DIV/0!", "#REF!,#REF!", "5,#N/A", "#WERT!"})
            VERIFY_ERROR(fromIds(formatted("{}\n{}\n{}", one, error, two)), "line 2: \"#");
    }

    void monotonousTextIsRemarkedOn()
    {
        const test::Scratch scratch;
        const auto notesOn = [&](const QString& text) {
            return make(
                       {.files = {scratch.write("a.txt", text.toStdString())}, .length = 512, .sequences = 2})
                .notes;
        };
        QVERIFY(notesOn(QString("buffalo ").repeated(2000)).contains("repeats itself"));
        QVERIFY(notesOn(QString("All work and no play makes a dull day.\n").repeated(300))
                    .contains("repeats itself"));
        QCOMPARE(notesOn(QString::fromStdString(builtInDocuments().front())), "");
    }

    // The file is read in pieces of 256 KiB, and every place in a short pattern comes to lie on a border.
    void piecesJoinToTheWholeText()
    {
        const test::Scratch scratch;
        const QString pattern = QString::fromUtf8("é\r\n😀\r中 x");
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE}) {
            for (int shift = 0; shift < 14; ++shift) {
                QString text = QString(shift, 'a') + pattern.repeated(20'000);
                const QByteArray bytes = QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(text);
                const fs::path file = scratch.write("long.txt", bytes.toStdString());
                QVERIFY(readDocuments({file}) ==
                        text.replace("\r\n", "\n").replace('\r', '\n').toStdString());
            }
        }
    }

    void aStatedShapeCutsTokenIdsAndSaysSo()
    {
        const Made input = fromIds(idLine(0) + " 7\n" + idLine(16) + "\n1", {.length = 16, .sequences = 2});
        QCOMPARE(input.ids, fromIds(idLine(0) + '\n' + idLine(16)).ids);
        QVERIFY(input.notes.contains("first 2 × 16"));
        QVERIFY(fromIds(idLine(0), {.sequences = 2}).notes.contains("only 1 of the 2"));
    }

    void textReadsTheSameHoweverItWasSaved()
    {
        const test::Scratch scratch;
        const std::string clean = "é\nb\n\n中";
        const std::string lines = record("é\r\nb") + "\r\n\r\n" + record("") + '\n' + record("中");
        for (const fs::path& file : {
                 scratch.write("bom.txt", "\xEF\xBB\xBFé\r\nb\r\n\r\n中"),
                 scratch.write("utf16.txt", "\xFF\xFE\xE9\0\n\0b\0\n\0\n\0\x2D\x4E"sv),
                 scratch.write("a.JSONL", "\xEF\xBB\xBF" + lines),
                 scratch.write("a.json", lines),
             })
            QCOMPARE(readDocuments({file}), clean);

        const fs::path second = scratch.write("book/b/2.txt", "中");
        const fs::path first = scratch.write("book/a.md", "é\r\nb");
        for (const char* stray : {"book/.DS_Store", "book/.git/HEAD", "book/Thumbs.db"})
            scratch.write(stray, "\xFF");
        QCOMPARE(readDocuments({scratch / "book"}), clean);
        QCOMPARE(readDocuments({first, second}), clean);
        QCOMPARE(readDocuments({scratch.write("code.txt", "{ braces }")}), "{ braces }");
    }

    void whatIsNotTextNamesItsFile()
    {
        const test::Scratch scratch;
        VERIFY_ERROR(readDocuments({scratch.path()}), "the folder has no files");
        VERIFY_ERROR(readDocuments({scratch / "gone.txt"}), "gone.txt: No such file");
        scratch.write("book/latin.txt", "caf\xE9 noir");
        VERIFY_ERROR(readDocuments({scratch / "book"}), "latin.txt: this is not valid text");
        VERIFY_ERROR(readDocuments({scratch.write("a.jsonl", record("a") + "\n{}")}),
                     "a.jsonl, line 2: \"text\" is missing");
        VERIFY_ERROR(readDocuments({scratch.write("a.jsonl", record("a") + "\n\n{")}), "a.jsonl, line 3");
    }
};

QTEST_GUILESS_MAIN(TestInput)
#include "test_input.moc"
