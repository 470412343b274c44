#include "core/io/files.h"

#include "core/base/error.h"
#include "core/base/file.h"

#include <QResource>
#include <QSaveFile>
#include <QStringDecoder>

namespace ga {

void writeAtomically(const std::filesystem::path& path, std::string_view bytes)
{
    QSaveFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::WriteOnly) ||
        file.write(bytes.data(), static_cast<qint64>(bytes.size())) != std::ssize(bytes) || !file.commit())
        fail("{}: cannot be written ({}). Check the folder and the free space.", path.string(),
             file.errorString().toStdString());
}

std::string readText(const std::filesystem::path& path, std::uint64_t limit)
{
    const std::string bytes = readFile(path, limit);
    QStringDecoder decoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8),
                           QStringConverter::Flag::Stateless);
    QString text = decoder(bytes);
    if (decoder.hasError() || text.contains(QChar::Null))
        fail("{}: this is not valid text. Save it as UTF-8.", path.string());
    return text.replace("\r\n", "\n").replace('\r', '\n').toStdString();
}

std::string builtInData(std::string_view name)
{
    return QResource(":/data/" + QString::fromUtf8(name)).uncompressedData().toStdString();
}

} // namespace ga
