#include "core/corpus/chat/builtins.h"

#include "core/tokenizer/unicode.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <iomanip>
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

/// Python's rules for other letters depend on their neighbours.
Value recased(const std::string& name, std::string text)
{
    const auto isLetter = [](char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; };
    if (std::ranges::any_of(
            text, [&](char byte) { return (byte & 0x80) != 0 || (name == "title" && !isLetter(byte)); }))
        unsupported(name + " on other than plain letters");
    for (char& byte : text) {
        const bool upper = name == "upper" || (name != "lower" && &byte == text.data());
        if (isLetter(byte))
            byte = static_cast<char>(upper ? byte & ~0x20 : byte | 0x20);
    }
    return textValue(std::move(text));
}

Value textMethod(const std::string& name, const std::string& text, const Arguments& arguments)
{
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
        return listValue(split(text, first.text(), countAt(1)));
    if (name == "replace")
        return joined(split(text, first.text(), countAt(2)), arguments.at(1).text());
    if (name == "join")
        return joined(itemsOf(first), text);
    if (!isOneOf(name, {"lower", "upper", "capitalize", "title"}))
        unsupported("the method " + name);
    return recased(name, text);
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
    arguments.allow(3, {"attribute"});
    const Value attribute = name.ends_with("attr") ? takeFirst() : arguments.named["attribute"];
    arguments.named.clear();
    const Value action = takeFirst();
    if (attribute.is(Value::Kind::Text) && attribute.text().find('.') != std::string::npos)
        unsupported("a path of attributes");
    std::vector<Value> items;
    for (const Value& item : isTrue(value) ? itemsOf(value) : std::vector<Value>()) {
        checkGrowth((items.size() + 1) * (arguments.at(0).weight + arguments.at(1).weight) / 100);
        const Value subject = attribute.is(Value::Kind::Undefined) ? item : itemOf(item, attribute);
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
    if (!isOneOf(name, {"join", "length", "count", "first", "last", "list", "reverse"}) ||
        (name == "reverse" && value.is(Value::Kind::Text)))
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
    return listValue(std::move(items));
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
    if (value.is(Value::Kind::Text))
        return textMethod(name, value.text(), arguments);
    if (!value.is(Value::Kind::Dictionary) || !isOneOf(name, {"get", "items", "keys", "values"}))
        unsupported("the method " + name);
    arguments.allow(name == "get" ? 2 : 0);
    if (name == "get") {
        const Value* found = value.find(arguments.at(0));
        return found ? *found : arguments.positional.size() > 1 ? arguments.at(1) : Value{Value::Kind::None};
    }
    std::vector<Value> items;
    for (auto part = value.parts->begin(); part != value.parts->end(); part += 2)
        items.push_back(name == "items" ? listValue({part[0], part[1]}) : part[name == "keys" ? 0 : 1]);
    return listValue(std::move(items));
}

Value applyFilter(const std::string& name, const Value& value, const Arguments& arguments)
{
    if (isOneOf(name, {"trim", "replace", "lower", "upper", "capitalize", "title"}))
        return textMethod(name == "trim" ? "strip" : name, printed(value), arguments);
    if (isOneOf(name, {"select", "reject", "selectattr", "rejectattr", "map"}))
        return generated(name, value, arguments);
    if (name == "default" || name == "d") {
        arguments.allow(2, {"boolean"});
        const bool replaced =
            value.is(Value::Kind::Undefined) || (isTrue(arguments.at(1, "boolean")) && !isTrue(value));
        return !replaced ? value : arguments.positional.empty() ? textValue({}) : arguments.at(0);
    }
    if (name == "tojson") {
        arguments.allow(0, {"indent", "ensure_ascii"});
        if (isTrue(arguments.at(0, "ensure_ascii")))
            unsupported("ensure_ascii");
        const Value indent = arguments.at(0, "indent");
        return textValue(dumped(value, indent.isWhole() ? indent.whole() : -1));
    }
    if (name == "string" || name == "safe") {
        Value text = textValue(printed(value));
        text.odd = value.odd || name == "safe";
        return text;
    }
    if (name == "int")
        return wholeValue(value.whole());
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
        return value.isWhole() || value.is(Value::Kind::Real);
    if (name == "true" || name == "false")
        return value.is(Value::Kind::Flag) && isTrue(value) == (name == "true");
    if (name == "iterable" || name == "sequence")
        return value.is(Value::Kind::Undefined) || value.is(Value::Kind::Text) ||
               value.is(Value::Kind::Dictionary) ||
               (value.is(Value::Kind::List) && (!value.odd || name == "iterable"));
    if (name == "odd" || name == "even")
        return (value.whole() % 2 != 0) == (name == "odd");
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
