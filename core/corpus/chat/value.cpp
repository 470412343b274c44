#include "core/corpus/chat/value.h"

#include "core/base/limits.h"
#include "core/tokenizer/unicode.h"

#include <boost/json/serialize.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace ga::jinja {
namespace {

Value repeated(const Value& text, std::int64_t times)
{
    checkGrowth(text.weight * std::clamp<std::int64_t>(times, 0, limits::textBytes));
    std::string whole;
    for (std::int64_t count = 0; count < times; ++count)
        whole += text.text();
    return textValue(std::move(whole));
}

Value sumOf(const Value& left, const Value& right)
{
    if (left.odd || right.odd)
        unsupported("+ on a generator or on safe text");
    if (left.is(Value::Kind::Text))
        return textValue(left.text() + right.text());
    if (!left.is(Value::Kind::List) || !right.is(Value::Kind::List))
        return wholeValue(left.whole() + right.whole());
    std::vector<Value> items = *left.parts;
    items.insert(items.end(), right.parts->begin(), right.parts->end());
    return listValue(std::move(items));
}

} // namespace

void checkGrowth(std::uint64_t bytes)
{
    if (bytes > limits::conversationBytes)
        throw TooMuchWork();
}

void unsupported(std::string_view what)
{
    fail("uses {}, which is not supported", what);
}

const std::string& Value::text() const
{
    if (!is(Value::Kind::Text))
        fail("takes something else for a text");
    return *bytes;
}

std::int64_t Value::whole() const
{
    // Small enough that no sum or product overflows.
    if (!isWhole() || number > std::numeric_limits<int>::max() || number < std::numeric_limits<int>::min())
        unsupported("arithmetic on other than small whole numbers");
    return number;
}

Value* Value::find(const Value& key) const
{
    for (std::size_t index = 0; hasKeys() && index < parts->size(); index += 2) {
        if (areEqual((*parts)[index], key))
            return &(*parts)[index + 1];
    }
    return nullptr;
}

Value flagValue(bool flag)
{
    return {Value::Kind::Flag, flag ? 1 : 0};
}

Value wholeValue(std::int64_t number)
{
    return {Value::Kind::Integer, number};
}

Value textValue(std::string text)
{
    checkGrowth(text.size());
    const std::int64_t weight = std::ssize(text) + 1;
    return {.kind = Value::Kind::Text,
            .bytes = std::make_shared<const std::string>(std::move(text)),
            .weight = weight};
}

Value containerValue(Value::Kind kind, std::vector<Value> parts)
{
    Value value{kind};
    for (const Value& part : parts) {
        // So no value can come to hold itself.
        if (part.is(Value::Kind::Namespace))
            unsupported("a namespace inside another value");
        value.weight += part.weight + std::int64_t{sizeof(Value)};
        value.depth = std::max(value.depth, part.depth + 1);
    }
    checkGrowth(value.depth > limits::chatTemplateDepth ? limits::textBytes : value.weight);
    value.parts = std::make_shared<std::vector<Value>>(std::move(parts));
    return value;
}

Value listValue(std::vector<Value> items)
{
    return containerValue(Value::Kind::List, std::move(items));
}

Value valueOf(const json::value& value)
{
    std::vector<Value> parts;
    if (const json::array* array = value.if_array()) {
        std::ranges::transform(*array, std::back_inserter(parts), valueOf);
        return listValue(std::move(parts));
    }
    if (const json::object* object = value.if_object()) {
        for (const auto& member : *object)
            parts.insert(parts.end(), {textValue(member.key()), valueOf(member.value())});
        return containerValue(Value::Kind::Dictionary, std::move(parts));
    }
    if (value.is_string())
        return textValue(std::string(value.get_string()));
    if (value.is_bool() || value.is_int64())
        return value.is_bool() ? flagValue(value.get_bool()) : wholeValue(value.get_int64());
    if (value.is_null())
        return {Value::Kind::None};
    // Python writes a real number with an exponent only far from 1, and never without a point.
    const auto real = value.to_number<double>();
    const bool near = real == 0 || (std::abs(real) >= 1e-4 && std::abs(real) < 1e16);
    std::array<char, 64> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), real,
                                    near ? std::chars_format::fixed : std::chars_format::scientific)
                          .ptr;
    std::string written =
        value.is_uint64() ? std::to_string(value.get_uint64()) : std::string(digits.cbegin(), end);
    written += near && real == std::floor(real) ? ".0" : "";
    return {Value::Kind::Real, real != 0 ? 1 : 0, std::make_shared<const std::string>(written)};
}

bool isTrue(const Value& value)
{
    if (value.is(Value::Kind::List) || value.is(Value::Kind::Dictionary))
        return value.odd || !value.parts->empty();
    return value.is(Value::Kind::Text) ? !value.bytes->empty()
                                       : value.is(Value::Kind::Namespace) || value.number != 0;
}

bool areEqual(const Value& one, const Value& other)
{
    if (one.isWhole() && other.isWhole())
        return one.number == other.number;
    if (one.kind != other.kind || one.weight != other.weight)
        return false;
    if (one.is(Value::Kind::List))
        return std::ranges::equal(*one.parts, *other.parts, areEqual);
    if (!one.is(Value::Kind::Dictionary))
        return one.bytes ? *one.bytes == *other.bytes : one.parts == other.parts;
    checkGrowth(one.parts->size() * one.weight / 100);
    for (std::size_t index = 0; index < one.parts->size(); index += 2) {
        if (const Value* twin = other.find((*one.parts)[index]);
            !twin || !areEqual((*one.parts)[index + 1], *twin))
            return false;
    }
    return true;
}

