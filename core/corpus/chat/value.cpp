#include "core/corpus/chat/value.h"

#include "core/base/limits.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace ga::jinja {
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
    // Small enough that no sum overflows.
    constexpr std::int64_t largest = 2'000'000'000'000'000'000;
    if (!isWhole() || number > largest || number < -largest)
        fail("takes something else for a whole number");
    return number;
}

double Value::real() const
{
    return is(Kind::Real) ? fraction : static_cast<double>(whole());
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

Value realValue(double number)
{
    // Python writes a real number with an exponent only far from 1, and never without a point.
    const bool near = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
    std::array<char, 64> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                    near ? std::chars_format::fixed : std::chars_format::scientific)
                          .ptr;
    const std::string written =
        std::string(digits.cbegin(), end) + (near && number == std::floor(number) ? ".0" : "");
    return {.kind = Value::Kind::Real,
            .number = number != 0 ? 1 : 0,
            .bytes = std::make_shared<const std::string>(written),
            .fraction = number};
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

Value tupleValue(std::vector<Value> items)
{
    Value tuple = listValue(std::move(items));
    tuple.tuple = true;
    return tuple;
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
    Value real = realValue(value.to_number<double>());
    if (value.is_uint64())
        real.bytes = std::make_shared<const std::string>(std::to_string(value.get_uint64()));
    return real;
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
    if (one.isNumber() && other.isNumber())
        return one.real() == other.real();
    if (one.kind != other.kind || one.weight != other.weight || one.tuple != other.tuple)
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
    const std::int64_t stride = step.isWhole() ? std::clamp(step.whole(), -size - 1, size + 1) : 1;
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

} // namespace ga::jinja
