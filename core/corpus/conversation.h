#pragma once

#include "core/base/json.h"

/// From the ways in which data sets write a conversation to the one that chat templates take.
namespace ga {

/// An object with "messages", each of which has a "role" and a text as its "content". Its other members, such
/// as "tools", are further variables for the template.
struct Conversation {
    json::object value;
    int media = 0; ///< how many images, sounds and files were left out
};

/// A message keeps its parts under this key too if some are thoughts, for the templates that take them so.
constexpr const char* partsKey = "content as parts";
/// A call that was stored as text keeps that text under this key, for the templates that know no calls.
constexpr const char* writtenCallKey = "call as text";

/// The first of these that the object has, as it spells it. The letter case need not agree.
std::string keyAmong(const json::object& object, std::initializer_list<std::string_view> names);

/// The key under which a record or a message keeps its reasoning; empty if it has none.
std::string thoughtKey(const json::object& record);

bool isMessage(const json::value& value);
bool isConversation(const json::value& value);
/// Line ends inside a record are made plain as those of a file are.
std::string plainText(const JsonView& text);
/// A list or an object is often stored as a text of JSON. Any other value is returned as it is.
json::value unquoted(const json::value& value);

/// `turns` is a list of messages, or the text of one by `role`.
void addTurns(Conversation& conversation, const JsonView& turns, const char* role);
/// Adds what the record has beside its turns: a system prompt, earlier turns, tools and the template's
/// options.
void addSurroundings(Conversation& conversation, const JsonView& record);
/// The keys of a record that addSurroundings() reads.
std::vector<std::string> surroundingKeys(const json::object& record);

} // namespace ga