bool contains(const Value& container, const Value& item)
{
    if (container.is(Value::Kind::Text))
        return ::memmem(container.text().data(), container.text().size(), item.text().data(),
                        item.text().size()) != nullptr;
    return std::ranges::any_of(itemsOf(container), [&](const Value& each) { return areEqual(each, item); });
}

std::vector<Value> itemsOf(const Value& value)
{
    std::vector<Value> items;
    if (value.is(Value::Kind::Text)) {
        checkGrowth(value.text().size() * sizeof(Value) / 4);
        for (std::size_t at = 0, start = 0; at < value.text().size(); start = at) {
            text::nextCharacter(value.text(), at);
            items.push_back(textValue(value.text().substr(start, at - start)));
        }
    } else if (value.is(Value::Kind::List) || value.is(Value::Kind::Dictionary)) {
        for (std::size_t index = 0; index < value.parts->size(); index += value.is(Value::Kind::List) ? 1 : 2)
            items.push_back((*value.parts)[index]);
    } else if (!value.is(Value::Kind::Undefined)) {
        fail("goes through a value that has no items");
    }
    return items;
}

Value itemOf(const Value& value, const Value& key)
{
    if (value.is(Value::Kind::Undefined))
        fail("looks inside a value that is not there");
    if (const Value* found = value.find(key))
        return *found;
    if (!key.isWhole() || (!value.is(Value::Kind::List) && !value.is(Value::Kind::Text)))
        return {};
    const auto pick = [&](const std::vector<Value>& items) {
        const std::int64_t index = key.whole() + (key.whole() < 0 ? std::ssize(items) : 0);
        return index >= 0 && index < std::ssize(items) ? items[index] : Value();
    };
    return value.is(Value::Kind::List) ? pick(*value.parts) : pick(itemsOf(value));
}

Value sliceOf(const Value& value, const Value& start, const Value& stop, const Value& step)
{
    if (!value.is(Value::Kind::List) && !value.is(Value::Kind::Text))
        fail("takes a slice of a value that has no order");
    const std::vector<Value> items = itemsOf(value);
    const std::int64_t size = std::ssize(items);
    const std::int64_t stride = step.isWhole() ? step.whole() : 1;
    const std::int64_t low = stride > 0 ? 0 : -1;
    const auto bound = [&](const Value& given, bool first) {
        if (!given.isWhole())
            return first == (stride > 0) ? low : low + size;
        return std::clamp(given.whole() + (given.whole() < 0 ? size : 0), low, low + size);
    };
    std::vector<Value> taken;
    std::string joined;
    for (std::int64_t index = bound(start, true); (bound(stop, false) - index) * stride > 0;
         index += stride) {
        if (value.is(Value::Kind::Text))
            joined += items[index].text();
        else
            taken.push_back(items[index]);
    }
    return value.is(Value::Kind::Text) ? textValue(std::move(joined)) : listValue(std::move(taken));
}

Value operate(const std::string& operation, const Value& left, const Value& right)
{
    if (operation == "==" || operation == "!=")
        return flagValue(areEqual(left, right) == (operation == "=="));
    if (operation == "in" || operation == "not in")
        return flagValue(contains(right, left) == (operation == "in"));
    if (operation == "~" || operation == "+")
        return operation == "~" ? textValue(printed(left) + printed(right)) : sumOf(left, right);
    if (operation == "*")
        return left.is(Value::Kind::Text) ? repeated(left, right.whole())
                                          : wholeValue(left.whole() * right.whole());
    const std::int64_t one = left.whole();
    const std::int64_t other = right.whole();
    if (operation == "-")
        return wholeValue(one - other);
    if (operation[0] == '<' || operation[0] == '>')
        return flagValue(one == other ? operation.ends_with('=') : (one < other) == (operation[0] == '<'));
    if (other == 0)
        fail("divides by zero");
    const std::int64_t rest = (one % other + other) % other;
    return wholeValue(operation == "%" ? rest : (one - rest) / other);
}

std::string printed(const Value& value)
{
    if (value.parts)
        unsupported("a list or a dictionary as text");
    if (value.bytes)
        return *value.bytes;
    if (value.is(Value::Kind::Flag))
        return value.number != 0 ? "True" : "False";
    return value.is(Value::Kind::Integer) ? std::to_string(value.number)
           : value.is(Value::Kind::None)  ? "None"
                                          : "";
}

std::string dumped(const Value& value, std::int64_t indent, int depth)
{
    if (value.is(Value::Kind::Undefined) || value.is(Value::Kind::Namespace) ||
        indent > limits::chatTemplateDepth)
        fail("writes a value as JSON that has no such form");
    if (value.is(Value::Kind::Text))
        return json::serialize(json::string_view(value.text()));
    if (!value.parts)
        return value.is(Value::Kind::None) ? "null" : text::lowercase(printed(value));
    const auto lineAt = [&](std::int64_t level) {
        return indent < 0 ? "" : '\n' + std::string(indent * level, ' ');
    };
    std::string inside;
    for (std::size_t index = 0; index < value.parts->size(); ++index) {
        const bool afterKey = value.hasKeys() && index % 2 == 1;
        const Value& part = (*value.parts)[index];
        inside += afterKey ? ": " : (index == 0 ? "" : indent < 0 ? ", " : ",") + lineAt(depth + 1);
        inside += dumped(value.hasKeys() && !afterKey ? textValue(part.text()) : part, indent, depth + 1);
        checkGrowth(inside.size());
    }
    inside += inside.empty() ? "" : lineAt(depth);
    return value.hasKeys() ? '{' + inside + '}' : '[' + inside + ']';
}

} // namespace ga::jinja
