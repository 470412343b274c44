#include "core/io/memo.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/seal.h"

#include <QStandardPaths>

namespace ga {

std::filesystem::path memoFile(std::string_view kind, std::string_view key)
{
    const std::filesystem::path cache =
        QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString();
    return cache / "gamma-atlas" / kind / (Hash().add(key).hex() + ".json");
}

std::optional<std::string> recall(std::string_view kind, std::string_view key)
try {
    const std::filesystem::path file = memoFile(kind, key);
    const json::value memo = readJson(file, limits::configBytes);
    const JsonView view(memo, file);
    checkSeal(view);
    return view["value"].text();
} catch (const Error&) {
    return {};
}

void remember(std::string_view kind, std::string_view key, std::string_view value)
try {
    const std::filesystem::path file = memoFile(kind, key);
    makePrivateFolder(file.parent_path());
    writeAtomically(file, toJsonText(sealed({{"value", value}})), Audience::Owner);
} catch (const Error&) {
    return;
}

} // namespace ga
