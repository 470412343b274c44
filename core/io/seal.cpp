#include "core/io/seal.h"

#include "core/base/error.h"
#include "core/io/hash.h"

#include <QString>

#include <map>

namespace ga {
namespace {

constexpr std::string_view sealKey = "checksum";

void addValues(Hash& hash, const json::value& value)
{
    if (const json::object* object = value.if_object()) {
        std::map<std::string_view, const json::value*> members;
        for (const auto& member : *object) {
            if (member.key() != sealKey)
                members.emplace(member.key(), &member.value());
        }
        for (const auto& [key, member] : members)
            addValues(hash.add(formatted("{}:{}", key.size(), key)), *member);
        hash.add("}");
    } else if (const json::array* array = value.if_array()) {
        for (const json::value& item : *array)
            addValues(hash, item);
        hash.add("]");
    } else {
        // 2.0 is 2, and −0.0 is 0.
        hash.add(value.is_double() ? formatted("{:.17g}", value.get_double() + 0.0) : toJsonText(value))
            .add(",");
    }
}

std::string checksumOf(const json::value& root)
{
    Hash hash;
    addValues(hash, root);
    return hash.hex();
}

} // namespace

json::object sealed(const json::object& root)
{
    json::value stored = parseJson(QString::fromStdString(toJsonText(root)).toStdString(), "the result");
    const std::string checksum = checksumOf(stored);
    stored.as_object()[sealKey] = checksum;
    return std::move(stored.get_object());
}

void checkSeal(const JsonView& root)
{
    if (const JsonView stated = root[sealKey]; stated && stated.text() != checksumOf(root.raw()))
        stated.reject(
            "does not match, so the file is damaged or was edited. Restore a copy, or delete that key "
            "to open it as it is");
}

} // namespace ga
