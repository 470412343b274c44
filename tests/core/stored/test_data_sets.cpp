#include "core/corpus/documents.h"
#include "core/corpus/input.h"
#include "core/corpus/sequences.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/stored.h"

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

struct Reading {
    std::string text;
    std::vector<std::string> notes;
};

Reading readAll(const fs::path& path, const std::string& field = {})
{
    DocumentReader reader({path}, {}, field);
    std::string text = readDocuments(reader);
    return {std::move(text), reader.notes()};
}

} // namespace

class TestDataSets : public QObject {
    Q_OBJECT

    Input make(const InputRequest& request, const fs::path& folder = oracleFolder("tiny") / "llama")
    {
        m_notes.clear();
        ModelSource source({folder});
        return sequencesFor(request, {.vocabulary = 1200, .position = PositionScheme::Rotary}, source,
                            m_notes, {});
    }

    std::vector<std::string> m_notes;

private slots:
    void everyFormGivesTheSameText_data() { addRowsFor("data/forms"); }

    void everyFormGivesTheSameText()
    {
        QFETCH(const std::string, name);
        const Reading reading = readAll(stored("data/forms") / name);
        QCOMPARE(reading.text, bytesOf(stored("data/joined.txt")));
        QCOMPARE(reading.notes, std::vector<std::string>());
    }

    void aFileThatIsCutShortOrDamagedGivesAnError()
    {
        const Scratch scratch;
        Random random(5);
        for (const char* name :
             {"corpus.jsonl.gz", "corpus.JSONL.BZ2", "corpus.json.xz", "corpus.jsonl.zst", "corpus.jsonl.lz4",
              "plain.txt.gz", "list.json", "zstd.parquet", "table.feather"}) {
            const std::string whole = bytesOf(stored("data/forms") / name);
            for (int trial = 0; trial < 15; ++trial) {
                const int length = 20 + random.below(static_cast<int>(whole.size()) - 40);
                VERIFY_ERROR(readAll(scratch.write(name, whole.substr(0, length))), name);
                errorOf([&] { readAll(scratch.write(name, mutated(whole, whole.size(), random))); });
            }
        }
    }

    void aFlippedBitNeverGivesOtherText()
    {
        const Scratch scratch;
        Random random(6);
        for (const char* name :
             {"plain.txt.gz", "two members.jsonl.gz", "corpus.json.xz", "corpus.JSONL.BZ2"}) {
            const std::string whole = bytesOf(stored("data/forms") / name);
            const std::string text = readAll(stored("data/forms") / name).text;
            int refused = 0;
            for (int trial = 0; trial < 60; ++trial) {
                std::string bytes = whole;
                char& byte = bytes[20 + random.below(static_cast<int>(whole.size()) - 20)];
                byte = static_cast<char>(byte ^ (1 << random.below(8)));
                const fs::path file = scratch.write(name, bytes);
                // Also when only its start is wanted.
                const bool seen =
                    errorOf([&] { DocumentReader({file}, {}).nextDocument(); }).contains("damaged");
                QVERIFY2(seen || readAll(file).text == text, name);
                refused += seen ? 1 : 0;
            }
            QCOMPARE_GE(refused, 55);
        }
    }

    void theFieldIsNamedWhereItIsNotObvious()
    {
        const Scratch scratch;
        const fs::path table = stored("data/fields.parquet");
        VERIFY_ERROR(readAll(table), R"(Give one of "title", "body", "meta")");
        VERIFY_ERROR(readAll(table, "page"), "no field \"page\"");
        for (const char* field : {"body", "Body", "meta.page"}) {
            const Reading reading = readAll(table, field);
            QCOMPARE(reading.text, bytesOf(stored("data/joined.txt")));
            QVERIFY(mentions(reading.notes, "1 record had no text"));
        }
        VERIFY_ERROR(readAll(scratch.write("a.jsonl", R"({"a": "x", "b": "y"})")), "not clear which field");
        VERIFY_ERROR(readAll(scratch.write("a.json", R"([{"a": "x", "b": "y"}])")), "not clear which field");
        VERIFY_ERROR(readAll(scratch.write("a.jsonl", R"({"text": [1, 2]})")), "must be text");
        VERIFY_ERROR(readAll(scratch.write("a.jsonl", R"({"messages": [{"content": "x"}]})")),
                     R"(both "role" and "content")");
        const Reading only = readAll(scratch.write("a.jsonl", R"({"id": 1, "story": "x"})"));
        QCOMPARE(only.text, "x");
        QVERIFY(mentions(only.notes, "each record's \"story\""));
    }

