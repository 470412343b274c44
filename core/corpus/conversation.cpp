#include "core/corpus/conversation.h"

#include "core/base/error.h"
#include "core/tokenizer/unicode.h"

#include <QRegularExpression>
#include <QString>

#include <algorithm>

namespace ga {
namespace {

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names)
{
    return std::ranges::count(names, name) > 0;
}

std::string roleKey(const json::object& message)
{
    return keyAmong(message, {"role", "from", "speaker"});
}

std::string contentKey(const json::object& message)
{
    return keyAmong(message, {"content", "value", "text"});
}

json::array& messagesOf(Conversation& conversation)
{
    return conversation.value.emplace("messages", json::array()).first->value().as_array();
}

std::string usualRole(const std::string& role)
{
    if (isAmong(role, {"human", "prompter"}))
        return "user";
    if (isAmong(role, {"gpt", "chatgpt", "bot", "model"}))
        return "assistant";
    return isAmong(role,
                   {"observation", "function", "function_response", "function-response", "tool_response"})
               ? "tool"
               : role;
}

/// From an object with a name and arguments.
json::value callOf(const JsonView& call)
{
    const JsonView arguments = call[keyAmong(call.object(), {"arguments", "input", "parameters"})];
    json::object whole{{"type", "function"},
                       {"function",
                        {{"name", call["name"].text()},
                         {"arguments", arguments ? unquoted(arguments.raw()) : json::object()}}}};
    if (call["id"])
        whole["id"] = call["id"].raw();
    return whole;
}

void addCall(json::object& message, const JsonView& call)
{
    if (!message["tool_calls"].is_array())
        message["tool_calls"] = json::array();
    message["tool_calls"].get_array().push_back(callOf(call));
}

/// Gives a message its content. The result of a tool among the parts becomes a message of its own.
void readContent(const JsonView& content, json::object& message, Conversation& conversation)
{
    if (!content || !content.raw().is_array()) {
        message["content"] = content ? plainText(content) : "";
        return;
    }
    std::string text;
    std::string thought;
    json::array parts;
    for (const JsonView& part : content.items()) {
        const std::string type = part.raw().is_string() ? "text" : part["type"].textOr("text");
        if (isAmong(type, {"text", "input_text", "output_text", "refusal"})) {
            const std::string own =
                plainText(part.raw().is_string() ? part : part[type == "refusal" ? type : "text"]);
            text += own;
            parts.push_back({{"type", "text"}, {"text", own}});
        } else if (isAmong(type, {"thinking", "reasoning"})) {
            json::object inner;
            readContent(part[keyAmong(part.object(), {"thinking", "reasoning", "text", "content"})], inner,
                        conversation);
            thought += inner["content"].as_string();
            parts.push_back({{"type", "thinking"}, {"thinking", inner["content"]}});
        } else if (isAmong(type, {"tool_use", "tool_call", "function_call"})) {
            addCall(message, part["function"] ? part["function"] : part);
        } else if (type == "tool_result") {
            json::object result{{"role", "tool"}};
            if (part["tool_use_id"])
                result["tool_call_id"] = part["tool_use_id"].raw();
            readContent(part["content"], result, conversation);
            messagesOf(conversation).push_back(std::move(result));
        } else if (QString::fromStdString(type).contains(
                       QRegularExpression("image|audio|video|file|document"))) {
            ++conversation.media;
        } else {
            part["type"].reject(formatted("is {}, a kind of content that is not known", text::excerpt(type)));
        }
    }
    message["content"] = text;
    if (thought.empty())
        return;
    message[partsKey] = std::move(parts);
    message["reasoning_content"] = thought;
    message["thinking"] = thought;
}

void addMessage(Conversation& conversation, const JsonView& view)
{
    json::object message = view.object();
    const std::string role = roleKey(message);
    const std::string content = contentKey(message);
    const std::string who = usualRole(text::lowercase(view[role.empty() ? "role" : role].text()));
    message.erase(role);
    message.erase(content);
    message["role"] = who;
    const std::size_t before = messagesOf(conversation).size();
    readContent(view[content], message, conversation);
    if (view["tool_calls"])
        message["tool_calls"] = unquoted(view["tool_calls"].raw());
    if (const JsonView call = view["function_call"]; call.isOn())
        addCall(message, call);
    if (isAmong(who, {"function_call", "function-call", "tool_call"})) {
        const json::value calls = unquoted(message["content"]);
        if (calls.is_string())
            view[content].reject("must be a tool's call in JSON, with a name and arguments");
        for (const json::value& call : calls.is_array() ? calls.get_array() : json::array(1, calls))
            addCall(message, JsonView(call, "a tool's call"));
        message[writtenCallKey] = json::value(message["content"]);
        message["content"] = "";
        message["role"] = "assistant";
    }
    if (messagesOf(conversation).size() == before || message["content"] != "")
        messagesOf(conversation).push_back(std::move(message));
}

JsonView fieldAmong(const JsonView& record, std::initializer_list<std::string_view> names)
{
    return record[keyAmong(record.object(), names)];
}

/// Alpaca's earlier turns are pairs of a question and its answer.
void addHistory(Conversation& conversation, const JsonView& history)
{
    Conversation earlier;
    const json::value turns = unquoted(history.raw());
    if (!turns.is_array())
        history.reject("must be a list of earlier turns");
    if (isConversation(turns))
        addTurns(earlier, JsonView(turns, "the history"), "");
    for (const json::value& pair : isConversation(turns) ? json::array() : turns.get_array()) {
        if (!pair.is_array() || pair.get_array().size() != 2)
            history.reject("must hold pairs of a question and its answer");
        addTurns(earlier, JsonView(pair.at(0), "the history"), "user");
        addTurns(earlier, JsonView(pair.at(1), "the history"), "assistant");
    }
    json::array& messages = messagesOf(conversation);
    messages.insert(messages.begin() + (messages.front().at("role") == "system" ? 1 : 0),
                    messagesOf(earlier).begin(), messagesOf(earlier).end());
}

} // namespace

