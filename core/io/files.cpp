#include "core/io/files.h"

#include "core/base/error.h"
#include "core/io/text_reader.h"

#include <QDateTime>
#include <QFile>
#include <QResource>
#include <QSaveFile>
#include <QUuid>

#include <algorithm>
#include <cerrno>

namespace ga {
namespace {

namespace fs = std::filesystem;

void replaceFile(const fs::path& path, Audience audience, const std::function<void(const Append&)>& produce)
{
    QSaveFile file(QString::fromStdString(path));
    // QSaveFile forgets some causes as it cleans up, but errno still has them.
    const auto check = [&](bool done) {
        if (!done)
            fail("{}: cannot be written ({}). Check the folder and the free space.", path.string(),
                 errno != 0 ? std::generic_category().message(errno) : file.errorString().toStdString());
        errno = 0;
    };
    errno = 0;
    check(file.open(QIODevice::WriteOnly | QIODevice::Unbuffered));
    if (audience == Audience::Owner) // a file system without permissions is no reason to lose a result
        file.setPermissions(QFile::ReadOwner | QFile::WriteOwner);
    errno = 0;
    produce([&](std::string_view bytes) {
        check(file.write(bytes.data(), static_cast<qint64>(bytes.size())) == std::ssize(bytes));
    });
    check(file.commit());
}

} // namespace

void writeAtomically(const fs::path& path, std::string_view bytes, Audience audience)
{
    replaceFile(path, audience, [&](const Append& append) { append(bytes); });
}

void writeAtomically(const fs::path& path, const std::function<void(const Append&)>& produce)
{
    replaceFile(path, Audience::Anyone, produce);
}

void makeFolder(const std::filesystem::path& folder)
{
    std::error_code problem;
    if (std::filesystem::create_directories(folder, problem); problem)
        fail("{}: the folder cannot be made ({}). Check the path and the free space.", folder.string(),
             problem.message());
}

void makePrivateFolder(const fs::path& folder)
{
    std::error_code ignored;
    if (fs::is_directory(folder, ignored))
        return;
    makeFolder(folder);
    fs::permissions(folder, fs::perms::owner_all, ignored);
}

StagedFiles::StagedFiles(fs::path folder)
    : m_folder(std::move(folder)), m_staging(m_folder / ("." + uniqueWord())), m_isNew(!fs::exists(m_folder))
{
    makeFolder(m_staging);
}

StagedFiles::~StagedFiles()
{
    std::error_code ignored;
    fs::remove_all(m_staging, ignored);
    if (m_isNew)
        fs::remove(m_folder, ignored); // only if it is empty
}

fs::path StagedFiles::stage(const std::string& name)
{
    m_names.push_back(name);
    return m_staging / name;
}

std::vector<fs::path> StagedFiles::commit()
{
    std::vector<fs::path> paths;
    for (const std::string& name : m_names) {
        std::error_code problem;
        if (fs::rename(m_staging / name, paths.emplace_back(m_folder / name), problem); problem)
            fail("{}: cannot be written ({}). Check the folder.", paths.back().string(), problem.message());
    }
    return paths;
}

std::string uniqueWord()
{
    return QUuid::createUuid().toString(QUuid::Id128).right(12).toStdString();
}

std::string fileNameFor(std::string_view title, std::string_view word, std::string_view extension)
{
    std::string stem(title.substr(0, 60));
    const auto unsafe = [](unsigned char byte) { return byte > 'z' || std::isalnum(byte) == 0; };
    std::ranges::replace_if(stem, unsafe, '-');
    stem.erase(0, stem.find_first_not_of('-'));
    return formatted("{}{}{}{}", stem, stem.empty() ? "" : "-", word, extension);
}

std::string timestamp()
{
    return QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString();
}

std::string readText(const std::filesystem::path& path, std::uint64_t limit)
{
    TextReader reader(path, limit);
    std::string text;
    while (!reader.peek().empty())
        text += reader.piece();
    return text;
}

std::string builtInData(std::string_view name)
{
    return QResource(":/data/" + QString::fromUtf8(name)).uncompressedData().toStdString();
}

} // namespace ga
