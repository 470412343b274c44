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

bool isSet(std::initializer_list<const char*> names)
{
    const QString value = variable(names).toUpper();
    return value == "1" || value == "ON" || value == "YES" || value == "TRUE";
}

fs::path pathOr(std::initializer_list<const char*> names, const fs::path& fallback)
{
    const QString value = variable(names);
    return value.isEmpty() ? fallback : fs::absolute(expandHome(value.toStdString()));
}

std::chrono::milliseconds secondsOr(const char* name, double fallback)
{
    constexpr double day = 86'400;
    const double seconds = variable({name}).toDouble();
    return std::chrono::milliseconds(qRound(1000 * (seconds > 0 ? std::min(seconds, day) : fallback)));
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

    return {pathOr({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, hubHome() / "hub"),
            endpoint.isEmpty() ? "https://huggingface.co" : endpoint.toStdString(),
            isSet({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}), secondsOr("HF_HUB_ETAG_TIMEOUT", 10),
            secondsOr("HF_HUB_DOWNLOAD_TIMEOUT", 30)};
}

std::string hubToken()
{
    if (isSet({"HF_HUB_DISABLE_IMPLICIT_TOKEN"}))
        return {};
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
