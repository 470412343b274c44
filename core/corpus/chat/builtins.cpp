#include "core/corpus/chat/builtins.h"

#include "core/corpus/chat/operators.h"
#include "core/corpus/chat/printing.h"
#include "core/tokenizer/unicode.h"

#include <QString>
#include <QStringList>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace ga::jinja {
namespace {

bool isOneOf(const std::string& name, std::initializer_list<std::string_view> names)
{
    return std::ranges::count(names, name) > 0;
}

/// With no `characters`, it strips what Python takes for white space.
std::string stripped(std::string_view text, const Value& characters, bool start, bool end)
{
    const auto strips = [&](char32_t character) {
        std::string bytes;
        text::append(bytes, character);
        return characters.is(Value::Kind::Text)
                   ? characters.text().find(bytes) != std::string::npos
                   : text::isWhitespace(character) || (character >= 0x1C && character <= 0x1F);
    };
    checkGrowth(text.size() * characters.weight / 100);
    for (std::size_t at = 0; start && !text.empty() && strips(text::nextCharacter(text, at)); at = 0)
        text.remove_prefix(at);
    for (std::size_t at = text.size(); end && !text.empty() && strips(text::previousCharacter(text, at));)
        text = text.substr(0, at);
    return std::string(text);
}

/// `most` is the number of cuts, or below 0 for all.
std::vector<Value> split(std::string_view text, const std::string& mark, std::int64_t most)
{
    if (mark.empty())
        unsupported("an empty separator");
    std::vector<Value> pieces;
    for (; most != 0; --most) {
        const auto* found =
            static_cast<const char*>(::memmem(text.data(), text.size(), mark.data(), mark.size()));
        if (!found)
            break;
        const auto length = static_cast<std::size_t>(found - text.data());
        pieces.push_back(textValue(std::string(text.substr(0, length))));
        checkGrowth(pieces.size() * sizeof(Value));
        text.remove_prefix(length + mark.size());
    }
    pieces.push_back(textValue(std::string(text)));
    return pieces;
}

Value joined(const std::vector<Value>& items, const std::string& mark)
{
    std::string whole;
    for (const Value& item : items)
        checkGrowth(whole.append(&item == items.data() ? "" : mark).append(printed(item)).size());
    return textValue(std::move(whole));
}

/// Python's rules for other letters in titles, and for a final sigma, depend on their neighbours.
Value recased(const std::string& name, const std::string& text)
{
    const QString whole = QString::fromStdString(text);
    const auto isLetter = [](char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; };
    if (whole.contains(u'Σ') || (name == "title" && !std::ranges::all_of(text, isLetter)) ||
        (name == "capitalize" && !text.empty() && (text[0] & 0x80) != 0))
        unsupported(name + " on other than plain letters");
    return textValue((name == "upper"   ? whole.toUpper()
                      : name == "lower" ? whole.toLower()
                                        : whole.left(1).toUpper() + whole.mid(1).toLower())
                         .toStdString());
}

std::vector<Value> words(std::string_view text)
{
    std::vector<Value> words;
    for (const QString& word : QString::fromUtf8(text).simplified().split(' ', Qt::SkipEmptyParts)) {
        words.push_back(textValue(word.toStdString()));
        checkGrowth(words.size() * sizeof(Value));
    }
    return words;
}

/// As str.format(), for fields with no options.
Value withBraces(std::string_view pattern, const Arguments& arguments)
{
    std::string out;
    std::size_t next = 0;
    for (std::size_t at = 0; (at = pattern.find_first_of("{}")) != std::string_view::npos;) {
        out += pattern.substr(0, at);
        const bool doubled = at + 1 < pattern.size() && pattern[at + 1] == pattern[at];
        const std::size_t end = doubled ? at + 1 : pattern.find('}', at + 1);
        const std::string field(pattern.substr(at + 1, end - at - 1));
        const std::size_t index = field.empty()                          ? next
                                  : field.size() == 1 && field[0] <= '9' ? field[0] - '0'
                                                                         : SIZE_MAX;
        if (!doubled && (end == std::string_view::npos ||
                         (index >= arguments.positional.size() && !arguments.named.contains(field))))
            unsupported("a format with options, or with no value for a field");
        next += !doubled && field.empty() ? 1 : 0;
        checkGrowth(
            out.append(doubled ? std::string(1, pattern[at]) : printed(arguments.at(index, field))).size());
        pattern.remove_prefix(end + 1);
    }
    return textValue(out.append(pattern));
}

Value indented(const std::string& text, const Arguments& arguments)
{
    arguments.allow(3, {"width", "first", "blank"});
    const Value width = arguments.at(0, "width");
    const std::string indent =
        width.is(Value::Kind::Text)
            ? width.text()
            : operate("*", textValue(" "), width.isWhole() ? width : wholeValue(4)).text();
    std::string out;
    const std::vector<Value> lines = split(text, "\n", -1);
    for (const Value& line : lines) {
        const bool first = &line == lines.data();
        const bool indents = first ? isTrue(arguments.at(1, "first"))
                                   : !line.text().empty() || isTrue(arguments.at(2, "blank"));
        checkGrowth(out.append(first ? "" : "\n").append(indents ? indent : "").append(line.text()).size());
    }
    return textValue(std::move(out));
}

Value asJson(const Value& value, const Arguments& arguments)
{
    arguments.allow(0, {"indent", "ensure_ascii", "separators", "sort_keys"});
    JsonStyle style{.sorted = isTrue(arguments.at(0, "sort_keys")),
                    .ascii = isTrue(arguments.at(0, "ensure_ascii"))};
    if (const Value indent = arguments.at(0, "indent"); indent.isWhole()) {
        style.indent = std::max<std::int64_t>(indent.whole(), 0);
        style.comma = ",";
    }
    if (const Value separators = arguments.at(0, "separators"); isTrue(separators)) {
        style.comma = itemOf(separators, wholeValue(0)).text();
        style.colon = itemOf(separators, wholeValue(1)).text();
    }
    return textValue(dumped(value, style));
}

/// What cannot be read as a number is 0.
Value asNumber(const std::string& name, const Value& value)
{
    if (name == "abs")
        return value.real() < 0 ? operate("-", wholeValue(0), value) : value;
    const double number = value.isNumber()              ? value.real()
                          : value.is(Value::Kind::Text) ? QByteArray::fromStdString(value.text()).toDouble()
                                                        : 0;
    if (!(std::abs(number) < 1e15))
        unsupported("numbers so large");
    return name == "int" ? wholeValue(static_cast<std::int64_t>(number)) : realValue(number);
}

Value textMethod(const std::string& name, const std::string& text, const Arguments& arguments)
{
    if (name == "format")
        return withBraces(text, arguments);
    arguments.allow(name == "replace" ? 3 : name == "split" ? 2 : 1);
    const Value first = arguments.at(0);
    const auto countAt = [&](std::size_t index) {
        return arguments.at(index).isWhole() ? arguments.at(index).whole() : -1;
    };
    if (isOneOf(name, {"strip", "lstrip", "rstrip"}))
        return textValue(stripped(text, first, name != "rstrip", name != "lstrip"));
    if (name == "startswith" || name == "endswith")
        return flagValue(std::ranges::any_of(
            first.is(Value::Kind::List) ? *first.parts : std::vector{first}, [&](const Value& part) {
                return name == "startswith" ? text.starts_with(part.text()) : text.ends_with(part.text());
            }));
    if (name == "split")
        return listValue(arguments.positional.empty() ? words(text) : split(text, first.text(), countAt(1)));
    if (name == "replace")
        return joined(split(text, first.text(), countAt(2)), arguments.at(1).text());
    if (name == "join")
        return joined(itemsOf(first), text);
    if (!isOneOf(name, {"lower", "upper", "capitalize", "title"}))
        unsupported("the method " + name);
    return recased(name, text);
}

/// `path` has dots between its keys. An undefined one gives the item itself.
Value attributeOf(Value item, const Value& path)
{
    if (!path.is(Value::Kind::Text))
        return path.is(Value::Kind::Undefined) ? item : itemOf(item, path);
    for (const Value& key : split(path.text(), ".", -1)) {
        bool isIndex = false;
        const int index = QByteArray::fromStdString(key.text()).toInt(&isIndex);
        item = itemOf(item, isIndex ? wholeValue(index) : key);
    }
    return item;
}

/// sort, dictsort, unique, min, max and sum.
Value ordered(const std::string& name, const Value& value, const Arguments& arguments)
{
    arguments.allow(0, {"attribute", "reverse", "case_sensitive"});
    const Value attribute = name == "dictsort" ? wholeValue(0) : arguments.at(0, "attribute");
    std::vector<std::pair<Value, Value>> keyed;
    for (const Value& item : itemsOf(name == "dictsort" ? callMethod("items", value, {}) : value)) {
        const Value key = attributeOf(item, attribute);
        keyed.emplace_back(key.is(Value::Kind::Text) && !isTrue(arguments.at(0, "case_sensitive"))
                               ? recased("lower", key.text())
                               : key,
                           item);
    }
    if (name == "sum")
        return std::accumulate(
            keyed.begin(), keyed.end(), wholeValue(0),
            [](const Value& sum, const auto& each) { return operate("+", sum, each.first); });
    const bool falling = name == "max" || isTrue(arguments.at(0, "reverse"));
    if (name != "unique")
        std::ranges::stable_sort(keyed, [&](const auto& one, const auto& other) {
            return falling ? isLess(other.first, one.first) : isLess(one.first, other.first);
        });
    if (name == "min" || name == "max")
        return keyed.empty() ? Value() : keyed[0].second;
    checkGrowth(name == "unique" ? keyed.size() * value.weight / 100 : 0);
    std::vector<Value> items;
    for (auto each = keyed.begin(); each != keyed.end(); ++each) {
        if (name != "unique" || std::none_of(keyed.begin(), each, [&](const auto& earlier) {
                return areEqual(earlier.first, each->first);
            }))
            items.push_back(each->second);
    }
    return listValue(std::move(items));
}

/// select, reject, selectattr, rejectattr and map.
Value generated(const std::string& name, const Value& value, Arguments arguments)
{
    std::vector<Value>& rest = arguments.positional;
    const auto takeFirst = [&] {
        Value first = arguments.at(0);
        rest.erase(rest.begin(), rest.begin() + (rest.empty() ? 0 : 1));
        return first;
    };
    arguments.allow(3, {"attribute", "default"});
    const Value fallback = arguments.named["default"];
    const Value attribute = name.ends_with("attr") ? takeFirst() : arguments.named["attribute"];
    arguments.named.clear();
    const Value action = takeFirst();

    std::vector<Value> items;
    for (const Value& item : isTrue(value) ? itemsOf(value) : std::vector<Value>()) {
        checkGrowth((items.size() + 1) * (arguments.at(0).weight + arguments.at(1).weight) / 100);
        const Value found = attributeOf(item, attribute);
        const Value& subject = found.is(Value::Kind::Undefined) ? fallback : found;
        if (name == "map")
            items.push_back(
                action.is(Value::Kind::Undefined) ? subject : applyFilter(action.text(), subject, arguments));
        else if ((action.is(Value::Kind::Undefined)
                      ? isTrue(subject)
                      : passesTest(action.text(), subject, arguments)) == name.starts_with("select"))
            items.push_back(item);
    }
    Value generator = listValue(std::move(items));
    generator.odd = true;
    return generator;
}

Value listFilter(const std::string& name, const Value& value, const Arguments& arguments)
{
    if (!isOneOf(name, {"join", "length", "count", "first", "last", "list", "reverse"}))
        unsupported("the filter " + name);
    arguments.allow(name == "join" ? 1 : 0);
    if (name == "length" || name == "count")
        return wholeValue(
            value.is(Value::Kind::Text)
                ? std::ranges::count_if(value.text(), [](char byte) { return (byte & 0xC0) != 0x80; })
                : std::ssize(itemsOf(value)));
    std::vector<Value> items = itemsOf(value);
    if (name == "join")
        return joined(items, printed(arguments.at(0)));
    if (name == "first" || name == "last")
        return items.empty() ? Value() : name == "first" ? items.front() : items.back();
    if (name == "reverse")
        std::ranges::reverse(items);
    return name == "reverse" && value.is(Value::Kind::Text) ? joined(items, "") : listValue(std::move(items));
}

} // namespace

