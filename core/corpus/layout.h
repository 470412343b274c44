#pragma once

#include "core/corpus/conversation.h"

#include <variant>

/// Where in a data set's records the text is.
namespace ga {

using Document = std::variant<std::string, Conversation>;

/// The fields that are read of each record. With none, the record itself is a text or a list of messages.
struct Layout {
    std::string field;  ///< holds texts or a conversation; dots lead into nested objects
    std::string prompt; ///< or these two make a turn and its answer
    std::string answer;

    /// Those of a record's own fields that are needed.
    std::vector<std::string> columns(const json::object& record) const;
    /// For a note; empty where it goes without saying.
    std::string describe() const;
};

/// That of the field `wanted`, or if it is empty the obvious one. Nothing if there is none.
/// With `guess`, a record's only text is obvious whatever its name.
std::optional<Layout> layoutOf(const json::value& record, const std::string& wanted, bool guess);
/// Lists the fields that the record has.
[[noreturn]] void failWithoutLayout(const json::value& record, const std::string& wanted,
                                    const std::string& place);

/// Nothing for a field that is null, and several for a list of texts.
std::vector<Document> documentsOf(const JsonView& record, const Layout& layout);

} // namespace ga
