#pragma once

#include "core/corpus/chat/template.h"

#include <memory>

namespace ga::jinja {

/// A Python value. Copies share their contents, and only a namespace's can change.
struct Value {
    enum class Kind { Undefined, None, Flag, Integer, Real, Text, List, Dictionary, Namespace };

    Kind kind = Kind::Undefined;
    std::int64_t number = 0;
    std::shared_ptr<const std::string> bytes;  ///< a text, or how a real number is written
    std::shared_ptr<std::vector<Value>> parts; ///< of a dictionary or a namespace, keys and values by turns
    std::int64_t weight = 1;                   ///< bounds the work of going through all of it
    int depth = 0;
    /// A generator, which is true even when empty, or text marked safe, which escapes what is added to it.
    bool odd = false;
    bool tuple = false;
    double fraction = 0; ///< of a real number

    bool is(Kind other) const { return kind == other; }
    bool isWhole() const { return is(Kind::Integer) || is(Kind::Flag); }
    bool isNumber() const { return isWhole() || is(Kind::Real); }
    bool hasKeys() const { return is(Kind::Dictionary) || is(Kind::Namespace); }
    /// These fail on a value of another kind.
    const std::string& text() const;
    std::int64_t whole() const;
    double real() const;
    /// Null if there is no such key.
    Value* find(const Value& key) const;
};

Value flagValue(bool flag);
Value wholeValue(std::int64_t number);
Value realValue(double number);
Value textValue(std::string text);
Value containerValue(Value::Kind kind, std::vector<Value> parts);
Value listValue(std::vector<Value> items);
Value tupleValue(std::vector<Value> items);
Value valueOf(const json::value& value);

bool isTrue(const Value& value);
bool areEqual(const Value& one, const Value& other);
bool contains(const Value& container, const Value& item);
/// What a loop goes over: items, keys or characters.
std::vector<Value> itemsOf(const Value& value);
/// `value[key]`, which is undefined if there is no such item.
Value itemOf(const Value& value, const Value& key);
Value sliceOf(const Value& value, const Value& start, const Value& stop, const Value& step);
/// Fails if a text of this size would be past the limit.
void checkGrowth(std::uint64_t bytes);
[[noreturn]] void unsupported(std::string_view what);

} // namespace ga::jinja
