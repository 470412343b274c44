#pragma once

#include "core/base/file.h"

#include <QStringConverter>

#include <optional>

namespace ga {

/// Reads a text file a piece at a time, as UTF-8 with "\n" line ends. The file is UTF-8 unless a byte-order
/// mark says otherwise. What is never asked for is never read.
class TextReader {
public:
    /// A file larger than `limit` is refused unread.
    TextReader(const std::filesystem::path& path, std::uint64_t limit);

    /// The text that comes next, without taking it. It is empty only at the end.
    std::string_view peek();
    /// Takes the same. It is valid until the next call, as is a line.
    std::string_view piece();
    /// Without its end. Nothing after the last one.
    std::optional<std::string_view> line();

private:
    /// Appends to the text at hand. False at the end of the file.
    bool readMore();

    File m_file;
    QStringDecoder m_decoder;
    QStringEncoder m_encoder{QStringConverter::Utf8}; ///< a piece may end inside a surrogate pair
    std::uint64_t m_offset = 0;
    bool m_afterReturn = false; ///< the last piece ended in "\r", so a "\n" may still belong to it
    std::string m_text;
    std::size_t m_taken = 0;
};

} // namespace ga
