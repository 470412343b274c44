#include "core/outputs/room.h"

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/outputs/guard.h"

#include <QDir>

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

namespace ga {

namespace fs = std::filesystem;

void checkRoom(const fs::path& folder, std::uint64_t bytes)
{
    const fs::path trial = folder / (".gamma-atlas-" + uniqueWord());
    const int file = ::open(trial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int cause = errno;
    if (file >= 0) {
        ::unlink(trial.c_str());
        cause = ::posix_fallocate(file, 0, std::max<off_t>(static_cast<off_t>(bytes), 1));
        ::close(file);
    }
    if (cause != 0)
        fail("{}: {} cannot be written to this folder ({}). Choose another place, or make room.",
             folder.string(), bytes > 0 ? "a file of " + formatBytes(bytes) : "files",
             std::generic_category().message(cause));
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
