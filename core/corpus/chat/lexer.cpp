#include "core/corpus/chat/lexer.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/tokenizer/unicode.h"

#include <QRegularExpression>
#include <QString>

#include <algorithm>
#include <array>
#include <charconv>

namespace ga::jinja {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

class Lexer {
public:
    explicit Lexer(std::string_view source) : m_rest(source) {}

    std::vector<Token> run()
    {
        for (bool lineStart = true; !m_rest.empty();) {
            std::size_t at = m_rest.find('{');
            while (at != std::string_view::npos && m_rest.substr(at + 1, 1).find_first_of("{%#") != 0)
                at = m_rest.find('{', at + 1);
            std::string_view text = take(at);
            if (m_rest.empty()) {
                add(Token::Kind::Text, text);
                break;
            }
            const char tag = take(2)[1];
            if (skips("-"))
                text = text::withoutTrailingSpace(text);
            else if (!skips("+") && tag != '{')
                text = withoutIndent(text, lineStart);
            add(Token::Kind::Text, text);
            const char* before = m_rest.data();
            readTag(tag);
            lineStart = m_rest.data() > before && *(m_rest.data() - 1) == '\n';
        }
        m_tokens.emplace_back();
        return std::move(m_tokens);
    }

private:
    std::string_view take(std::size_t count)
    {
        const std::string_view taken = m_rest.substr(0, count);
        m_rest.remove_prefix(taken.size());
        return taken;
    }

    bool skips(std::string_view text) { return m_rest.starts_with(text) && !take(text.size()).empty(); }

    void add(Token::Kind kind, std::string_view text)
    {
        if (kind != Token::Kind::Text || !text.empty())
            m_tokens.push_back({kind, std::string(text)});
    }

    /// A statement that has its line to itself loses its indent.
    static std::string_view withoutIndent(std::string_view text, bool lineStart)
    {
        const std::size_t line = text.rfind('\n') + 1;
        return (line > 0 || lineStart) && text::withoutLeadingSpace(text.substr(line)).empty()
                   ? text.substr(0, line)
                   : text;
    }

    /// Steps over the end of a tag, with the white space that goes with it.
    bool closes(char tag)
    {
        const std::string end = {tag == '{' ? '}' : tag, '}'};
        if (skips('-' + end))
            m_rest = text::withoutLeadingSpace(m_rest);
        else if (tag != '{' && skips('+' + end))
            return true;
        else if (!skips(end))
            return false;
        else if (tag != '{')
            skips("\n");
        return true;
    }

    void readTag(char tag)
    {
        if (tag != '#')
            add(tag == '{' ? Token::Kind::OpenPrint : Token::Kind::OpenStatement, {});
        for (int depth = 0;;) {
            m_rest = text::withoutLeadingSpace(m_rest);
            if (m_rest.empty())
                fail("has a tag that is not closed");
            if (depth <= 0 && closes(tag))
                break;
            if (tag == '#') {
                take(1);
                continue;
            }
            depth += m_rest[0] == '{' ? 1 : m_rest[0] == '}' ? -1 : 0;
            readWord();
        }
        if (tag != '#')
            add(Token::Kind::Close, {});
    }

    /// After a dot, digits are an index and never have a fraction.
    std::size_t numberLength() const
    {
        static const QRegularExpression number(R"(\A\d+(\.\d+)?([eE][-+]?\d+)?)");
        return m_tokens.back().kind == Token::Kind::Symbol && m_tokens.back().text == "."
                   ? m_rest.find_first_not_of(digits)
                   : number.match(QString::fromLatin1(m_rest.substr(0, 40))).capturedLength();
    }

    void readWord()
    {
        const char first = m_rest[0];
        if (first == '"' || first == '\'')
            add(Token::Kind::String, readString());
        else if (digits.find(first) != std::string_view::npos)
            add(Token::Kind::Number, take(numberLength()));
        else if (letters.find(first) != std::string_view::npos)
            add(Token::Kind::Name, take(m_rest.find_first_not_of(letters)));
        else
            add(Token::Kind::Symbol, take(std::ranges::count(std::array{"==", "!=", "<=", ">=", "//", "**"},
                                                             m_rest.substr(0, 2)) > 0
                                              ? 2
                                              : 1));
    }

    std::string readString()
    {
        const std::string_view quote = take(1);
        std::string text;
        while (!skips(quote)) {
            if (m_rest.empty())
                fail("has a string that is not closed");
            if (skips("\\"))
                readEscape(text);
            else
                text += take(1);
        }
        return text;
    }

    void readEscape(std::string& text)
    {
        constexpr std::string_view written = "nrtabfv\\'\"";
        constexpr std::string_view meant = "\n\r\t\a\b\f\v\\'\"";
        const std::string_view letter = take(1);
        if (const std::size_t place = written.find(letter);
            !letter.empty() && place != std::string_view::npos) {
            text += meant[place];
        } else if (letter == "x" || letter == "u" || letter == "U") {
            const std::string_view hex = take(letter == "x" ? 2 : letter == "u" ? 4 : 8);
            std::uint32_t code = 0;
            if (std::from_chars(hex.begin(), hex.end(), code, 16).ptr != hex.end() || code > 0x10FFFF ||
                QChar::isSurrogate(code))
                fail("has an escape that is not a character");
            text::append(text, code);
        } else if (letter.find_first_of("01234567N") == 0) {
            fail("uses the escape \\{}, which is not supported", letter);
        } else if (letter != "\n") {
            text.append("\\").append(letter);
        }
    }

    std::string_view m_rest;
    std::vector<Token> m_tokens;
};

} // namespace

std::vector<Token> tokensOf(std::string_view source)
{
    if (source.size() > limits::chatTemplateBytes || !text::isValidUtf8(source))
        fail("is not valid text within the limit of {}", formatBytes(limits::chatTemplateBytes));
    std::string plain = QString::fromUtf8(source).replace("\r\n", "\n").replace('\r', '\n').toStdString();
    if (plain.ends_with('\n'))
        plain.pop_back();
    return Lexer(plain).run();
}

} // namespace ga::jinja