std::string keyAmong(const json::object& object, std::initializer_list<std::string_view> names)
{
    for (const std::string_view name : names) {
        if (object.contains(name))
            return std::string(name);
        for (const auto& member : object) {
            if (member.key().size() == name.size() && text::lowercase(member.key()) == text::lowercase(name))
                return member.key();
        }
    }
    return {};
}

std::string thoughtKey(const json::object& record)
{
    return keyAmong(record, {"reasoning_content", "reasoning", "thinking"});
}

bool isMessage(const json::value& value)
{
    // A record of mail or of speeches may have such fields too, among many others.
    const json::object* object = value.if_object();
    return object && !roleKey(*object).empty() && !contentKey(*object).empty() &&
           (roleKey(*object) == "role" || object->size() <= 3);
}

bool isConversation(const json::value& value)
{
    return value.is_array() && !value.get_array().empty() && isMessage(value.get_array()[0]);
}

std::string plainText(const JsonView& text)
{
    std::string bytes = text.text();
    return bytes.find('\r') == std::string::npos
               ? bytes
               : QString::fromStdString(bytes).replace("\r\n", "\n").replace('\r', '\n').toStdString();
}

json::value unquoted(const json::value& value)
try {
    const std::string_view text = value.is_string() ? text::withoutLeadingSpace(value.get_string()) : "";
    return text.starts_with('[') || text.starts_with('{') ? parseJson(text, "") : value;
} catch (const Error&) {
    return value;
}

void addTurns(Conversation& conversation, const JsonView& turns, const char* role)
{
    if (turns && isConversation(turns.raw())) {
        for (const JsonView& message : turns.items())
            addMessage(conversation, message);
        return;
    }
    json::object message{{"role", role}};
    readContent(turns, message, conversation);
    if (json::array& messages = messagesOf(conversation); message.size() > 2 || message["content"] != "")
        messages.push_back(std::move(message));
}

std::vector<std::string> surroundingKeys(const json::object& record)
{
    std::vector<std::string> keys;
    for (const char* name :
         {"system", "system_prompt", "history", "tools", "functions", "documents", "chat_template_kwargs"})
        keys.push_back(keyAmong(record, {name}));
    return keys;
}

void addSurroundings(Conversation& conversation, const JsonView& record)
{
    if (!record.raw().is_object())
        return;
    const auto isGiven = [](const JsonView& field) { return field.isOn() && field.raw() != ""; };
    if (const JsonView history = fieldAmong(record, {"history"});
        isGiven(history) && history.raw() != messagesOf(conversation))
        addHistory(conversation, history);
    json::array& messages = messagesOf(conversation);
    if (const JsonView system = fieldAmong(record, {"system", "system_prompt"});
        isGiven(system) && system.raw().is_string() && messages.front().at("role") != "system")
        messages.insert(messages.begin(), json::object{{"role", "system"}, {"content", plainText(system)}});

    if (const JsonView options = fieldAmong(record, {"chat_template_kwargs"}); isGiven(options)) {
        const json::value values = unquoted(options.raw());
        if (!values.is_object())
            options.reject("must be an object, or a text of JSON that holds one");
        conversation.value.insert(values.get_object().begin(), values.get_object().end());
    }
    for (const auto& [variable, field] : {std::pair("tools", fieldAmong(record, {"tools", "functions"})),
                                          {"documents", fieldAmong(record, {"documents"})}}) {
        json::value list = isGiven(field) ? unquoted(field.raw()) : json::array();
        if (list.is_string())
            field.reject("must be a list, or a text of JSON that holds one");
        if (!list.is_array())
            list = json::array(1, list);
        for (json::value& item : list.get_array())
            item = unquoted(item);
        if (!list.get_array().empty())
            conversation.value[variable] = std::move(list);
    }
}

} // namespace ga