    void markupIsNeverMeasuredAsProse()
    {
        const Scratch scratch;
        for (const auto& [name, bytes, words] : std::vector<std::array<std::string, 3>>{
                 {"a.rtf", "{\\rtf1\\ansi Hello}", "an RTF document"},
                 {"rich.txt", "{\\rtf1\\ansi Hello}", "Save it as plain text"},
                 {"a.pdf", "%PDF-1.7", "pdftotext"},
                 {"a.xlsx", "PK\3\4", "Save it as CSV"},
                 {"a.docx", "PK\3\4", "word processor"},
                 {"page", "\n<!DOCTYPE html><p>Hello", "markup"},
                 {"a.xml", "<p>Hello</p>", "markup"},
                 {"a.json", R"({"name": "x"})", "JSON with no records"},
                 {"b.json", "My records\n[]", "line 1"},
                 {"a.parquet", "version https://git-lfs", "git lfs pull"}})
            VERIFY_ERROR(readAll(scratch.write(name, bytes)), QString::fromStdString(words));
        QVERIFY(mentions(readAll(scratch.write("c.txt", "{\"a\": 1}\n{\"a\": 2}")).notes, "as it stands"));
        for (const char* prose :
             {"[1] A footnote, {and} prose.", "<html> opens a page", "# Notes\n\n[1] One"}) {
            const Reading reading = readAll(scratch.write("e.txt", prose));
            QVERIFY(reading.text == prose && reading.notes.empty());
        }
    }

    void cardsAndLicencesBesideTheDataAreLeftOut()
    {
        for (const char* data :
             {"forms/zstd.parquet", "forms/commented.jsonl", "forms/plain.csv", "joined.txt"}) {
            const Scratch scratch;
            for (const char* name : {"README.md", "LICENSE", "Licence.txt", "index.html"})
                scratch.write(name, "About this data set");
            fs::copy(stored("data") / data, scratch.path());
            const Reading reading = readAll(scratch.path());
            QCOMPARE(reading.text, bytesOf(stored("data/joined.txt")));
            QVERIFY(mentions(reading.notes, "README.md describes the data") &&
                    mentions(reading.notes, "index.html was left out"));
            QCOMPARE(readAll(scratch / "README.md").text, "About this data set");
        }
    }

    void aTableThatIsAmbiguousNamesTheCause()
    {
        const Scratch scratch;
        const auto read = [&](const char* name, const std::string& bytes, const std::string& field = {}) {
            return readAll(scratch.write(name, bytes), field).text;
        };
        const std::string reviews = "Reviews of 2024\ntitle;review\nA;Good, in parts\nB;Bad\n";
        VERIFY_ERROR(read("a.csv", reviews), R"(one of "title", "review")");
        QCOMPARE(read("a.csv", reviews, "Review"), "Good, in parts\n\nBad");
        QCOMPARE(read("a.csv", "```csv\nid, text\n1, One\n2, \"A \"\"two\"\"\"\n```\n"), "One\n\nA \"two\"");
        QCOMPARE(read("a.csv", "kind,text\ntext,Hello\n"), "Hello");
        QCOMPARE(read("a.csv", "text\nThe word, text\n"), "The word, text");
        QCOMPARE(read("a.tsv", "id\ttext\n1\t\"No,\" she said\n2\t\"Yes\n"), "\"No,\" she said\n\n\"Yes");
        QCOMPARE(read("a.csv", "Instruction,Input,Output\nHi,,Ho\n"), "user: Hi\nassistant: Ho");
        VERIFY_ERROR(read("a.csv", "id,text\n1,One, two\n"), "does not fit the header");
        VERIFY_ERROR(read("a.csv", "id,text\n1,\"One\n2,Two\n"), "never closed");
        VERIFY_ERROR(read("a.csv", "text,text\na,b\n"), "two of its columns");
        VERIFY_ERROR(read("a.csv", "text\n\"" + std::string(45'000'000, 'a')), "limit of 20");
        VERIFY_ERROR(read("a.csv", "messages\n\"[{'role': 'user', 'content': 'Hi'}]\"\n"),
                     "as Python prints it");
    }

    void onlyTheFilesThatWereUsedAreNamed()
    {
        const Scratch scratch;
        const fs::path words = scratch.write("words.txt", "A few words.");
        const fs::path joined = stored("data/joined.txt");
        QCOMPARE(make({.files = {joined, words}, .length = 256, .sequences = 2}).description, "joined.txt");
        QCOMPARE(make({.files = {words, joined, words}, .length = 256, .sequences = 2}).description,
                 "words.txt, joined.txt");
        QCOMPARE(make({.files = {joined, words}, .length = 256, .sequences = 500}).description,
                 "joined.txt, words.txt");
    }

    void paddingIsRefusedByName()
    {
        const Scratch scratch;
        const std::string ids = " 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 ";
        const auto read = [&](const std::string& row, std::optional<int> length = {}) {
            return make(
                {.kind = InputKind::TokenIds, .files = {scratch.write("a.txt", row)}, .length = length});
        };
        VERIFY_ERROR(read(ids + "0 0 0"), "ends with the id 0 3 times over, which is padding");
        VERIFY_ERROR(read("0 0 0" + ids), "starts with the id 0");
        QCOMPARE(read(ids + "0 0 0", 18).length, 18);
        QCOMPARE(read("0" + ids + "7 7 7 0").length, 23);
    }

