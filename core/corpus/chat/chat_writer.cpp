#include "core/corpus/chat/chat_writer.h"

#include "core/base/error.h"
#include "core/corpus/chat/template.h"
#include "core/tokenizer/unicode.h"

#include <boost/json/serialize.hpp>

#include <algorithm>
#include <utility>

namespace ga {
namespace {

std::string plainLines(const json::object& conversation)
{
    std::string text;
    const auto add = [&](std::string_view label, const json::value& value) {
        text += formatted("{}{}: {}", text.empty() ? "" : "\n", label,
                          value.is_string() ? std::string(value.get_string()) : json::serialize(value));
    };
    for (const char* key : {"tools", "documents"}) {
        if (const json::value* list = conversation.if_contains(key))
            add(key, *list);
    }
    for (const json::value& each : conversation.at("messages").get_array()) {
        const JsonView message(each, "a message");
        if (const JsonView thought = message[thoughtKey(each.get_object())]; thought && thought.raw() != "")
            add("thinking", thought.raw());
        if (!message["tool_calls"].isOn() || message["content"].raw() != "")
            add(message["role"].text(), message["content"].raw());
        if (message["tool_calls"].isOn())
            add("tool call",
                (message[writtenCallKey] ? message[writtenCallKey] : message["tool_calls"]).raw());
    }
    return text;
}

template <typename Change>
json::object withEachMessage(json::object variables, const Change& change)
{
    for (json::value& message : variables["messages"].as_array())
        change(message.as_object());
    return variables;
}

/// OpenAI's format has a call's arguments as a text of JSON, where most templates want an object.
void unquoteArguments(json::object& message)
{
    json::value* calls = message.if_contains("tool_calls");
    for (std::size_t index = 0; calls && calls->is_array() && index < calls->get_array().size(); ++index) {
        boost::system::error_code absent;
        if (json::value* arguments = calls->get_array()[index].find_pointer("/function/arguments", absent))
            *arguments = unquoted(*arguments);
    }
}

} // namespace

ChatWriter::ChatWriter(const TextFormat& format, std::string owner)
    : m_usual{format.chatTemplate}, m_forTools{format.toolTemplate}, m_obstacle(format.templateObstacle),
      m_owner(std::move(owner))
{
    for (const auto& [name, token] : format.specialTokens)
        m_tokens[name] = token;
}

ChatWriter ChatWriter::plain()
{
    ChatWriter writer;
    writer.m_askedForPlain = true;
    return writer;
}

std::string ChatWriter::render(Template& chosen, json::object variables) const
{
    if (!chosen.parsed)
        chosen.parsed = std::make_shared<const jinja::Node>(jinja::parse(chosen.source));
    // What transformers gives a template.
    variables.insert(m_tokens.begin(), m_tokens.end());
    variables.insert({{"add_generation_prompt", false}, {"tools", nullptr}, {"documents", nullptr}});
    return jinja::render(*chosen.parsed, variables);
}

// A part is kept if the text differs without it. Each kind is tried once.
void ChatWriter::checkAllIsKept(Template& chosen, const json::object& variables, const std::string& text)
{
    const auto keeps = [&](const std::string& kind, const json::object& without) {
        const auto differs = [&] {
            try {
                return render(chosen, without) != text;
            } catch (const Error&) {
                return true;
            }
        };
        return differs() && chosen.kept.insert(kind).second;
    };
    for (const json::value& each : variables.at("messages").get_array()) {
        const JsonView message(each, "a message");
        const std::string role = message["role"].text();
        const auto changeTurns = [&](json::object& turn) {
            if (turn["role"] == json::string_view(role))
                turn["content"] = "?" + json::serialize(turn["content"]);
        };
        if (role != "user" && role != "assistant" && !chosen.kept.contains(role) &&
            !keeps(role, withEachMessage(variables, changeTurns)))
            fail("leaves out the turns of the role {}", text::excerpt(role));
        if (message["tool_calls"].isOn() && !chosen.kept.contains("tool_calls") &&
            !keeps("tool_calls",
                   withEachMessage(variables, [](json::object& turn) { turn.erase("tool_calls"); })))
            fail("leaves out the calls of tools");
    }
    if (variables.contains("tools") && !m_toolsUnused && !chosen.kept.contains("tools")) {
        json::object without = variables;
        without.erase("tools");
        m_toolsUnused = !keeps("tools", without);
    }
}

std::string ChatWriter::withTemplate(Template& chosen, json::object variables)
{
    const auto mentions = [&](const char* words) { return chosen.source.find(words) != std::string::npos; };
    const bool takesParts = (mentions("== 'thinking'") || mentions("== \"thinking\"")) && mentions("type");
    const bool takesCalls = mentions("tool_calls");
    variables = withEachMessage(std::move(variables), [&](json::object& message) {
        if (takesParts && message.contains(partsKey)) {
            message["content"] = json::value(message[partsKey]);
            message.erase("reasoning_content");
            message.erase("thinking");
        }
        if (!takesCalls && message.contains(writtenCallKey)) {
            message["content"] = json::value(message[writtenCallKey]);
            message.erase("tool_calls");
        }
        message.erase(partsKey);
        message.erase(writtenCallKey);
    });
    std::string text;
    try {
        text = render(chosen, variables);
    } catch (const Error&) {
        const json::object asGiven = std::exchange(variables, withEachMessage(variables, unquoteArguments));
        if (variables == asGiven)
            throw;
        text = render(chosen, variables);
    }
    checkAllIsKept(chosen, variables, text);
    return text;
}

std::string ChatWriter::write(const Conversation& conversation)
try {
    m_media += conversation.media;
    Template& chosen =
        conversation.value.contains("tools") && !m_forTools.source.empty() ? m_forTools : m_usual;
    if (chosen.source.empty() && !m_obstacle.empty())
        throw Error(m_obstacle);
    (chosen.source.empty() ? m_plain : m_rendered) = true;
    return chosen.source.empty() ? plainLines(conversation.value) : withTemplate(chosen, conversation.value);
} catch (const Error& problem) {
    fail({Remedy::Setting::PlainChat, "the conversations as \"role: text\" lines"},
         "{} chat template {:.200}.", m_owner, problem.cause());
}

std::vector<std::string> ChatWriter::notes() const
{
    std::vector<std::string> notes;
    if (m_rendered)
        notes.push_back(formatted("The conversations were written with {} chat template{}.", m_owner,
                                  m_toolsUnused ? ", which has no place for their lists of tools" : ""));
    if (m_plain)
        notes.push_back(formatted("The conversations were written as plain \"role: text\" lines, as {}.",
                                  m_askedForPlain ? "asked" : "the model has no chat template"));
    if (m_media > 0)
        notes.push_back(formatted("{} of their parts {} left out, being images, sounds or files.", m_media,
                                  m_media == 1 ? "was" : "were"));
    return notes;
}

} // namespace ga
