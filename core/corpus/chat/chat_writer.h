#pragma once

#include "core/corpus/conversation.h"
#include "core/tokenizer/text_format.h"

#include <set>

namespace ga {

namespace jinja {
struct Node;
}

/// Writes conversations as text: with the model's chat template, or if it has none as "role: text" lines.
class ChatWriter {
public:
    /// With no template.
    ChatWriter() = default;
    /// `owner` is for messages.
    explicit ChatWriter(const TextFormat& format, std::string owner = "the model's");
    /// As the user asked for.
    static ChatWriter plain();

    /// Fails if the template cannot be followed exactly, refuses the conversation, or leaves out a turn.
    std::string write(const Conversation& conversation);
    /// On how the conversations so far were written.
    std::vector<std::string> notes() const;

private:
    struct Template {
        std::string source;
        std::shared_ptr<const jinja::Node> parsed = {}; ///< at its first use
        std::set<std::string> kept = {};                ///< the kinds of turn that it was seen to write
    };

    std::string render(Template& chosen, json::object variables) const;
    std::string withTemplate(Template& chosen, json::object variables);
    void checkAllIsKept(Template& chosen, const json::object& variables, const std::string& text);

    Template m_usual;
    Template m_forTools;
    std::string m_obstacle;
    std::string m_owner;
    json::object m_tokens;
    bool m_askedForPlain = false;
    bool m_rendered = false;
    bool m_plain = false;
    bool m_toolsUnused = false;
    std::int64_t m_media = 0;
};

} // namespace ga
