#include "core/hub/settings.h"

#include "core/base/limits.h"
#include "core/io/files.h"

#include <QDir>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// The first of these variables that is set and not blank.
QString variable(std::initializer_list<const char*> names)
{
    for (const char* name : names) {
        if (QString value = qEnvironmentVariable(name).trimmed(); !value.isEmpty())
            return value;
    }
    return {};
}

fs::path pathOr(std::initializer_list<const char*> names, const fs::path& fallback)
{
    const QString value = variable(names);
    return value.isEmpty() ? fallback : fs::absolute(expandHome(value.toStdString()));
}

fs::path hubHome()
{
    return pathOr({"HF_HOME"}, pathOr({"XDG_CACHE_HOME"}, expandHome("~/.cache")) / "huggingface");
}

} // namespace

HubSettings hubSettings()
{
    QString endpoint = variable({"HF_ENDPOINT"});
    while (endpoint.endsWith('/'))
        endpoint.chop(1);
    const QString offline = variable({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}).toUpper();
    return {pathOr({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, hubHome() / "hub"),
            endpoint.isEmpty() ? "https://huggingface.co" : endpoint.toStdString(),
            offline == "1" || offline == "ON" || offline == "YES" || offline == "TRUE"};
}

std::string hubToken()
{
    QString token = variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"});
    const fs::path file = pathOr({"HF_TOKEN_PATH"}, hubHome() / "token");
    std::error_code unreadable;
    if (token.isEmpty() && fs::is_regular_file(file, unreadable))
        token = QString::fromStdString(readText(file, limits::configBytes));
    return token.remove('\n').remove('\r').trimmed().toStdString();
}

fs::path expandHome(const std::string& path)
{
    return path == "~" || path.starts_with("~/") ? QDir::homePath().toStdString() + path.substr(1) : path;
}

} // namespace ga
