#include "core/corpus/documents.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/tokenizer/unicode.h"

#include <QString>

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

bool isHidden(const fs::path& path)
{
    const std::string name = text::lowercase(path.filename().string());
    return name.starts_with('.') || name == "thumbs.db" || name == "desktop.ini" || name == "__macosx";
}

std::vector<fs::path> filesIn(const fs::path& folder, const Job& job)
{
    std::vector<fs::path> files;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(folder, problem), end; !problem && entry != end;
         entry.increment(problem)) {
        job.check();
        if (std::error_code ignored; isHidden(entry->path()))
            entry.disable_recursion_pending();
        else if (entry->is_regular_file(ignored))
            files.push_back(entry->path());
        if (files.size() > limits::textFiles)
            fail("{}: the folder has more files than the limit of {}. Give a part of it.", folder.string(),
                 limits::textFiles);
    }
    if (problem)
        fail("{}: the folder cannot be read ({}).", folder.string(), problem.message());
    if (files.empty())
        fail("{}: the folder has no files. Give a text file, or a folder of them.", folder.string());
    std::ranges::sort(files);
    return files;
}

/// Such files are often named .json or .txt, so their first line counts as well as their ending.
bool isRecord(std::string_view line)
{
    try {
        return parseJson(line, "").as_object().contains("text");
    } catch (const Error&) {
        return false;
    }
}

bool isJsonLines(const fs::path& file)
{
    const std::string extension = text::lowercase(file.extension().string());
    if (extension == ".jsonl" || extension == ".ndjson")
        return true;
    TextReader reader(file, limits::textBytes);
    if (!text::withoutLeadingSpace(reader.peek()).starts_with('{'))
        return false;
    std::string_view line;
    while (line.empty())
        line = text::withoutLeadingSpace(*reader.line());
    return isRecord(line);
}

} // namespace

DocumentReader::DocumentReader(const std::vector<fs::path>& paths, Job job) : m_job(std::move(job))
{
    std::uint64_t bytes = 0;
    for (const fs::path& path : paths) {
        std::error_code problem; // opening the file will name it
        for (const fs::path& file : is_directory(path, problem) ? filesIn(path, m_job) : std::vector{path}) {
            bytes += File(file).size();
            m_files.push_back(file);
        }
        if (bytes > limits::textBytes)
            fail("{}: this brings the text to {}, past the limit of {}. Give a part of it.", path.string(),
                 formatBytes(bytes), formatBytes(limits::textBytes));
    }
}

std::string DocumentReader::nextRecord()
{
    const std::string_view line = text::withoutLeadingSpace(*m_reader->line());
    const std::string source = formatted("{}, line {}", m_files[m_opened - 1].string(), ++m_line);
    if (line.empty())
        return {};
    const json::value record = parseJson(line, source);
    // Line ends inside a record are made plain as those of a file are.
    QString document = QString::fromStdString(JsonView(record, source)["text"].text());
    return document.replace("\r\n", "\n").replace('\r', '\n').toStdString();
}

bool DocumentReader::appendTo(std::string& text)
{
    for (;;) {
        m_job.check();
        if (!m_reader || m_reader->peek().empty()) {
            if (m_opened == m_files.size())
                return false;
            m_jsonLines = isJsonLines(m_files[m_opened]);
            m_reader.emplace(m_files[m_opened++], limits::textBytes);
            m_line = 0;
            m_inDocument = false;
        } else if (const std::string piece = m_jsonLines ? nextRecord() : std::string(m_reader->piece());
                   !piece.empty()) {
            text.append(m_anyText && !m_inDocument ? "\n\n" : "").append(piece);
            m_anyText = true;
            m_inDocument = !m_jsonLines;
            return true;
        }
    }
}

std::string readDocuments(const std::vector<fs::path>& paths, const Job& job)
{
    std::string all;
    for (DocumentReader reader(paths, job); reader.appendTo(all);) {
    }
    return all;
}

} // namespace ga
