#include "core/corpus/chat/printing.h"

#include "core/base/limits.h"
#include "core/tokenizer/unicode.h"

#include <QString>

#include <boost/json/serialize.hpp>

#include <algorithm>
#include <numeric>

namespace ga::jinja {
namespace {

std::string inQuotes(std::string_view text)
{
    const char quote =
        text.find('\'') != std::string::npos && text.find('"') == std::string::npos ? '"' : '\'';
    std::string out(1, quote);
    for (std::size_t at = 0; at < text.size();) {
        const char32_t character = text::nextCharacter(text, at);
        const auto code = static_cast<std::uint32_t>(character);
        if (const std::size_t mark = std::u32string_view(U"\n\r\t\\").find(character);
            mark != std::string::npos)
            out += {'\\', "nrt\\"[mark]};
        else if (character == static_cast<char32_t>(quote))
            out += {'\\', quote};
        else if (character == ' ' || (QChar::isPrint(character) && !QChar::isSpace(character)))
            text::append(out, character);
        else
            out += code < 0x100     ? formatted("\\x{:02x}", code)
                   : code < 0x10000 ? formatted("\\u{:04x}", code)
                                    : formatted("\\U{:08x}", code);
    }
    return out + quote;
}

/// As repr().
std::string represented(const Value& value)
{
    if (value.odd || value.is(Value::Kind::Undefined) || value.is(Value::Kind::Namespace))
        unsupported("an object of Jinja's own as text");
    if (!value.parts)
        return value.is(Value::Kind::Text) ? inQuotes(value.text()) : printed(value);
    std::string inside;
    for (std::size_t index = 0; index < value.parts->size(); ++index) {
        inside += index == 0 ? "" : value.hasKeys() && index % 2 == 1 ? ": " : ", ";
        checkGrowth(inside.append(represented((*value.parts)[index])).size());
    }
    if (value.tuple)
        return '(' + inside + (value.parts->size() == 1 ? ",)" : ")");
    return value.hasKeys() ? '{' + inside + '}' : '[' + inside + ']';
}

std::string jsonString(const std::string& text, bool ascii)
{
    std::string written = json::serialize(json::string_view(text));
    if (!ascii)
        return written;
    std::string plain;
    for (const QString whole = QString::fromStdString(written); const QChar unit : whole)
        plain += unit.unicode() < 0x7F ? std::string(1, unit.toLatin1())
                                       : formatted("\\u{:04x}", static_cast<int>(unit.unicode()));
    return plain;
}

} // namespace

std::string printed(const Value& value)
{
    if (value.parts)
        return represented(value);
    if (value.bytes)
        return *value.bytes;
    if (value.is(Value::Kind::Flag))
        return value.number != 0 ? "True" : "False";
    return value.is(Value::Kind::Integer) ? std::to_string(value.number)
           : value.is(Value::Kind::None)  ? "None"
                                          : "";
}

std::string dumped(const Value& value, const JsonStyle& style, int depth)
{
    if (value.is(Value::Kind::Undefined) || value.is(Value::Kind::Namespace) || (value.parts && value.odd) ||
        style.indent > limits::chatTemplateDepth)
        fail("writes a value as JSON that has no such form");
    if (value.is(Value::Kind::Text))
        return jsonString(value.text(), style.ascii);
    if (!value.parts)
        return value.is(Value::Kind::None) ? "null" : text::lowercase(printed(value));
    const auto lineAt = [&](std::int64_t level) {
        return style.indent < 0 ? "" : '\n' + std::string(style.indent * level, ' ');
    };
    const std::vector<Value>& parts = *value.parts;
    std::vector<std::size_t> order(parts.size() / (value.hasKeys() ? 2 : 1));
    std::iota(order.begin(), order.end(), 0);
    if (value.hasKeys() && style.sorted)
        std::ranges::sort(order, {},
                          [&](std::size_t index) -> const std::string& { return parts[2 * index].text(); });
    std::string inside;
    for (const std::size_t index : order) {
        inside += (inside.empty() ? "" : style.comma) + lineAt(depth + 1);
        if (value.hasKeys())
            inside +=
                jsonString(parts[2 * index].is(Value::Kind::Text) ? parts[2 * index].text()
                                                                  : dumped(parts[2 * index], style, depth),
                           style.ascii) +
                style.colon;
        checkGrowth(
            inside.append(dumped(parts[value.hasKeys() ? 2 * index + 1 : index], style, depth + 1)).size());
    }
    inside += inside.empty() ? "" : lineAt(depth);
    return value.hasKeys() ? '{' + inside + '}' : '[' + inside + ']';
}

std::string withPercents(std::string_view pattern, const std::vector<Value>& values)
{
    std::string out;
    auto next = values.begin();
    for (std::size_t at = 0; (at = pattern.find('%')) != std::string_view::npos;
         pattern.remove_prefix(at + 2)) {
        const std::string_view kind = pattern.substr(at + 1, 1);
        out += pattern.substr(0, at);
        if (kind == "%")
            out += '%';
        else if ((kind != "s" && kind != "d") || next == values.end())
            unsupported("a format other than %s and %d, each with a value");
        else
            checkGrowth(out.append(kind == "s" ? printed(*next++) : std::to_string(next++->whole())).size());
    }
    if (next != values.end())
        fail("formats more values than it has places for");
    return out.append(pattern);
}

} // namespace ga::jinja
