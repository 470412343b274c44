#include "core/io/paths.h"

#include "core/base/json.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>

namespace ga {

std::string lastPartsOf(const std::filesystem::path& path, int count)
{
    std::error_code unknown;
    const QString whole = QString::fromStdString(std::filesystem::absolute(path, unknown).lexically_normal());
    return whole.section('/', -count, -1, QString::SectionSkipEmpty).toStdString();
}

std::string withPathsCut(std::string_view text)
{
    if (text.find('/') == std::string_view::npos)
        return std::string(text);
    static const QRegularExpression start(R"((?<![^\s"'(=“])~?/(?=[^\s/]))");
    // A folder's name may hold anything, so the disk is asked where it ends. For one that is not there, a
    // colon and a space end the path, as does the start of another.
    static const QRegularExpression folder(R"((?:(?!: )[^/\n]){0,254}[^\s/"'(=“]/(?=[^\s/]))");
    QString rest = QString::fromUtf8(text);
    for (auto path = start.match(rest); path.hasMatch(); path = start.match(rest, path.capturedStart() + 1)) {
        const qsizetype first = path.capturedStart();
        qsizetype end = path.capturedEnd();
        for (qsizetype slash = rest.indexOf('/', end); slash > 0; slash = rest.indexOf('/', end)) {
            const bool named = slash + 1 < rest.size() && !rest[slash + 1].isSpace();
            if (!(named && QFileInfo(rest.sliced(first, slash - first)).isDir()) &&
                !folder
                     .match(rest, end, QRegularExpression::NormalMatch,
                            QRegularExpression::AnchorAtOffsetMatchOption)
                     .hasMatch())
                break;
            end = slash + 1;
        }
        rest.remove(first, end - first);
    }
    return rest.toStdString();
}

void cutPaths(json::value& value)
{
    if (value.is_string())
        value = withPathsCut(value.get_string());
    if (json::array* items = value.if_array())
        std::ranges::for_each(*items, cutPaths);
    if (json::object* members = value.if_object()) {
        for (auto& member : *members)
            cutPaths(member.value());
    }
}

json::value configWithoutPaths(json::value config)
{
    if (json::object* members = config.if_object()) {
        members->erase("_name_or_path");
        for (auto& member : *members)
            member.value() = configWithoutPaths(member.value());
    } else {
        cutPaths(config);
    }
    return config;
}

} // namespace ga
