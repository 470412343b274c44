#include "core/io/text_reader.h"

#include "core/base/error.h"

#include <algorithm>
#include <utility>

namespace ga {

TextReader::TextReader(const std::filesystem::path& path, std::uint64_t limit) : m_file(path)
{
    checkSize(m_file, limit);
}

bool TextReader::readMore()
{
    if (m_offset == m_file.size())
        return false;
    QByteArray bytes(static_cast<qsizetype>(std::min<std::uint64_t>(m_file.size() - m_offset, 1 << 18)), 0);
    m_file.read(m_offset, bytes.size(), bytes.data());
    m_offset += bytes.size();
    if (!m_decoder.isValid())
        m_decoder = QStringDecoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    QString text = m_decoder(bytes);
    const bool cutShort = m_offset == m_file.size() && m_decoder.finalize().invalidChars > 0;
    if (m_decoder.hasError() || cutShort || text.contains(QChar::Null))
        fail("{}: this is not valid text. Save it as UTF-8.", m_file.name());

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
