#include "core/base/limits.h"
#include "core/corpus/chat/lexer.h"
#include "core/corpus/chat/template.h"
#include "core/tokenizer/unicode.h"

#include <QByteArray>

#include <algorithm>
#include <array>

namespace ga::jinja {
namespace {

using Kind = Node::Kind;
using Words = std::initializer_list<std::string_view>;

template <typename... Parts>
Node node(Kind kind, std::string text, Parts... parts)
{
    Node made{kind, std::move(text)};
    (made.parts.push_back(std::move(parts)), ...);
    return made;
}

Node constant(json::value value)
{
    return {.kind = Kind::Constant, .constant = std::move(value)};
}

class Parser {
public:
    explicit Parser(std::vector<Token> tokens) : m_tokens(std::move(tokens)) {}

    /// Up to a statement that starts with one of `ends`, whose word it leaves; with none, to the end.
    Node block(Words ends)
    {
        Level level(*this);
        Node block{Kind::Block};
        while (ends.size() > 0 || !at(Token::Kind::End)) {
            if (at(Token::Kind::Text)) {
                block.parts.push_back({Kind::Text, expect(Token::Kind::Text)});
            } else if (at(Token::Kind::OpenPrint)) {
                expect(Token::Kind::OpenPrint);
                block.parts.push_back(node(Kind::Print, {}, expression()));
                expect(Token::Kind::Close);
            } else {
                expect(Token::Kind::OpenStatement);
                if (atOneOf(ends))
                    break;
                block.parts.push_back(statement());
            }
        }
        return block;
    }

private:
    /// Counts how deep the tree is, as everything that walks it recurses.
    class Level {
    public:
        explicit Level(Parser& parser) : m_parser(parser), m_start(parser.m_depth) { deepen(); }
        ~Level() { m_parser.m_depth = m_start; }
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;

        void deepen()
        {
            if (++m_parser.m_depth > limits::chatTemplateDepth)
                fail("is nested past the limit of {} levels", limits::chatTemplateDepth);
        }

    private:
        Parser& m_parser;
        int m_start;
    };

    const Token& token(std::size_t ahead = 0) const
    {
        return m_tokens[std::min(m_next + ahead, m_tokens.size() - 1)];
    }
    bool at(Token::Kind kind) const { return token().kind == kind; }

    bool atOneOf(Words words, std::size_t ahead = 0) const
    {
        const Token& next = token(ahead);
        return (next.kind == Token::Kind::Name || next.kind == Token::Kind::Symbol) &&
               std::ranges::count(words, next.text) > 0;
    }

    bool takes(std::string_view word)
    {
        const bool found = atOneOf({word});
        m_next += found ? 1 : 0;
        return found;
    }

    [[noreturn]] void unexpected() const
    {
        fail("has syntax that is not supported, at {}",
             at(Token::Kind::End) ? "its end" : text::excerpt(token().text));
    }

    std::string expect(Token::Kind kind)
    {
        if (!at(kind))
            unexpected();
        return m_tokens[m_next++].text;
    }

    void expect(std::string_view word)
    {
        if (!takes(word))
            unexpected();
    }

    /// The end of a tag, and then the statements up to the tag that holds only `end`.
    Node body(std::string_view end)
    {
        expect(Token::Kind::Close);
        Node inside = block({end});
        expect(end);
        expect(Token::Kind::Close);
        return inside;
    }