Value Arguments::at(std::size_t index, const std::string& name) const
{
    const auto found = named.find(name);
    return index < positional.size() ? positional[index] : found != named.end() ? found->second : Value();
}

void Arguments::allow(std::size_t most, std::initializer_list<std::string_view> names) const
{
    if (positional.size() > most ||
        !std::ranges::all_of(named, [&](const auto& entry) { return isOneOf(entry.first, names); }))
        unsupported("an option of a filter or a method");
}

Value callMethod(const std::string& name, const Value& value, const Arguments& arguments)
{
    if (value.is(Value::Kind::Text)) {
        Value result = textMethod(name, value.text(), arguments);
        if (value.odd && isOneOf(name, {"split", "replace", "join", "format"}))
            unsupported(name + " on safe text");
        result.odd = value.odd && result.is(Value::Kind::Text);
        return result;
    }
    if (!value.is(Value::Kind::Dictionary) || !isOneOf(name, {"get", "items", "keys", "values"}))
        unsupported("the method " + name);
    arguments.allow(name == "get" ? 2 : 0);
    if (name == "get") {
        const Value* found = value.find(arguments.at(0));
        return found ? *found : arguments.positional.size() > 1 ? arguments.at(1) : Value{Value::Kind::None};
    }
    std::vector<Value> items;
    for (auto part = value.parts->begin(); part != value.parts->end(); part += 2)
        items.push_back(name == "items" ? tupleValue({part[0], part[1]}) : part[name == "keys" ? 0 : 1]);
    return listValue(std::move(items));
}

