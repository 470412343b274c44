#pragma once

#include "core/base/job.h"
#include "core/base/limits.h"
#include "core/corpus/chat/chat_writer.h"
#include "core/corpus/data_file.h"

namespace ga {

/// The documents of these files and folders. A folder gives all its files but the hidden ones and those about
/// the data, at any depth, in order of their paths. They are read only as far as they are asked for, and no
/// further than limits::textBytes.
class DocumentReader {
public:
    /// Fails at once if a file cannot be opened, or if the plain text among them is past the limit.
    /// `field` names the text in the records of a data set, and may be empty.
    DocumentReader(const std::vector<std::filesystem::path>& paths, Job job, std::string field = {},
                   ChatWriter chat = ChatWriter());

    /// Moves on to the next document that is not empty. False after the last.
    bool nextDocument();
    /// Appends the next piece of that document. False, with nothing appended, at its end.
    bool appendPiece(std::string& text);
    /// The same for all the documents, joined with "\n\n".
    bool appendTo(std::string& text);

    /// The reading ended at the limit, and not at the end of the files.
    bool reachedLimit() const
    {
        return m_bytesBefore + (m_file ? m_file->bytesRead() : 0) > limits::textBytes;
    }
    /// For each of the paths that has been opened, how much text appendTo() had given before it.
    const std::vector<std::size_t>& pathStarts() const { return m_pathStarts; }
    /// On how the documents so far were read.
    std::vector<std::string> notes() const;

private:
    struct Entry {
        std::filesystem::path path;
        bool named = false;
        std::size_t origin = 0; ///< which of the paths it is, or is in
    };

    void addFolder(const std::filesystem::path& folder, std::size_t origin);

    Job m_job;
    std::string m_field;
    ChatWriter m_chat;
    std::vector<Entry> m_files;
    std::size_t m_opened = 0;
    std::optional<DataFile> m_file;
    std::string m_record; ///< what is left of the document, if it is a record's
    std::uint64_t m_bytesBefore = 0;
    std::int64_t m_emptyRecords = 0;
    std::size_t m_given = 0;
    std::vector<std::size_t> m_pathStarts;
    std::vector<std::string> m_notes;
};

/// All of them at once. Fails if they are past the limit.
std::string readDocuments(DocumentReader& reader);
std::string readDocuments(const std::vector<std::filesystem::path>& paths, const Job& job = {});

/// The usual names of text and of data sets.
constexpr const char* textPatterns =
    "*.txt *.md *.json *.jsonl *.ndjson *.csv *.tsv *.parquet *.arrow *.gz *.zst *.xz *.bz2 *.lz4";

} // namespace ga
