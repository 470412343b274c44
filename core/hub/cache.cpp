#include "core/hub/cache.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/io/files.h"

#include <QRegularExpression>

#include <fstream>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folderPrefix = "models--";

void checkWritten(const fs::path& path, const std::error_code& problem)
{
    if (problem)
        failToWrite(path, problem.message());
}

} // namespace

bool isModelId(std::string_view text)
{
    static const QRegularExpression pattern(R"(\A(\w([\w.-]{0,94}\w)?/)?\w([\w.-]{0,94}\w)?\z)");
    const QString id = QString::fromUtf8(text);
    return pattern.match(id).hasMatch() && !id.contains("--") && !id.contains("..");
}

bool isHex(std::string_view text, std::size_t digits)
{
    return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool isCommit(std::string_view text)
{
    return isHex(text, 40);
}

void failToWrite(const fs::path& file, const std::string& cause)
{
    fail("{}: cannot be written ({}). Check the free space, or set HF_HOME to another folder.", file.string(),
         cause);
}

void makeFoldersFor(const fs::path& file)
{
    std::error_code problem;
    fs::create_directories(file.parent_path(), problem);
    checkWritten(file, problem);
}

ModelCache::ModelCache(const fs::path& cache, const std::string& id)
    : m_folder(cache / QString::fromStdString(id).replace('/', "--").toStdString().insert(0, folderPrefix))
{
}

std::string ModelCache::idOf(const fs::path& folder)
{
    const std::string name = folder.filename();
    if (!name.starts_with(folderPrefix))
        return {};
    const std::string id =
        QString::fromStdString(name.substr(folderPrefix.size())).replace("--", "/").toStdString();
    return isModelId(id) ? id : "";
}

fs::path ModelCache::lockOf(const std::string& etag) const
{
    return m_folder.parent_path() / ".locks" / m_folder.filename() / (etag + ".lock");
}

std::string ModelCache::commitOf(const std::string& revision) const
{
    if (isCommit(revision))
        return revision;
    const fs::path ref = m_folder / "refs" / revision;
    std::error_code unreadable;
    if (!fs::is_regular_file(ref, unreadable))
        return {};
    const std::string commit = readFile(ref, limits::configBytes).substr(0, 40);
    return isCommit(commit) ? commit : "";
}

void ModelCache::setCommit(const std::string& revision, const std::string& commit) const
{
    if (commitOf(revision) == commit)
        return;
    makeFoldersFor(m_folder / "refs" / revision);
    writeAtomically(m_folder / "refs" / revision, commit);
}

bool ModelCache::has(const std::string& commit, std::string_view name) const
{
    std::error_code unreadable;
    return fs::is_regular_file(snapshot(commit) / name, unreadable);
}

void ModelCache::link(const std::string& commit, std::string_view name, const std::string& etag) const
{
    if (has(commit, name))
        return;
    const fs::path path = snapshot(commit) / name;
    makeFoldersFor(path);
    std::error_code problem;
    fs::remove(path, problem); // a link whose blob was deleted
    fs::create_symlink(blob(etag).lexically_relative(path.parent_path()), path, problem);
    checkWritten(path, problem);
}

bool ModelCache::isAbsent(const std::string& commit, std::string_view name) const
{
    std::error_code unreadable;
    return fs::exists(m_folder / ".no_exist" / commit / name, unreadable);
}

void ModelCache::setAbsent(const std::string& commit, std::string_view name) const
{
    // The mark only saves a request, so a cache that is read-only does without it.
    const fs::path marker = m_folder / ".no_exist" / commit / name;
    std::error_code unwritable;
    fs::create_directories(marker.parent_path(), unwritable);
    const std::ofstream created(marker);
}

} // namespace ga
