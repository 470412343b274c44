#pragma once

#include "core/base/job.h"
#include "core/io/text_reader.h"

#include <filesystem>
#include <string>
#include <vector>

namespace ga {

/// The documents of these files and folders, joined with "\n\n". A file is one document, or one a line if it
/// is JSON Lines. A folder gives all its files but the hidden ones, at any depth, in order of their paths.
/// They are read only as far as they are asked for.
class DocumentReader {
public:
    /// Fails at once if a file cannot be opened, or if all of them together are past the limit.
    DocumentReader(const std::vector<std::filesystem::path>& paths, Job job);

    /// Appends the next piece to `text`. False, with nothing appended, at the end.
    bool appendTo(std::string& text);

private:
    std::string nextRecord();

    Job m_job;
    std::vector<std::filesystem::path> m_files;
    std::size_t m_opened = 0;
    std::optional<TextReader> m_reader;
    bool m_jsonLines = false;
    int m_line = 0;
    bool m_anyText = false;
    bool m_inDocument = false;
};

/// All of them at once.
std::string readDocuments(const std::vector<std::filesystem::path>& paths, const Job& job = {});

} // namespace ga
