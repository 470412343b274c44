#include "core/outputs/room.h"

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/io/files.h"
#include "core/outputs/guard.h"

#include <QDir>

namespace ga {

namespace fs = std::filesystem;

void checkRoom(const fs::path& folder, std::uint64_t bytes)
{
    if (const std::error_code cause = os::tryToFill(folder / (".gamma-atlas-" + uniqueWord()), bytes))
        fail("{}: {} cannot be written to this folder ({}). Choose another place, or make room.",
             folder.string(), bytes > 0 ? "a file of " + formatBytes(bytes) : "files", cause.message());
}

std::string rescue(std::string_view title, std::string_view extension,
                   const std::function<void(const fs::path&)>& save)
{
    for (const QString& place : {QDir::currentPath(), QDir::homePath(), QDir::tempPath()}) {
        const fs::path folder = place.toStdString();
        const fs::path path = folder / fileNameFor(title, uniqueWord(), extension);
        try {
            if (isModelFolder(folder))
                continue;
            save(path);
            return formatted("The result was written to {} instead.", path.string());
        } catch (const Error&) {
            continue;
        }
    }
    return "Nor could the result be written to the working, the home or the temporary folder.";
}

} // namespace ga
