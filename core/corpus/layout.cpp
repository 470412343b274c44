#include "core/corpus/layout.h"

#include "core/base/error.h"
#include "core/checkpoint/folder.h"
#include "core/tokenizer/unicode.h"

#include <QString>

#include <algorithm>

namespace ga {
namespace {

using Names = std::initializer_list<std::string_view>;

/// The first of these that the object has, as it spells it. The letter case need not agree.
std::string keyAmong(const json::object& object, Names names)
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

std::string roleKey(const json::object& message)
{
    return keyAmong(message, {"role", "from", "speaker"});
}

std::string contentKey(const json::object& message)
{
    return keyAmong(message, {"content", "value", "text"});
}

bool isConversation(const json::value& value)
{
    return value.is_array() && !value.get_array().empty() && isMessage(value.get_array()[0]);
}

/// A name with dots in it is a field of its own, or else a path.
JsonView fieldOf(const JsonView& record, const std::string& path)
{
    const std::size_t dot = path.find('.');
    if (!record || dot == std::string::npos || record[path].exists())
        return record[path];
    const JsonView outer = record[path.substr(0, dot)];
    return outer.exists() && !outer ? outer : fieldOf(outer, path.substr(dot + 1)); // null inside null
}

/// Line ends inside a record are made plain as those of a file are.
std::string plainText(const JsonView& text)
{
    std::string bytes = text.text();
    return bytes.find('\r') == std::string::npos
               ? bytes
               : QString::fromStdString(bytes).replace("\r\n", "\n").replace('\r', '\n').toStdString();
}

/// A content may be a list of parts, of which only the texts are kept.
std::string contentOf(const JsonView& content)
{
    if (!content || !content.raw().is_array())
        return content ? plainText(content) : "";
    std::string joined;
    for (const JsonView& part : content.items())
        joined += part.raw().is_string() ? plainText(part) : contentOf(part["text"]);
    return joined;
}

json::object messageOf(const JsonView& view)
{
    json::object message = view.object();
    const std::string role = roleKey(message);
    const std::string content = contentKey(message);
    std::string who = text::lowercase(view[role.empty() ? "role" : role].text());
    if (who == "human" || who == "prompter")
        who = "user";
    if (who == "gpt" || who == "chatgpt" || who == "bot" || who == "model")
        who = "assistant";
    message.erase(role);
    message.erase(content);
    message["role"] = who;
    message["content"] = contentOf(view[content]);
    return message;
}

/// `part` is a list of messages, or the text of one by `role`.
void addTurns(json::array& messages, const JsonView& part, const char* role)
{
    if (part && isConversation(part.raw())) {
        for (const JsonView& message : part.items())
            messages.push_back(messageOf(message));
    } else if (const std::string content = contentOf(part); !content.empty()) {
        messages.push_back(json::object{{"role", role}, {"content", content}});
    }
}

/// Adds what the record has beside its turns.
Conversation conversationOf(json::array messages, const JsonView& record)
{
    Conversation conversation;
    if (record.raw().is_object()) {
        const JsonView system = record[keyAmong(record.object(), {"system", "system_prompt"})];
        if (system && system.raw().is_string() && !system.text().empty() &&
            messages.front().at("role") != "system")
            messages.insert(messages.begin(),
                            json::object{{"role", "system"}, {"content", plainText(system)}});
        if (record["tools"].isOn() && record["tools"].raw().is_array())
            conversation.value["tools"] = record["tools"].raw();
    }
    conversation.value["messages"] = std::move(messages);
    return conversation;
}

/// A conversation is often stored as a text of JSON.
json::value unquoted(const json::value& value)
{
    if (const json::string* text = value.if_string();
        text && text->starts_with('[') && text->ends_with(']') && text->find("\":") != json::string::npos) {
        try {
            return parseJson(*text, "");
        } catch (const Error&) {
            return nullptr;
        }
    }
    return nullptr;
}

void collect(const JsonView& view, const JsonView& record, std::vector<Document>& documents)
{
    const json::value& value = view.raw();
    const json::value inner = unquoted(value);
    // pandas writes a column as an object whose keys are the rows' numbers.
    const auto isRow = [](const auto& member) {
        return member.key().find_first_not_of("0123456789") == std::string::npos;
    };
    if (isConversation(value) || isConversation(inner)) {
        json::array messages;
        addTurns(messages, inner.is_null() ? view : JsonView(inner, "a conversation"), "");
        documents.emplace_back(conversationOf(std::move(messages), record));
    } else if (value.is_array()) {
        for (const JsonView& item : view.items())
            collect(item, record, documents);
    } else if (value.is_object() && std::ranges::all_of(value.get_object(), isRow)) {
        for (const auto& member : value.get_object())
            collect(view[member.key()], record, documents);
    } else if (value.is_object()) {
        view.reject(R"(must be text, or a message with both "role" and "content")");
    } else if (!value.is_null()) {
        documents.emplace_back(plainText(view));
    }
}

} // namespace

bool isMessage(const json::value& value)
{
    // A record of mail or of speeches may have such fields too, among many others.
    const json::object* object = value.if_object();
    return object && !roleKey(*object).empty() && !contentKey(*object).empty() &&
           (roleKey(*object) == "role" || object->size() <= 3);
}

std::vector<std::string> Layout::columns() const
{
    return {field,  field.substr(0, field.find('.')), prompt, context, answer, "system", "system_prompt",
            "tools"};
}

std::string Layout::describe() const
{
    if (!prompt.empty())
        return formatted("Each record's \"{}\"{} and \"{}\" were read as a user's turn and the answer to it; "
                         "--text-field chooses one field.",
                         prompt, context.empty() ? "" : formatted(", \"{}\"", context), answer);
    const std::string name = text::lowercase(field);
    if (name.empty() || name == "text" || name == "messages" || name.starts_with("conversation"))
        return {};
    return formatted("The text is each record's \"{}\". Name another text field to read that instead.",
                     field);
}

std::optional<Layout> layoutOf(const json::value& record, const std::string& wanted, bool guess)
{
    const json::object* object = record.if_object();
    if (!object)
        return wanted.empty() && ((guess && record.is_string()) || isConversation(record))
                   ? std::optional(Layout())
                   : std::nullopt;
    if (!wanted.empty()) {
        if (const std::string key = keyAmong(*object, {wanted}); !key.empty())
            return Layout{key};
        const json::value* outer = object->if_contains(wanted.substr(0, wanted.find('.')));
        return outer && layoutOf(*outer, wanted.substr(wanted.find('.') + 1), false)
                   ? std::optional(Layout{wanted})
                   : std::nullopt;
    }

    if (const std::string key = keyAmong(*object, {"text", "messages", "conversations", "conversation"});
        !key.empty())
        return Layout{key};
    const std::string prompt = keyAmong(*object, {"instruction", "prompt"});
    const std::string answer = keyAmong(*object, {"output", "completion", "response", "chosen"});
    if (!prompt.empty() && !answer.empty())
        return Layout{{}, prompt, keyAmong(*object, {"input", "context"}), answer};
    if (!guess)
        return std::nullopt;
    if (const std::string key = keyAmong(*object, {"content"}); !key.empty())
        return Layout{key};
    for (const auto holdsText : {+[](const json::value& value) { return isConversation(value); },
                                 +[](const json::value& value) { return value.is_string(); }}) {
        const auto fits = [&](const auto& member) { return holdsText(member.value()); };
        if (const auto count = std::ranges::count_if(*object, fits); count > 0)
            return count == 1 ? std::optional(Layout{std::ranges::find_if(*object, fits)->key()})
                              : std::nullopt;
    }
    return std::nullopt;
}

void failWithoutLayout(const json::value& record, const std::string& wanted, const std::string& place)
{
    std::vector<std::string> fields;
    for (const auto& member : record.is_object() ? record.get_object() : json::object())
        fields.push_back(text::excerpt(member.key()));
    if (fields.empty())
        fail("{}: this record has no fields, and is not {}.", place,
             wanted.empty() ? "a text or a conversation" : "one that a text field can be taken from");
    const Remedy remedy{Remedy::Setting::TextField, "one of " + listOfNames(fields)};
    if (!wanted.empty())
        fail(remedy, "{}: there is no field {}.", place, text::excerpt(wanted));
    fail(remedy, "{}: it is not clear which field holds the text.", place);
}

std::vector<Document> documentsOf(const JsonView& record, const Layout& layout)
{
    std::vector<Document> documents;
    if (layout.prompt.empty()) {
        collect(layout.field.empty() ? record : fieldOf(record, layout.field), record, documents);
        return documents;
    }
    json::array messages;
    json::array answer;
    addTurns(answer, record[layout.answer], "assistant");
    // An answer that is a whole conversation has the prompt in it.
    if (!record[layout.prompt].raw().is_null() &&
        (answer.empty() || answer.front().at("role") == "assistant"))
        addTurns(messages, record[layout.prompt], "user");
    if (const std::string context = layout.context.empty() ? "" : contentOf(record[layout.context]);
        !context.empty() && !messages.empty())
        messages.back().at("content").as_string().append("\n\n" + context);
    messages.insert(messages.end(), answer.begin(), answer.end());
    if (!messages.empty())
        documents.emplace_back(conversationOf(std::move(messages), record));
    return documents;
}

} // namespace ga
