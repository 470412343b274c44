#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/random.h"
#include "core/tokenizer/tokenizer.h"
#include "core/tokenizer/unicode.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"

#include <numeric>

using namespace ga;
namespace fs = std::filesystem;

namespace {

fs::path folderOf(const QString& name)
{
    return test::oracleFolder("tokenizers") / name.toStdString();
}

TokenIds idsOf(const JsonView& list)
{
    TokenIds ids;
    for (const json::value& id : list.array())
        ids.push_back(static_cast<std::int32_t>(id.as_int64()));
    return ids;
}

std::string shown(const Tokenizer& tokenizer, const TokenIds& ids)
{
    const std::vector<std::string> pieces = tokenizer.pieces(ids);
    return std::accumulate(pieces.begin(), pieces.end(), std::string());
}

std::string randomText(Random& random)
{
    constexpr std::array ends{0x80, 0x80, 0x800, 0x2500, 0x1FB00};
    std::string out;
    for (int count = random.below(40); count > 0; --count) {
        const char32_t character = random.below(ends[random.below(ends.size())]);
        const bool unusable = (character >= 0xD800 && character < 0xE000) || character == U'▁';
        text::append(out, unusable || random.below(6) == 0 ? U' ' : character);
    }
    return out;
}

/// Loads a trained tokenizer with one value of its tokenizer.json replaced. Single quotes stand for double.
std::unique_ptr<Tokenizer> changed(const QString& name, const QString& pointer, QString value)
{
    json::value description = readJson(folderOf(name) / "tokenizer.json", limits::tokenizerBytes);
    description.set_at_pointer(pointer.toStdString(), parseJson(value.replace('\'', '"').toStdString(), ""));
    const test::Scratch scratch;
    return loadTokenizer(scratch.write("tokenizer.json", toJsonText(description)).parent_path());
}

QString splitAt(const QString& expression)
{
    return "{'type': 'Split', 'behavior': 'Isolated', 'pattern': {'Regex': '" + expression + "'}}";
}

QString repeated(const QString& step, int count, const QString& key)
{
    return "{'type': 'Sequence', '" + key + "': [" + QStringList(count, step).join(',') + "]}";
}

} // namespace

class TestTokenizer : public QObject {
    Q_OBJECT

private slots:
    void idsAreThoseOfTheReference_data()
    {
        QTest::addColumn<QString>("name");
        for (const fs::directory_entry& entry : fs::directory_iterator(folderOf("")))
            QTest::newRow(entry.path().filename().c_str()) << QString(entry.path().filename().c_str());
    }

    void idsAreThoseOfTheReference()
    {
        QFETCH(QString, name);
        const fs::path folder = folderOf(name);
        if (exists(folder / "skip.txt"))
            QSKIP(readFile(folder / "skip.txt", 1000).c_str());
        const json::value value = readJson(folder / "expected.json", limits::tokenizerBytes);
        const JsonView expected(value, "expected.json");
        const auto tokenizer = loadTokenizer(folder);
        QCOMPARE(tokenizer->prefix(), idsOf(expected["prefix"]));
        QCOMPARE(tokenizer->suffix(), idsOf(expected["suffix"]));
        QCOMPARE(tokenizer->size(), expected["size"].integer());
        QVERIFY(expected["cases"].array().size() > 30);
        for (const JsonView& sample : expected["cases"].items())
            QVERIFY2(tokenizer->encode(sample["text"].text()) == idsOf(sample["ids"]),
                     toJsonText(sample["text"].raw()).c_str());
    }

    void mergesMayBePairsOrStrings()
    {
        const std::string text = "The harbour master told her to ask.";
        const TokenIds ids = loadTokenizer(folderOf("gpt2"))->encode(text);
        QVERIFY(ids.size() < text.size() / 2);
        QCOMPARE(loadTokenizer(folderOf("merges-as-strings"))->encode(text), ids);
    }

    void ignoreMergesKeepsAKnownWordWhole()
    {
        QCOMPARE(loadTokenizer(folderOf("llama3"))->encode(" unmerged").size(), 1U);
        QVERIFY(changed("llama3", "/model/ignore_merges", "false")->encode(" unmerged").size() > 1);
    }

