#include "core/corpus/chat/template.h"
#include "core/corpus/documents.h"
#include "tests/support/expect.h"
#include "tests/support/stored.h"

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

struct Reading {
    std::string text;
    std::vector<std::string> notes;
};

Reading readAll(const fs::path& path, const ChatWriter& chat = {})
{
    DocumentReader reader({path}, {}, {}, chat);
    std::string text = readDocuments(reader);
    return {std::move(text), reader.notes()};
}

/// Nothing where it fails.
std::optional<std::string> rendered(const json::value& source, json::object variables)
try {
    variables.insert({{"bos_token", "<s>"},
                      {"eos_token", "</s>"},
                      {"add_generation_prompt", false},
                      {"tools", nullptr},
                      {"documents", nullptr}});
    return jinja::render(jinja::parse(source.as_string()), variables);
} catch (const Error&) {
    return std::nullopt;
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

class TestConversations : public QObject {
    Q_OBJECT

    /// In `record`, ' stands for a quote, and ` for one inside a text.
    Reading read(QString record, const ChatWriter& chat = {}) const
    {
        return readAll(
            m_scratch.write("a.jsonl", record.replace('\'', '"').replace('`', "\\\"").toStdString()), chat);
    }

    Scratch m_scratch;
    const json::value m_published = parseJson(bytesOf(stored("templates.json")), "");

    const json::value& published(const char* name) const
    {
        return m_published.at("templates").at(name).at("source");
    }

private slots:
    void publishedTemplatesRenderAsInTransformers()
    {
        int templates = 0;
        QStringList unrendered;
        for (const auto& [name, entry] : m_published.at("templates").as_object()) {
            bool any = false;
            for (std::size_t chat = 0; chat < m_published.at("conversations").as_array().size(); ++chat) {
                const json::value& expected = entry.at("texts").at(chat);
                const auto text =
                    rendered(entry.at("source"), m_published.at("conversations").at(chat).as_object());
                any |= !expected.is_null();
                if (text)
                    QVERIFY2(expected == json::string_view(*text), std::string(name).c_str());
                else if (!expected.is_null())
                    unrendered << QString::fromStdString(name);
            }
            templates += any ? 1 : 0;
        }
        QCOMPARE_GE(templates, 70);
        QCOMPARE(unrendered, QStringList());
    }

    void nothingOfAnInstructionIsDropped()
    {
        QCOMPARE(
            read("{'instruction': 'C', 'output': 'c', 'system': 'S', 'history': [['A', 'a'], ['B', 'b']]}")
                .text,
            "system: S\nuser: A\nassistant: a\nuser: B\nassistant: b\nuser: C\nassistant: c");
        QCOMPARE(
            read("{'instruction': 'A', 'output': 'a'} {'instruction': 'B', 'input': 'more', 'output': 'b'}")
                .text,
            "user: A\nassistant: a\n\nuser: B\n\nmore\nassistant: b");
        QCOMPARE(read("{'prompt': 'A', 'reasoning': 'Hm', 'response': 'a'}").text,
                 "user: A\nthinking: Hm\nassistant: a");
        VERIFY_ERROR(read("{'instruction': 'A', 'output': 'a', 'history': ['B']}"), "must hold pairs");
    }

    void toolsAndOptionsReachTheTemplateHoweverTheyAreStored()
    {
        const ChatWriter writer =
            writerFor("{{ tools[0].name }} {{ enable_thinking }} {{ messages[0].content }}");
        for (const QString stored :
             {"'tools': [{'name': 'tide'}], 'chat_template_kwargs': {'enable_thinking': false}",
              "'tools': '[{`name`: `tide`}]', 'chat_template_kwargs': '{`enable_thinking`: false}'",
              "'functions': ['{`name`: `tide`}'], 'Chat_Template_Kwargs': {'enable_thinking': false}"})
            QCOMPARE(read("{'messages': [{'role': 'user', 'content': 'Hi'}], " + stored + '}', writer).text,
                     "tide False Hi");
        VERIFY_ERROR(read("{'messages': [{'role': 'user', 'content': 'Hi'}], 'tools': 'tide'}"),
                     "must be a list");
    }

    void aCallAndItsResultAreTheSameInEveryDialect()
    {
        const json::value& source = published("Qwen-Qwen3-0.6B");
        const QString usual = "{'messages': [{'role': 'user', 'content': 'Hi'}, {'role': 'assistant', "
                              "'content': '', 'tool_calls': [{'function': {'name': 'tide', 'arguments': "
                              "{'at': 6}}}]}, {'role': 'tool', 'content': 'Low'}]}";
        const std::string expected =
            rendered(source, parseJson(QString(usual).replace('\'', '"').toStdString(), "").as_object())
                .value();
        const QString shared =
            "{'conversations': [{'from': 'human', 'value': 'Hi'}, {'from': 'function_call', 'value': "
            "'{`name`: `tide`, `arguments`: {`at`: 6}}'}, {'from': 'observation', 'value': 'Low'}]}";
        const QString parts = "{'messages': [{'role': 'user', 'content': 'Hi'}, {'role': 'assistant', "
                              "'content': [{'type': 'tool_use', 'name': 'tide', 'input': {'at': 6}}]}, "
                              "{'role': 'user', 'content': [{'type': 'tool_result', 'content': 'Low'}]}]}";
        for (const QString& record : {usual, shared, parts})
            QCOMPARE(read(record, writerFor(source.as_string())).text, expected);

        const ChatWriter simple = writerFor("{% for m in messages %}{{ m.content }};{% endfor %}");
        QCOMPARE(read(shared, simple).text, "Hi;{\"name\": \"tide\", \"arguments\": {\"at\": 6}};Low;");
        VERIFY_ERROR(read(usual, simple), "leaves out the calls of tools");
        QVERIFY(read(usual, ChatWriter::plain()).text.find("tide") != std::string::npos);
        VERIFY_ERROR(read("[{'role': 'user', 'content': 'Hi'}, {'role': 'critic', 'content': 'No'}]",
                          writerFor(source.as_string())),
                     "leaves out the turns of the role \"critic\"");
    }

    void aThoughtReachesTheTemplateAndOtherPartsAreNamed()
    {
        const QString record = "[{'role': 'user', 'content': 'Hi'}, {'role': 'assistant', 'content': "
                               "[{'type': 'thinking', 'thinking': 'Hm'}, {'type': 'text', 'text': 'Ho'}]}]";
        for (const auto& [name, words] :
             {std::pair("Qwen-Qwen3-0.6B", "<think>\nHm\n</think>\n\nHo"),
              {"mistralai-Ministral-3-14B-Reasoning-2512", "[THINK]Hm[/THINK]Ho"}})
            QVERIFY2(read(record, writerFor(published(name).as_string())).text.find(words) !=
                         std::string::npos,
                     name);
        QVERIFY(mentions(read("[{'role': 'user', 'content': [{'type': 'image_url'}, 'Hi']}]").notes,
                         "1 of their parts was left out"));
        VERIFY_ERROR(read("[{'role': 'user', 'content': [{'type': 'smell'}]}]"),
                     "\"smell\", a kind of content that is not known");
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
                const auto text =
                    rendered(all.at("templates").at(index), all.at("conversations").at(chat).as_object());
                QCOMPARE(text ? json::value(*text) : json::value(), all.at("texts").at(index).at(chat));
            }
        }
        const json::value& texts = all.at("texts").at(0);
        QCOMPARE(readAll(stored("data/chats.parquet"), writerFor(all.at("templates").at(0).as_string())).text,
                 formatted("{}\n\n{}", texts.at(0).as_string().subview(), texts.at(1).as_string().subview()));
    }

    void aTemplateThatCannotBeFollowedStopsTheRun()
    {
        const Conversation conversation{chats().at("conversations").at(0).as_object()};
        for (const auto& [source, words] : std::map<std::string, std::string>{
                 {"{{ messages | wordwrap }}", "the filter wordwrap"},
                 {"{% include 'x' %}", "\"include\""},
                 {"{{ raise_exception('Roles must alternate') }}", "refuses them (Roles must alternate)"},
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
            VERIFY_ERROR(writerFor(source).write(conversation), QString::fromStdString(words));
            VERIFY_ERROR(writerFor(source).write(conversation), "plainChat");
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
};

QTEST_GUILESS_MAIN(TestConversations)
#include "test_conversations.moc"