    Node statement()
    {
        if (takes("if"))
            return condition();
        if (takes("for"))
            return loop();
        if (takes("generation"))
            return body("endgeneration");
        if (takes("set")) {
            Node target = postfix(node(Kind::Name, expect(Token::Kind::Name)));
            if (atOneOf({","})) {
                target = node(Kind::List, {}, std::move(target));
                while (takes(","))
                    target.parts.push_back(node(Kind::Name, expect(Token::Kind::Name)));
            }
            Node value = takes("=") ? tuple() : body("endset");
            if (value.kind != Kind::Block)
                expect(Token::Kind::Close);
            return node(Kind::Set, {}, std::move(target), std::move(value));
        }
        if (takes("filter")) {
            Node filter = node(Kind::Filter, expect(Token::Kind::Name), Node());
            if (atOneOf({"("}))
                arguments(filter);
            filter.parts[0] = body("endfilter");
            return node(Kind::Print, {}, std::move(filter));
        }
        if (takes("macro")) {
            Node macro = node(Kind::Macro, expect(Token::Kind::Name));
            arguments(macro);
            macro.parts.push_back(body("endmacro"));
            return macro;
        }
        if (!atOneOf({"break", "continue"}))
            unexpected();
        const Kind kind = expect(Token::Kind::Name) == "break" ? Kind::Break : Kind::Continue;
        expect(Token::Kind::Close);
        return {kind};
    }

    /// Each condition is followed by its block.
    Node condition()
    {
        Node chain{Kind::If};
        do {
            chain.parts.push_back(expression());
            expect(Token::Kind::Close);
            chain.parts.push_back(block({"elif", "else", "endif"}));
        } while (takes("elif"));
        if (takes("else")) {
            chain.parts.push_back(constant(true));
            chain.parts.push_back(body("endif"));
        } else {
            expect("endif");
            expect(Token::Kind::Close);
        }
        return chain;
    }

    /// The names, the items, the condition on them, the body, and the body for when there are none.
    Node loop()
    {
        Node names{Kind::List};
        do {
            names.parts.push_back(node(Kind::Name, expect(Token::Kind::Name)));
        } while (takes(","));
        expect("in");
        Node loop = node(Kind::For, {}, std::move(names), binary(0));
        loop.parts.push_back(takes("if") ? expression() : constant(true));
        expect(Token::Kind::Close);
        loop.parts.push_back(block({"else", "endfor"}));
        const bool hasElse = expect(Token::Kind::Name) == "else";
        loop.parts.push_back(hasElse ? body("endfor") : Node{Kind::Block});
        if (!hasElse)
            expect(Token::Kind::Close);
        return loop;
    }

    /// An expression, or several with commas between them.
    Node tuple()
    {
        Node items = node(Kind::List, "(", expression());
        while (takes(","))
            items.parts.push_back(expression());
        return items.parts.size() == 1 ? std::move(items.parts[0]) : std::move(items);
    }

    Node expression()
    {
        Level level(*this);
        Node value = binary(0);
        while (takes("if")) {
            level.deepen();
            value = node(Kind::Choice, {}, std::move(value), binary(0));
            value.parts.push_back(takes("else") ? expression() : Node());
        }
        return value;
    }

    /// From the loosest operators, of rank 0, to the tightest.
    Node binary(int rank)
    {
        static const std::array<std::vector<std::string_view>, 6> ranks{
            {{"or"},
             {"and"},
             {"==", "!=", "<", "<=", ">", ">=", "in"},
             {"+", "-"},
             {"~"},
             {"*", "/", "//", "%"}}};
        constexpr int comparing = 2;
        if (rank == std::ssize(ranks))
            return filtered(unary());
        if (rank == comparing && takes("not")) {
            const Level level(*this);
            return node(Kind::Operator, "not", binary(rank));
        }
        // A chain of one rank is one node, with each operator as the keyword of its right side.
        Node chain = node(Kind::Operator, "chain", binary(rank + 1));
        for (;;) {
            const bool negated = rank == comparing && atOneOf({"not"}) && atOneOf({"in"}, 1) && takes("not");
            const auto word =
                std::ranges::find_if(ranks[rank], [&](std::string_view each) { return takes(each); });
            if (word == ranks[rank].end())
                return chain.parts.size() == 1 ? std::move(chain.parts[0]) : std::move(chain);
            if (rank == comparing && chain.parts.size() > 1)
                fail("chains comparisons, which is not supported");
            chain.parts.push_back(
                node(Kind::Keyword, negated ? "not in" : std::string(*word), binary(rank + 1)));
        }
    }

    Node unary()
    {
        if (!takes("-"))
            return postfix(primary());
        const Level level(*this);
        return node(Kind::Operator, "chain", constant(0), node(Kind::Keyword, "-", unary()));
    }