    void thePrependSchemeSaysWhereASpaceIsAdded()
    {
        for (const auto& [name, text] : {std::pair("metaspace-first", " a<s>b"),
                                         {"metaspace-always", " a<s> b"},
                                         {"metaspace-never", "a<s>b"}}) {
            const auto tokenizer = loadTokenizer(folderOf(name));
            QCOMPARE(shown(*tokenizer, tokenizer->encode("a<s>b")), text);
        }
    }

    void anAddedTokenMayTakeTheSpaceBesideIt()
    {
        const auto tokenizer = loadTokenizer(folderOf("added-options"));
        QCOMPARE(shown(*tokenizer, tokenizer->encode("a  <left> b <right> \tc")), "a<left> b <right>c");
    }

    void piecesJoinIntoTheText()
    {
        for (const char* name :
             {"gpt2", "llama3", "bloom", "falcon", "gemma", "metaspace-never", "model-gemma"}) {
            const auto tokenizer = loadTokenizer(folderOf(name));
            Random random(1);
            for (int trial = 0; trial < 200; ++trial) {
                const std::string text = randomText(random);
                QCOMPARE(shown(*tokenizer, tokenizer->encode(text)), text);
            }
        }
    }

    void aSplitCharacterGoesToItsFirstToken()
    {
        using Pieces = std::vector<std::string>;
        for (const char* name : {"gpt2", "gemma", "model-gemma"}) {
            const auto tokenizer = loadTokenizer(folderOf(name));
            const TokenIds ids = tokenizer->encode("🫠 the");
            QCOMPARE(tokenizer->pieces(ids), (Pieces{"🫠", "", "", "", " the"}));
            QCOMPARE(tokenizer->pieces({ids[0], ids[4], 99'999}), (Pieces{"\uFFFD", " the", "<id 99999>"}));
        }
    }

    void wordPiecesReadAsWords()
    {
        const auto tokenizer = loadTokenizer(folderOf("bert"));
        QCOMPARE(shown(*tokenizer, tokenizer->encode("Unheard of, she said. 注意力")),
                 "unheard of, she said.注意力");
    }

    void specialTokensAreKnown()
    {
        const auto neox = loadTokenizer(folderOf("neox"));
        QVERIFY(neox->isSpecial(neox->encode("<|endoftext|>").at(0)));
        QVERIFY(!neox->isSpecial(neox->encode("    ").at(0)));
        QVERIFY(!neox->isSpecial(neox->encode("a").at(0)));
        for (const char* name : {"model-llama", "vocab-bert", "vocab-opt"}) {
            const auto tokenizer = loadTokenizer(folderOf(name));
            QVERIFY2(tokenizer->isSpecial(tokenizer->prefix().at(0)), name);
        }
    }

    void whatIsUnknownOrDamagedIsRefusedByName_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("pointer");
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("words");
        const auto row = [](const char* name, const char* pointer, const QString& value, const char* words) {
            QTest::addRow("%s %s", pointer, words) << name << pointer << value << words;
        };
        row("gpt2", "/normalizer", "{'type': 'Nmt'}", "Nmt");
        row("gpt2", "/pre_tokenizer", "{'type': 'UnicodeScripts'}", "UnicodeScripts");
        row("gpt2", "/post_processor", "{'type': 'Novel'}", "Novel");
        row("gpt2", "/model/type", "'WordLevel'", "WordLevel");
        row("gpt2", "/model/dropout", "0.1", "dropout");
        row("gpt2", "/model/vocab/a", "-1", "id -1 is outside");
        row("gpt2", "/model/vocab/a", "4000000000", "id 4000000000 is outside");
        row("gpt2", "/model/vocab/a", "'x'", "must be a number");
        row("gpt2", "/model/merges/0", "['a', 'nothing']", "not in the vocabulary");
        row("gpt2", "/model/merges/0", "'a b c'", "is not two tokens");
        row("gpt2", "/model/merges/0", "7", "entry 0");
        row("gpt2", "/added_tokens/0/content", '\'' + QString(5000, 'a') + '\'', "limit of 4096");
        row("gpt2", "/pre_tokenizer", splitAt("(a"), "not a valid regular expression");
        row("gpt2", "/pre_tokenizer", splitAt("\\\\h"), "syntax \\h");
        row("gpt2", "/pre_tokenizer", splitAt("[a&&b]"), "syntax &&");
        row("gpt2", "/pre_tokenizer", splitAt("(?m:.)"), "syntax (?m");
        row("gpt2", "/pre_tokenizer", splitAt("(a|aa)+[bc]"), "more work");
        row("gpt2", "/pre_tokenizer", splitAt("(?=a*+[bc])."), "more work on");
        row("gpt2", "/pre_tokenizer", repeated("{'type': 'ByteLevel'}", 3, "pretokenizers"), "more than two");
        row("gpt2", "/normalizer", repeated("{'type': 'NFC'}", 33, "normalizers"), "limit of 32 steps");
        row("gpt2", "/normalizer",
            repeated("{'type': 'Replace', 'pattern': {'String': 'a'}, 'content': 'aaaa'}", 30, "normalizers"),
            "grows the text");
        row("opt", "/post_processor/special_tokens/<~1s>/ids/0", "5000", "adds the id 5000");
        row("opt", "/post_processor/single", "[]", "exactly once");
        row("bert", "/model/unk_token", "'?!?'", "unknown words");
        row("xlm-roberta", "/model/unk_id", "5000", "unk_id");
        row("xlm-roberta", "/normalizer/precompiled_charsmap", "'AAABAAAA'", "cut short");
    }

    void whatIsUnknownOrDamagedIsRefusedByName()
    {
        QFETCH(QString, name);
        QFETCH(QString, pointer);
        QFETCH(QString, value);
        QFETCH(QString, words);
        const QString error =
            test::errorOf([&] { changed(name, pointer, value)->encode(std::string(5000, 'a')); });
        QVERIFY2(error.contains(words) && error.count("tokenizer.json: ") == 1, qPrintable(error));
    }

    void aFolderWithoutAUsableTokenizerSaysWhy()
    {
        const test::Scratch scratch;
        VERIFY_ERROR(loadTokenizer(scratch.path()), "there is no tokenizer here");
        scratch.write("vocab.json", "{}");
        VERIFY_ERROR(loadTokenizer(scratch.path()), "merges.txt");
        scratch.write("tokenizer.model", "IQ== 0\nIg== 1\n");
        VERIFY_ERROR(loadTokenizer(scratch.path()), "tokenizer.model: this is not a SentencePiece model");
        scratch.write("tokenizer_config.json", toJsonText({{"tokenizer_class", "CLIPTokenizer"}}));
        VERIFY_ERROR(loadTokenizer(scratch.path()), "CLIPTokenizer");
        scratch.write("tokenizer.json", "version https://git-lfs.github.com/spec/v1\n");
        VERIFY_ERROR(loadTokenizer(scratch.path()), "git lfs pull");
        VERIFY_ERROR(loadTokenizer(folderOf("gpt2"))->encode("caf\xE9"), "not valid UTF-8");
    }

    void vocabularyFilesMayHaveWindowsLineEnds()
    {
        for (const auto& [name, file] :
             {std::pair("vocab-gpt2", "merges.txt"), {"vocab-bert", "vocab.txt"}}) {
            const test::Scratch scratch;
            const fs::path copy = scratch.copy(folderOf(name), "copy");
            QByteArray lines = QByteArray::fromStdString(readFile(copy / file, limits::tokenizerBytes));
            scratch.write(std::string("copy/") + file,
                          "\xEF\xBB\xBF" + lines.replace("\n", "\r\n").toStdString());
            const std::string text = "[PAD] The harbour master told her to ask.";
            QCOMPARE(loadTokenizer(copy)->encode(text), loadTokenizer(folderOf(name))->encode(text));
        }
    }
};

QTEST_GUILESS_MAIN(TestTokenizer)
#include "test_tokenizer.moc"