    void theTokensAreThoseOfAutoTokenizer_data() { addRowsFor("companions"); }

    void theTokensAreThoseOfAutoTokenizer()
    {
        QFETCH(const std::string, name);
        const json::value expected = parseJson(bytesOf(stored("companions") / name / "expected.json"), "");
        const TextFormat format = textFormatOf(stored("companions") / name);
        const TokenIds ids = format.tokenizer->encode(expected.at("text").as_string());
        QCOMPARE(toJsonText(json::array(ids.begin(), ids.end())), toJsonText(expected.at("ids")));
        for (const json::value& chat : expected.at("chats").as_array())
            QCOMPARE(ChatWriter(format).write({chat.at("conversation").as_object()}),
                     std::string(chat.at("text").as_string()));
    }

    void readsOnlyAsMuchAsTheRunUses()
    {
        const Scratch scratch;
        const InputRequest small{.files = {stored("data/long.parquet")}, .length = 256, .sequences = 2};
        QCOMPARE(make(small).digest,
                 make({.files = {stored("data/joined.txt")}, .length = 256, .sequences = 2}).digest);
        VERIFY_ERROR(readAll(small.files[0]), "damaged or truncated");

        std::string lines;
        while (lines.size() < 600'000)
            lines += "{\"text\": \"the terms and conditions\"}\n";
        fs::resize_file(scratch.write("huge.jsonl", lines), 50'000'000'000);
        QCOMPARE(make({.files = {scratch / "huge.jsonl"}, .length = 256, .sequences = 2}).sequences, 2);
    }

    void eachSequenceCanBeTheStartOfADocument()
    {
        const auto tokenizer = loadTokenizer(oracleFolder("tiny") / "llama");
        TokenIds expected;
        int tooShort = 0;
        for (const json::value texts = parseJson(bytesOf(stored("data/forms/texts.json")), "");
             const json::value& text : texts.as_array()) {
            const TokenIds ids = tokenizer->encode(text.as_string());
            if (expected.size() < 500)
                tooShort += ids.size() < 100 ? 1 : 0;
            if (expected.size() < 500 && ids.size() >= 100)
                expected.insert(expected.end(), ids.begin(), ids.begin() + 100);
        }
        InputRequest request{
            .files = {stored("data/forms/zstd.parquet")}, .length = 100, .sequences = 5, .perDocument = true};
        QCOMPARE(make(request).ids, expected);
        QVERIFY(tooShort > 0 && mentions(m_notes, formatted("{} of the {} that were read were too short",
                                                            tooShort, tooShort + 5)));
        request.length = 2000;
        VERIFY_ERROR(make(request), "all 60 documents are too short");
    }

    void aBosThatTheTemplateLeavesOutIsAdded()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(oracleFolder("tiny") / "llama", "model");
        const auto starts = [&](Bos bos, InputKind kind = InputKind::Text,
                                const std::vector<fs::path>& files = {}) {
            const TokenIds ids =
                make({.kind = kind, .files = files, .length = 64, .sequences = 2, .bos = bos}, folder).ids;
            return formatted("{}{}{}", ids[0] == 0 ? "B" : "-", ids[1] == 0 ? "B" : "-",
                             ids[64] == 0 ? "B" : "-");
        };
        QCOMPARE(starts(Bos::Auto), "---");
        QCOMPARE(starts(Bos::On), "B-B");
        QCOMPARE(starts(Bos::On, InputKind::Random), "B-B");
        setKeys(folder / "tokenizer_config.json", {{"add_bos_token", true}, {"bos_token", "<|endoftext|>"}});
        setKeys(folder / "config.json", {{"bos_token_id", nullptr}});
        QCOMPARE(starts(Bos::Auto), "B-B");
        QVERIFY(mentions(m_notes, "add_bos_token asks for it"));
        const fs::path marked = scratch.write("a.txt", "<|endoftext|>" + bytesOf(stored("data/joined.txt")));
        QCOMPARE(starts(Bos::Auto, InputKind::Text, {marked}), "B-B");
        QCOMPARE(starts(Bos::Off, InputKind::Text, {marked}), "---");
        setKeys(folder / "tokenizer_config.json", {{"bos_token", nullptr}});
        QCOMPARE(starts(Bos::Auto), "---");
        QVERIFY(mentions(m_notes, "names none"));
        VERIFY_ERROR(starts(Bos::On), "names no BOS token");
    }
};

QTEST_GUILESS_MAIN(TestDataSets)
#include "test_data_sets.moc"
