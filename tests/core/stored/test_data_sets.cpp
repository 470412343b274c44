#include "core/corpus/chat/template.h"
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

Reading readAll(const fs::path& path, const std::string& field = {}, const ChatWriter& chat = {})
{
    DocumentReader reader({path}, {}, field, chat);
    std::string text = readDocuments(reader);
    return {std::move(text), reader.notes()};
}

ChatWriter writerFor(std::string_view source)
{
    return ChatWriter({.chatTemplate = std::string(source),
                       .specialTokens = {{"bos_token", "<s>"}, {"eos_token", "</s>"}}});
}

json::value chats()
{
    return parseJson(bytesOf(stored("data/chats.json")), "");
}

constexpr std::array layouts{
    R"({"messages": [{"role": "user", "content": "Hi\n\nyou"}, {"role": "assistant", "content": "Ho"}]})",
    R"({"conversations": [{"from": "human", "value": "Hi\r\n\r\nyou"}, {"from": "gpt", "value": "Ho"}]})",
    R"([{"role": "User", "content": [{"type": "image"}, {"type": "text", "text": "Hi\n\nyou"}]}, {"role": "assistant", "content": "Ho"}])",
    R"({"id": 1, "dialogue": [{"speaker": "user", "text": "Hi\n\nyou"}, {"speaker": "bot", "text": "Ho"}]})",
    // moc cannot read escaped quotes in a raw string, so these are written by number.
    R"({"messages": "[{\u0022role\u0022: \u0022user\u0022, \u0022content\u0022: \u0022Hi\\n\\nyou\u0022}, {\u0022role\u0022: \u0022assistant\u0022, \u0022content\u0022: \u0022Ho\u0022}]"})",
    R"({"instruction": "Hi", "input": "you", "output": "Ho"})",
    R"({"prompt": "Hi\n\nyou", "completion": "Ho"})",
    R"({"prompt": [{"role": "user", "content": "Hi\n\nyou"}], "chosen": [{"role": "assistant", "content": "Ho"}], "rejected": []})"};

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
        for (const char* name : {"corpus.jsonl.gz", "corpus.JSONL.BZ2", "corpus.json.xz", "corpus.jsonl.zst",
                                 "corpus.jsonl.lz4", "plain.txt.gz", "list.json", "zstd.parquet"}) {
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

    void structuredDataIsNeverRawTextWithoutAWord()
    {
        const Scratch scratch;
        for (const auto& [name, bytes] :
             std::map<std::string, std::string>{{"a.csv", "id,text\n1,a"},
                                                {"b.json", R"({"name": "x"})"},
                                                {"c.txt", "{\"a\": 1}\n{\"a\": 2}"},
                                                {"d.json", "[1, 2]"}}) {
            const Reading reading = readAll(scratch.write(name, bytes));
            QCOMPARE(reading.text, bytes);
            QVERIFY2(mentions(reading.notes, "raw text"), name.c_str());
        }
        QVERIFY(readAll(scratch.write("e.txt", "[1] A footnote, {and} prose.")).notes.empty());
        VERIFY_ERROR(readAll(scratch.write("f.parquet", "version https://git-lfs")), "git lfs pull");

        scratch.write("set/README.md", "About this data set");
        fs::copy(stored("data/forms/zstd.parquet"), scratch / "set");
        QCOMPARE(readAll(scratch / "set").text, bytesOf(stored("data/joined.txt")));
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

    void theCommonLayoutsAreOneConversation()
    {
        const Scratch scratch;
        for (const char* record : layouts) {
            const std::string plain = "user: Hi\n\nyou\nassistant: Ho";
            const Reading reading = readAll(scratch.write("a.jsonl", formatted("{0}\n{0}\n", record)));
            QCOMPARE(reading.text, formatted("{0}\n\n{0}", plain));
            QVERIFY(mentions(reading.notes, "plain \"role: text\" lines, as the model has no chat template"));
            QCOMPARE(readAll(scratch.write("a.json", formatted("[{}]", record))).text, plain);
        }
    }

    void templatesRenderAsInTransformers()
    {
        const json::value all = chats();
        for (std::size_t index = 0; index < all.at("templates").as_array().size(); ++index) {
            for (std::size_t chat = 0; chat < all.at("conversations").as_array().size(); ++chat) {
                ChatWriter writer = writerFor(all.at("templates").at(index).as_string());
                const std::string text = writer.write({all.at("conversations").at(chat).as_object()});
                const json::value& expected = all.at("texts").at(index).at(chat);
                QCOMPARE(text, expected.is_null()
                                   ? ChatWriter().write({all.at("conversations").at(chat).as_object()})
                                   : std::string(expected.as_string()));
                QVERIFY(mentions(writer.notes(), expected.is_null() ? "Roles must alternate"
                                                                    : "with the model's chat template"));
            }
        }
        const json::value& texts = all.at("texts").at(0);
        QCOMPARE(
            readAll(stored("data/chats.parquet"), {}, writerFor(all.at("templates").at(0).as_string())).text,
            formatted("{}\n\n{}", texts.at(0).as_string().subview(), texts.at(1).as_string().subview()));
    }

    void aTemplateThatCannotBeFollowedGivesPlainLines()
    {
        const Conversation conversation{chats().at("conversations").at(0).as_object()};
        for (const auto& [source, words] : std::map<std::string, std::string>{
                 {"{{ messages | wordwrap }}", "the filter wordwrap"},
                 {"{% include 'x' %}", "\"include\""},
                 {"{{ messages }}", "a list or a dictionary as text"},
                 {"{{ ''.__class__.mro() }}", "not supported"},
                 {"{% for m in messages %}", "its end"},
                 {"{{ " + std::string(5000, '(') + " }}", "limit of 100 levels"},
                 {std::string(200'001, 'x'), "limit of 200"},
                 {"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "more work"},
                 {"{{ 'x' * 999999999 }}", "more work"},
                 {"{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
                  "more work"},
                 {"{% set n = namespace(x=[]) %}{% for a in range(99) %}{% set n.x = [n.x, n.x] %}{% endfor "
                  "%}",
                  "more work"}}) {
            ChatWriter writer = writerFor(source);
            QVERIFY(writer.write(conversation).starts_with("user: "));
            QVERIFY2(mentions(writer.notes(), words), writer.notes().at(0).c_str());
        }
    }

    void aDamagedTemplateGivesTextOrAnError()
    {
        const json::value all = chats();
        Random random(11);
        int rendered = 0;
        for (int trial = 0; trial < 1500; ++trial) {
            std::string source(all.at("templates").at(trial % 5).as_string());
            const int size = static_cast<int>(source.size());
            source.replace(random.below(size), random.below(6),
                           source.substr(random.below(size), random.below(6)));
            rendered +=
                errorOf([&] {
                    jinja::render(jinja::parse(source), all.at("conversations").at(trial % 3).as_object());
                }).isEmpty()
                    ? 1
                    : 0;
        }
        QVERIFY(rendered > 100 && rendered < 1400);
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
