#pragma once

#include "core/base/json_fwd.h"

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/parse_options.hpp>
#include <boost/json/value.hpp>

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ga {

/// How all JSON is parsed, and how a failure to parse it is told.
json::parse_options jsonOptions();
[[noreturn]] void failToParse(const boost::system::error_code& problem, std::string_view source);

/// Takes a leading BOM, and the bare NaN and Infinity that Python writes. `source` is named in errors.
json::value parseJson(std::string_view text, std::string_view source);
json::value readJson(const std::filesystem::path& path, std::uint64_t limit);
/// One line. Numbers take their shortest exact form, and one that is not finite becomes null.
std::string toJsonText(const json::value& value);

template <typename T>
json::value orNull(const std::optional<T>& value)
{
    return value ? json::value(*value) : json::value();
}

inline json::value textOrNull(std::string_view text)
{
    return text.empty() ? json::value() : json::value(text);
}

/// Typed reads of untrusted JSON: a value of the wrong kind gives an Error that names the file and the key.
/// A view does not own its value.
class JsonView {
public:
    JsonView(const json::value& value, std::string source);

    /// A member. That of an absent or null parent is absent.
    JsonView operator[](std::string_view key) const;
    /// The key is there, though its value may be null.
    bool exists() const { return m_value != nullptr; }
    /// Neither absent nor null.
    explicit operator bool() const { return m_value != nullptr && !m_value->is_null(); }
    /// There, and neither false, 0 nor an empty list or object.
    bool isOn() const;
    const json::value& raw() const;

    std::string text() const;
    bool flag() const;
    double number() const; ///< may be NaN or infinite
    double finite() const;
    /// A whole number in `low` … `high`; 8.0 counts.
    int integer(int low = 0, int high = std::numeric_limits<int>::max()) const;
    const json::array& array() const;
    const json::object& object() const;
    std::vector<JsonView> items() const;

    std::string textOr(std::string_view fallback) const { return *this ? text() : std::string(fallback); }
    bool flagOr(bool fallback) const { return *this ? flag() : fallback; }
    double finiteOr(double fallback) const { return *this ? finite() : fallback; }

    /// Throws "FILE: KEY `problem`".
    [[noreturn]] void reject(std::string_view problem) const;

private:
    JsonView(const json::value* value, std::string source, std::string key);
    [[noreturn]] void expected(std::string_view kind) const;

    const json::value* m_value;
    std::string m_source;
    std::string m_key;
};

} // namespace ga
