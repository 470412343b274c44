#include "core/corpus/layout.h"

#include "core/base/error.h"
#include "core/checkpoint/folder.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>

namespace ga {
namespace {

/// A name with dots in it is a field of its own, or else a path.
JsonView fieldOf(const JsonView& record, const std::string& path)
{
    const std::size_t dot = path.find('.');
    if (!record || dot == std::string::npos || record[path].exists())
        return record[path];
    const JsonView outer = record[path.substr(0, dot)];
    return outer.exists() && !outer ? outer : fieldOf(outer, path.substr(dot + 1)); // null inside null
}

std::string contextKey(const json::object& record)
{
    return keyAmong(record, {"input", "context"});
}

void collect(const JsonView& view, const JsonView& record, std::vector<Document>& documents)
{
    const json::value& value = view.raw();
    const json::value inner =
        value.is_string() && value.get_string().starts_with('[') ? unquoted(value) : nullptr;
    // pandas writes a column as an object whose keys are the rows' numbers.
    const auto isRow = [](const auto& member) {
        return member.key().find_first_not_of("0123456789") == std::string::npos;
    };
    if (isConversation(value) || isConversation(inner)) {
        Conversation conversation;
        addTurns(conversation, value.is_string() ? JsonView(inner, "a conversation") : view, "");
        addSurroundings(conversation, record);
        documents.emplace_back(std::move(conversation));
    } else if (value.is_string() && (value.get_string().starts_with("[{'role':") ||
                                     value.get_string().starts_with("[{'content':") ||
                                     value.get_string().starts_with("[{'from':"))) {
        view.reject("is a conversation as Python prints it. Save it as JSON, as with to_json()");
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

std::vector<std::string> Layout::columns(const json::object& record) const
{
    std::vector<std::string> keys = surroundingKeys(record);
    keys.insert(keys.end(), {field, field.substr(0, field.find('.'))});
    if (!prompt.empty())
        keys.insert(keys.end(), {prompt, answer, contextKey(record), thoughtKey(record)});
    return keys;
}

std::string Layout::describe() const
{
    if (!prompt.empty())
        return formatted("Each record's \"{}\" and \"{}\" were read as a user's turn and the answer to it. "
                         "Name a text field to read one alone.",
                         prompt, answer);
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
    const std::string prompt = keyAmong(*object, {"instruction", "prompt", "question", "query"});
    const std::string answer = keyAmong(*object, {"output", "completion", "response", "chosen", "answer"});
    if (!prompt.empty() && !answer.empty())
        return Layout{{}, prompt, answer};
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
    const json::object& fields = record.object();
    Conversation conversation;
    Conversation answer;
    addTurns(answer, record[layout.answer], "assistant");
    json::array& answers = answer.value["messages"].as_array();
    if (const JsonView thought = record[thoughtKey(fields)];
        thought && thought.raw().is_string() && !answers.empty()) {
        for (const char* key : {"reasoning_content", "thinking"})
            answers.back().as_object().emplace(key, plainText(thought));
    }
    // An answer that is a whole conversation has the prompt in it.
    const json::value nothing;
    const bool asks = !record[layout.prompt].raw().is_null() &&
                      (answers.empty() || answers.front().at("role") == "assistant");
    addTurns(conversation, asks ? record[layout.prompt] : JsonView(nothing, ""), "user");
    json::array& messages = conversation.value["messages"].as_array();
    if (const JsonView context = record[contextKey(fields)]; context && context.raw() != "") {
        if (messages.empty())
            addTurns(conversation, context, "user");
        else
            messages.back().at("content").as_string().append(
                "\n\n" + (context.raw().is_string() ? plainText(context) : toJsonText(context.raw())));
    }
    messages.insert(messages.end(), answers.begin(), answers.end());
    conversation.media += answer.media;
    if (!messages.empty()) {
        addSurroundings(conversation, record);
        documents.emplace_back(std::move(conversation));
    }
    return documents;
}

} // namespace ga