Value applyFilter(const std::string& name, const Value& value, const Arguments& arguments)
{
    if (isOneOf(name, {"trim", "replace", "lower", "upper", "capitalize", "title"}))
        return callMethod(
            name == "trim" ? "strip" : name,
            value.is(Value::Kind::Text) && name != "replace" ? value : textValue(printed(value)), arguments);
    if (isOneOf(name, {"sort", "dictsort", "unique", "min", "max", "sum"}))
        return ordered(name, value, arguments);
    if (name == "format")
        return operate("%", value, tupleValue(arguments.positional));
    if (name == "indent" && !value.odd)
        return indented(value.text(), arguments);
    if (isOneOf(name, {"select", "reject", "selectattr", "rejectattr", "map"}))
        return generated(name, value, arguments);
    if (name == "default" || name == "d") {
        arguments.allow(2, {"boolean"});
        const bool replaced =
            value.is(Value::Kind::Undefined) || (isTrue(arguments.at(1, "boolean")) && !isTrue(value));
        return !replaced ? value : arguments.positional.empty() ? textValue({}) : arguments.at(0);
    }
    if (name == "tojson")
        return asJson(value, arguments);
    if (name == "string" || name == "safe") {
        Value text = textValue(printed(value));
        text.odd = value.odd || name == "safe";
        return text;
    }
    if (isOneOf(name, {"int", "float", "abs"})) {
        arguments.allow(0);
        return asNumber(name, value);
    }
    if (name == "items")
        return value.is(Value::Kind::Undefined) ? listValue({}) : callMethod(name, value, arguments);
    return listFilter(name, value, arguments);
}

