#include "core/corpus/chat/operators.h"

#include "core/base/limits.h"
#include "core/corpus/chat/printing.h"

#include <algorithm>
#include <cmath>

namespace ga::jinja {
namespace {

Value repeated(const Value& value, std::int64_t times)
{
    checkGrowth(value.weight * std::clamp<std::int64_t>(times, 0, limits::textBytes));
    std::string whole;
    std::vector<Value> items;
    for (std::int64_t count = 0; count < times; ++count) {
        if (value.is(Value::Kind::List))
            items.insert(items.end(), value.parts->begin(), value.parts->end());
        else
            whole += value.text();
    }
    return value.is(Value::Kind::List) ? listValue(std::move(items)) : textValue(std::move(whole));
}

/// Text that is added to safe text is escaped as for HTML.
std::string escaped(const Value& text)
{
    if (text.odd)
        return text.text();
    std::string safe;
    for (const char byte : text.text()) {
        constexpr std::string_view marks = "&<>'\"";
        constexpr const char* entities[] = {"&amp;", "&lt;", "&gt;", "&#39;", "&#34;"};
        const std::size_t mark = marks.find(byte);
        safe += mark == std::string_view::npos ? std::string_view(&byte, 1) : entities[mark];
    }
    return safe;
}

Value sumOf(const Value& left, const Value& right)
{
    if (left.is(Value::Kind::Text)) {
        const bool safe = left.odd || right.odd;
        Value sum = textValue(safe ? escaped(left) + escaped(right) : left.text() + right.text());
        sum.odd = safe;
        return sum;
    }
    if (!left.is(Value::Kind::List) || !right.is(Value::Kind::List) || left.odd || right.odd)
        fail("adds values that cannot be added");
    std::vector<Value> items = *left.parts;
    items.insert(items.end(), right.parts->begin(), right.parts->end());
    return left.tuple ? tupleValue(std::move(items)) : listValue(std::move(items));
}

Value onReals(const std::string& operation, double one, double other)
{
    if (operation == "+" || operation == "-" || operation == "*")
        return realValue(operation == "*" ? one * other : one + (operation == "+" ? other : -other));
    if (operation == "/")
        return realValue(one / other);
    double rest = std::fmod(one, other);
    rest += rest != 0 && (rest < 0) != (other < 0) ? other : 0;
    return realValue(operation == "%" ? rest : std::round((one - rest) / other));
}

Value onWholes(const std::string& operation, std::int64_t one, std::int64_t other)
{
    if (operation == "*" && std::abs(static_cast<double>(one) * static_cast<double>(other)) > 1e18)
        unsupported("numbers so large");
    if (operation == "+" || operation == "-" || operation == "*")
        return wholeValue(operation == "*" ? one * other : one + (operation == "+" ? other : -other));
    const std::int64_t rest = (one % other + other) % other;
    return wholeValue(operation == "%" ? rest : (one - rest) / other);
}

} // namespace

bool isLess(const Value& one, const Value& other)
{
    if (one.is(Value::Kind::List) && other.is(Value::Kind::List)) {
        const auto [left, right] = std::ranges::mismatch(*one.parts, *other.parts, areEqual);
        return right != other.parts->end() && (left == one.parts->end() || isLess(*left, *right));
    }
    return one.is(Value::Kind::Text) ? one.text() < other.text() : one.real() < other.real();
}

Value operate(const std::string& operation, const Value& left, const Value& right)
{
    if (operation == "==" || operation == "!=")
        return flagValue(areEqual(left, right) == (operation == "=="));
    if (operation == "in" || operation == "not in")
        return flagValue(contains(right, left) == (operation == "in"));
    if (operation == "<" || operation == ">=")
        return flagValue(isLess(left, right) == (operation == "<"));
    if (operation == ">" || operation == "<=")
        return flagValue(isLess(right, left) == (operation == ">"));
    if (operation == "~")
        return textValue(printed(left) + printed(right));
    if (!left.isNumber() || !right.isNumber()) {
        if (operation == "%" && !left.odd)
            return textValue(withPercents(left.text(), right.tuple ? *right.parts : std::vector{right}));
        if (operation == "*" && !left.odd && !right.odd)
            return left.isWhole() ? repeated(right, left.whole()) : repeated(left, right.whole());
        if (operation != "+")
            fail("does arithmetic on what is no number");
        return sumOf(left, right);
    }
    if (right.real() == 0 && (operation[0] == '/' || operation == "%"))
        fail("divides by zero");
    return left.isWhole() && right.isWhole() && operation != "/"
               ? onWholes(operation, left.whole(), right.whole())
               : onReals(operation, left.real(), right.real());
}

} // namespace ga::jinja
