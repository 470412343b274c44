#include "core/corpus/documents.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/io/files.h"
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

/// Goes by the first line too, since such files are often named .json or .txt.
bool isJsonLines(const fs::path& file, std::string_view content)
{
    const std::string extension = text::lowercase(file.extension().string());
    if (extension == ".jsonl" || extension == ".ndjson")
        return true;
    content = text::withoutLeadingSpace(content);
    if (!content.starts_with('{'))
        return false;
    try {
        return parseJson(text::takeLine(content), "").as_object().contains("text");
    } catch (const Error&) {
        return false;
    }
}

void appendDocument(std::string& all, std::string_view document)
{
    if (!document.empty())
        all.append(all.empty() ? "" : "\n\n").append(document);
}

void appendJsonLines(std::string& all, const fs::path& file, std::string_view content, const Job& job)
{
    for (int number = 1; !content.empty(); ++number) {
        job.check();
        const std::string_view line = text::withoutLeadingSpace(text::takeLine(content));
        if (line.empty())
            continue;
        const std::string source = formatted("{}, line {}", file.string(), number);
        const json::value record = parseJson(line, source);
        // Line ends inside a record are made plain as those of a file are.
        QString document = QString::fromStdString(JsonView(record, source)["text"].text());
        appendDocument(all, document.replace("\r\n", "\n").replace('\r', '\n').toStdString());
    }
}

} // namespace

std::string readDocuments(const std::vector<fs::path>& paths, const Job& job)
{
    std::vector<fs::path> files;
    std::uint64_t bytes = 0;
    for (const fs::path& path : paths) {
        std::error_code problem; // reading the file will name it
        for (const fs::path& file : is_directory(path, problem) ? filesIn(path, job) : std::vector{path}) {
            const std::uintmax_t size = file_size(file, problem);
            bytes += problem ? 0 : size;
            files.push_back(file);
        }
        if (bytes > limits::textBytes)
            fail("{}: this brings the text to {}, past the limit of {}. Give a part of it.", path.string(),
                 formatBytes(bytes), formatBytes(limits::textBytes));
    }

    std::string all;
    for (const fs::path& file : files) {
        job.check();
        const std::string content = readText(file, limits::textBytes);
        if (isJsonLines(file, content))
            appendJsonLines(all, file, content, job);
        else
            appendDocument(all, content);
    }
    return all;
}

} // namespace ga
