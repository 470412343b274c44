#include "core/io/text_reader.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/plugin.h"
#include "core/io/archive_plugin.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <zlib.h>

namespace ga {

namespace {

TextReader::Pull pullFrom(const std::filesystem::path& path, std::uint64_t limit)
{
    const auto file = std::make_shared<const File>(path);
    checkSize(*file, limit);
    return [file, offset = std::uint64_t{0}](char* bytes, std::size_t count) mutable {
        count = std::min(count, file->size() - offset);
        file->read(std::exchange(offset, offset + count), count, bytes);
        return count;
    };
}

/// libarchive does not check gzip's checksum, and zlib does.
TextReader::Pull pullFromGzip(const std::filesystem::path& path)
{
    const std::shared_ptr<gzFile_s> file(::gzopen(path.c_str(), "rbe"), ::gzclose);
    if (!file)
        fail("{}: the file cannot be opened. Check the path.", path.string());
    return [file, path](char* bytes, std::size_t count) {
        const std::size_t got = ::gzfread(bytes, 1, count, file.get());
        int problem = Z_OK;
        if (const std::string_view cause = ::gzerror(file.get(), &problem); problem != Z_OK)
            fail("{}: the file is damaged or truncated ({}). Copy or download it again.", path.string(),
                 cause.substr(std::min(cause.size(), path.native().size() + 2)));
        return got;
    };
}

} // namespace

TextReader::TextReader(std::string name, Pull pull, std::uint64_t limit)
    : m_name(std::move(name)), m_pull(std::move(pull)), m_limit(limit)
{
}

TextReader::TextReader(const std::filesystem::path& path, std::uint64_t limit)
    : TextReader(path, pullFrom(path, limit), limit)
{
}

bool TextReader::isCompressed(const std::filesystem::path& path)
{
    const std::string start = firstBytes(File(path), 10);
    // The last is a frame of metadata, which parallel Zstandard writes first.
    constexpr std::array marks{"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd\x37\x7a\x58\x5a", "\x04\x22\x4d\x18",
                               "\x50\x2a\x4d\x18"};
    return std::ranges::any_of(marks, [&](const char* mark) { return start.starts_with(mark); }) ||
           (start.starts_with("BZh") && start.ends_with("1AY&SY"));
}

TextReader TextReader::unpacking(const std::filesystem::path& path, std::uint64_t limit)
{
    Pull pull = pullFrom(path, std::numeric_limits<std::uint64_t>::max());
    if (firstBytes(File(path), 2) == "\x1f\x8b")
        pull = pullFromGzip(path);
    else if (isCompressed(path))
        pluginFunction<decltype(gammaAtlasDecompress)>("archive", "gammaAtlasDecompress",
                                                       "a compressed file needs libarchive")(path, pull);
    return {path, std::move(pull), limit};
}

void TextReader::checkPacking(const std::filesystem::path& path, std::uint64_t limit)
{
    constexpr std::uint64_t largest = 50'000'000;
    if (!isCompressed(path) || File(path).size() > largest)
        return;
    const Pull pull = unpacking(path, limit).m_pull;
    std::string bytes(std::size_t{1} << 18, '\0');
    for (std::uint64_t done = 0, got = 1; got > 0 && done <= limit; done += got)
        got = pull(bytes.data(), bytes.size());
}

bool TextReader::readMore()
{
    if (m_ended)
        return false;
    QByteArray bytes(qsizetype{1} << 18, Qt::Uninitialized);
    std::size_t filled = 0;
    while (!m_ended && std::cmp_less(filled, bytes.size())) {
        const std::size_t got = m_pull(bytes.data() + filled, bytes.size() - filled);
        filled += got;
        m_ended = got == 0;
    }
    bytes.resize(static_cast<qsizetype>(filled));
    m_offset += filled;
    if (m_offset > m_limit)
        fail("{}: more of it would have to be read than the limit of {}. Give a part of it.", m_name,
             formatBytes(m_limit));
    if (!m_decoder.isValid())
        m_decoder = QStringDecoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    QString text = m_decoder(bytes);
    const bool cutShort = m_ended && m_decoder.finalize().invalidChars > 0;
    if (m_decoder.hasError() || cutShort || text.contains(QChar::Null))
        fail("{}: this is not valid text. Save it as UTF-8.", m_name);

    if (std::exchange(m_afterReturn, text.endsWith('\r')) && text.startsWith('\n'))
        text.removeFirst();
    m_text.erase(0, std::exchange(m_taken, 0));
    bytes = m_encoder(text.replace("\r\n", "\n").replace('\r', '\n'));
    m_text.append(bytes.data(), bytes.size());
    return true;
}

std::string_view TextReader::peek()
{
    while (m_taken == m_text.size() && readMore()) {
    }
    return std::string_view(m_text).substr(m_taken);
}

std::string_view TextReader::piece()
{
    const std::string_view text = peek();
    m_taken += text.size();
    return text;
}

std::optional<std::string_view> TextReader::line()
{
    if (peek().empty())
        return {};
    std::size_t length = peek().find('\n');
    for (std::size_t searched = peek().size(); length == std::string::npos && readMore();
         searched = peek().size())
        length = peek().find('\n', searched);
    const std::string_view line = peek().substr(0, length);
    m_taken = std::min(m_text.size(), m_taken + line.size() + 1);
    return line;
}

} // namespace ga