    Node primary()
    {
        if (at(Token::Kind::String)) {
            std::string text;
            while (at(Token::Kind::String))
                text += expect(Token::Kind::String);
            return constant(json::value(text));
        }
        if (at(Token::Kind::Number)) {
            const QByteArray digits = QByteArray::fromStdString(expect(Token::Kind::Number));
            bool whole = false;
            const std::int64_t number = digits.toLongLong(&whole);
            return constant(whole ? json::value(number) : json::value(digits.toDouble()));
        }
        if (atOneOf({"true", "True", "false", "False", "none", "None"})) {
            const std::string word = text::lowercase(expect(Token::Kind::Name));
            return constant(word == "none" ? json::value() : json::value(word == "true"));
        }
        if (!atOneOf({"(", "[", "{"}))
            return node(Kind::Name, expect(Token::Kind::Name));

        const std::string opening = expect(Token::Kind::Symbol);
        const char* closing = opening == "(" ? ")" : opening == "[" ? "]" : "}";
        Node list{opening == "{" ? Kind::Dictionary : Kind::List, opening};
        bool comma = true;
        while (comma && !atOneOf({closing})) {
            list.parts.push_back(expression());
            if (list.kind == Kind::Dictionary) {
                expect(":");
                list.parts.push_back(expression());
            }
            comma = takes(",");
        }
        expect(closing);
        return opening == "(" && list.parts.size() == 1 && !comma ? std::move(list.parts[0])
                                                                  : std::move(list);
    }

    void arguments(Node& call)
    {
        expect("(");
        for (bool comma = true; comma && !atOneOf({")"}); comma = takes(",")) {
            if (at(Token::Kind::Name) && atOneOf({"="}, 1)) {
                const std::string name = expect(Token::Kind::Name);
                expect("=");
                call.parts.push_back(node(Kind::Keyword, name, expression()));
            } else {
                call.parts.push_back(expression());
            }
        }
        expect(")");
    }

    Node subscript(Node value)
    {
        Node item = node(Kind::Item, {}, std::move(value));
        do {
            item.parts.push_back(atOneOf({":", "]"}) ? Node() : expression());
        } while (item.parts.size() < 4 && takes(":"));
        expect("]");
        if (item.parts.size() > 2) {
            item.kind = Kind::Slice;
            item.parts.resize(4);
        }
        return item;
    }

    Node postfix(Node value)
    {
        Level level(*this);
        for (; atOneOf({".", "[", "("}); level.deepen()) {
            if (takes("[")) {
                value = subscript(std::move(value));
            } else if (!takes(".")) {
                value = node(Kind::Call, {}, std::move(value));
                arguments(value);
            } else if (at(Token::Kind::Number) && value.kind != Kind::Constant) {
                value = node(Kind::Item, {}, std::move(value), primary());
            } else {
                value = node(Kind::Attribute, expect(Token::Kind::Name), std::move(value));
            }
        }
        return value;
    }

    Node filtered(Node value)
    {
        Level level(*this);
        for (; atOneOf({"|", "is"}); level.deepen()) {
            const bool test = takes("is") || !takes("|");
            const bool negated = test && takes("not");
            value = node(test ? Kind::Test : Kind::Filter, expect(Token::Kind::Name), std::move(value));
            const bool operand =
                at(Token::Kind::String) || at(Token::Kind::Number) || atOneOf({"["}) ||
                (at(Token::Kind::Name) && !atOneOf({"else", "or", "and", "if", "is", "in", "not"}));
            if (atOneOf({"("}))
                arguments(value);
            else if (test && operand)
                value.parts.push_back(postfix(primary()));
            if (negated)
                value = node(Kind::Operator, "not", std::move(value));
        }
        return value;
    }

    std::vector<Token> m_tokens;
    std::size_t m_next = 0;
    int m_depth = 0;
};

} // namespace

Node parse(std::string_view source)
{
    return Parser(tokensOf(source)).block({});
}

} // namespace ga::jinja
