#pragma once

#include "core/base/error.h"

#include <boost/pfr/core.hpp>

#include <cstring>
#include <filesystem>
#include <optional>
#include <vector>

/// Plain structs as bytes, member by member, for the index. The bytes mean something only to the build that
/// wrote them, and are read many times faster than JSON.
namespace ga::packing {

template <typename T>
constexpr bool isList = requires(T list) { list.resize(0); };
template <typename T>
constexpr bool isPath = std::is_same_v<T, std::filesystem::path>;

template <typename T>
void pack(std::string& bytes, const T& value)
{
    if constexpr (std::is_trivially_copyable_v<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (isPath<T>) {
        pack(bytes, value.native());
    } else if constexpr (isList<T>) {
        pack(bytes, value.size());
        for (const auto& item : value)
            pack(bytes, item);
    } else {
        boost::pfr::for_each_field(value, [&](const auto& member) { pack(bytes, member); });
    }
}

/// Takes `count` bytes from the front.
inline const char* take(std::string_view& bytes, std::size_t count)
{
    if (count > bytes.size())
        fail("the index is cut short.");
    bytes.remove_prefix(count);
    return bytes.data() - count;
}

template <typename T>
void unpack(std::string_view& bytes, T& value)
{
    if constexpr (std::is_trivially_copyable_v<T>) {
        std::memcpy(&value, take(bytes, sizeof value), sizeof value);
    } else if constexpr (isPath<T>) {
        std::string text;
        unpack(bytes, text);
        value = std::move(text);
    } else if constexpr (isList<T>) {
        std::size_t count = 0;
        unpack(bytes, count);
        if constexpr (std::is_same_v<T, std::string>) {
            value.assign(take(bytes, count), count);
        } else {
            while (count-- > 0)
                unpack(bytes, value.emplace_back());
        }
    } else {
        boost::pfr::for_each_field(value, [&](auto& member) { unpack(bytes, member); });
    }
}

} // namespace ga::packing