bool passesTest(const std::string& name, const Value& value, const Arguments& arguments)
{
    static const std::map<std::string, Value::Kind, std::less<>> kinds{
        {"undefined", Value::Kind::Undefined}, {"none", Value::Kind::None},
        {"string", Value::Kind::Text},         {"mapping", Value::Kind::Dictionary},
        {"boolean", Value::Kind::Flag},        {"integer", Value::Kind::Integer},
        {"float", Value::Kind::Real}};
    arguments.allow(1);
    if (const auto kind = kinds.find(name); kind != kinds.end())
        return value.is(kind->second);
    if (name == "defined")
        return !value.is(Value::Kind::Undefined);
    if (name == "number")
        return value.isNumber();
    if (const Value other = arguments.at(0);
        name == "sameas" && (other.is(Value::Kind::Flag) || other.is(Value::Kind::None)))
        return value.kind == other.kind && value.number == other.number;
    if (name == "true" || name == "false")
        return value.is(Value::Kind::Flag) && isTrue(value) == (name == "true");
    if (name == "iterable" || name == "sequence")
        return value.is(Value::Kind::Undefined) || value.is(Value::Kind::Text) ||
               value.is(Value::Kind::Dictionary) ||
               (value.is(Value::Kind::List) && (!value.odd || name == "iterable"));
    if (name == "odd" || name == "even")
        return (value.whole() % 2 != 0) == (name == "odd");
    if (name == "divisibleby")
        return !isTrue(operate("%", wholeValue(value.whole()), arguments.at(0)));
    if (!isOneOf(name, {"equalto", "eq", "==", "ne", "!=", "in"}))
        unsupported("the test " + name);
    return isTrue(operate(name == "in"                   ? name
                          : name == "ne" || name == "!=" ? "!="
                                                         : "==",
                          value, arguments.at(0)));
}

Value callFunction(const std::string& name, const Arguments& arguments)
{
    std::vector<Value> parts;
    if (name == "raise_exception")
        fail("refuses them ({})", printed(arguments.at(0)));
    if (name == "namespace" && arguments.positional.empty()) {
        for (const auto& [key, value] : arguments.named)
            parts.insert(parts.end(), {textValue(key), value});
        return containerValue(Value::Kind::Namespace, std::move(parts));
    }
    if (name == "strftime_now") {
        // A fixed day, so that a profile can be repeated. It is the one that Llama 3's template falls back
        // on.
        const std::tm day{.tm_mday = 26, .tm_mon = 6, .tm_year = 124, .tm_wday = 5, .tm_yday = 207};
        std::ostringstream text;
        text.imbue(std::locale::classic());
        text << std::put_time(&day, arguments.at(0).text().substr(0, 100).c_str());
        return textValue(text.str());
    }
    if (name != "range")
        unsupported("the function " + name);
    arguments.allow(3);
    const bool fromZero = arguments.positional.size() == 1;
    const std::int64_t stop = arguments.at(fromZero ? 0 : 1).whole();
    const std::int64_t step = arguments.positional.size() > 2 ? arguments.at(2).whole() : 1;
    for (std::int64_t number = fromZero ? 0 : arguments.at(0).whole();
         step > 0 ? number < stop : step < 0 && number > stop; number += step) {
        parts.push_back(wholeValue(number));
        checkGrowth(parts.size() * sizeof(Value));
    }
    return listValue(std::move(parts));
}

} // namespace ga::jinja
