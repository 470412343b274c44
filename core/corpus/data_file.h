#pragma once

#include "core/corpus/layout.h"
#include "core/corpus/records.h"
#include "core/io/text_reader.h"

#include <deque>

namespace ga {

/// The documents of one file: the file itself if it is plain text, and otherwise what its records hold.
class DataFile {
public:
    /// `field` may be empty. `named` says that the user chose this file itself. Then it is an error if it is
    /// in a format that is not read, or has no clear text. Otherwise such a file gives nothing, and a note.
    DataFile(const std::filesystem::path& path, std::string field, bool named,
             std::vector<std::string>& notes);

    /// Whether the name or the first bytes say that it is read in part, however large it is.
    static bool isDataSet(const std::filesystem::path& path);

    /// Null unless the file is plain text.
    TextReader* text() { return m_text ? &*m_text : nullptr; }
    /// Nothing after the last one. A record that holds no text gives an empty text.
    std::optional<Document> next();
    std::uint64_t bytesRead() const
    {
        return m_text ? m_text->bytesRead() : m_records ? m_records->bytesRead() : 0;
    }

private:
    void openColumns(const std::filesystem::path& path);
    void openTable(const std::filesystem::path& path);
    /// Returns false if it is not a data set after all.
    bool openJson(const std::filesystem::path& path, bool certain, bool named);
    std::optional<json::value> nextRecord();

    std::string m_field;
    std::optional<TextReader> m_text;
    std::unique_ptr<Records> m_records;
    Layout m_layout;
    std::deque<json::value> m_waiting; ///< records that have been read
    std::deque<Document> m_documents;
};

} // namespace ga
