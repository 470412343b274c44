#pragma once

#include "core/base/file.h"

#include <QStringConverter>

#include <functional>
#include <optional>

namespace ga {

/// Reads a text file a piece at a time, as UTF-8 with "\n" line ends. The file is UTF-8 unless a byte-order
/// mark says otherwise. What is never asked for is never read.
class TextReader {
public:
    /// A file larger than `limit` is refused unread.
    TextReader(const std::filesystem::path& path, std::uint64_t limit);

    /// Fills a buffer with the bytes that come next, and returns how many there were. It is 0 only at the
    /// end.
    using Pull = std::function<std::size_t(char* bytes, std::size_t count)>;
    /// For a file of any size, which may be compressed. The reading itself fails once it is past `limit`.
    static TextReader unpacking(const std::filesystem::path& path, std::uint64_t limit);
    /// A checksum comes last, where a run may never read. So this unpacks a file of up to 50 MB, as far as
    /// `limit`, and fails if it is damaged.
    static void checkPacking(const std::filesystem::path& path, std::uint64_t limit);
    /// By its first bytes.
    static bool isCompressed(const std::filesystem::path& path);

    /// How many bytes have been read, once unpacked.
    std::uint64_t bytesRead() const { return m_offset; }

    /// The text that comes next, without taking it. It is empty only at the end.
    std::string_view peek();
    /// Takes the same. It is valid until the next call, as is a line.
    std::string_view piece();
    /// Takes only the start of what peek() gave.
    void skip(std::size_t count) { m_taken += count; }
    /// Without its end. Nothing after the last one.
    std::optional<std::string_view> line();

private:
    TextReader(std::string name, Pull pull, std::uint64_t limit);

    /// Appends to the text at hand. False at the end of the file.
    bool readMore();

    std::string m_name;
    Pull m_pull;
    std::uint64_t m_limit;
    bool m_ended = false;
    QStringDecoder m_decoder;
    QStringEncoder m_encoder{QStringConverter::Utf8}; ///< a piece may end inside a surrogate pair
    std::uint64_t m_offset = 0;
    bool m_afterReturn = false; ///< the last piece ended in "\r", so a "\n" may still belong to it
    std::string m_text;
    std::size_t m_taken = 0;
};

} // namespace ga
