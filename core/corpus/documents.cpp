#include "core/corpus/documents.h"

#include "core/base/error.h"
#include "core/tokenizer/unicode.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <utility>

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

/// Cards and licences, and with `records` also what the Hub and `datasets` keep beside those.
bool isAboutTheData(const fs::path& file, bool records)
{
    constexpr auto anyCase = QRegularExpression::CaseInsensitiveOption;
    static const QRegularExpression card(
        R"(\A(readme|licen[cs]e|copying|notice|citation|(dataset|data|model)[-_ ]?card)([-_.](txt|md|rst|cff|bib|en|zh|mit|apache|data|code))*\z)",
        anyCase);
    static const QRegularExpression state(
        R"(\A(dataset_(infos?|dict)\.json|state\.json|cache-\w+\.arrow|_SUCCESS|_(common_)?metadata|.*\.(py|sh|lock|crc|md5|sha256))\z)",
        anyCase);
    const QString name = QString::fromStdString(file.filename());
    return name.contains(card) || (records && name.contains(state));
}

} // namespace

DocumentReader::DocumentReader(const std::vector<fs::path>& paths, Job job, std::string field,
                               ChatWriter chat)
    : m_job(std::move(job)), m_field(std::move(field)), m_chat(std::move(chat))
{
    std::uint64_t bytes = 0;
    for (const fs::path& path : paths) {
        const std::size_t first = m_files.size();
        const auto origin = static_cast<std::size_t>(&path - paths.data());
        if (std::error_code problem; is_directory(path, problem)) // opening the file will name any problem
            addFolder(path, origin);
        else
            m_files.push_back({path, true, origin});
        for (std::size_t index = first; index < m_files.size(); ++index)
            bytes += DataFile::isDataSet(m_files[index].path) ? 0 : File(m_files[index].path).size();
        if (bytes > limits::textBytes)
            fail("{}: this brings the text to {}, past the limit of {}. Give a part of it.", path.string(),
                 formatBytes(bytes), formatBytes(limits::textBytes));
    }
}

void DocumentReader::addFolder(const fs::path& folder, std::size_t origin)
{
    const std::vector<fs::path> files = filesIn(folder, m_job);
    const bool records = std::ranges::any_of(files, DataFile::isDataSet);
    const auto isAbout = [&](const fs::path& file) { return isAboutTheData(file, records); };
    if (std::ranges::all_of(files, isAbout))
        fail("{}: the folder has only files about data, such as {}. Give the data, or name the file itself.",
             folder.string(), files[0].filename().string());
    for (const fs::path& file : files) {
        if (!isAbout(file))
            m_files.push_back({file, false, origin});
        else if (isAboutTheData(file, false))
            m_notes.push_back(
                formatted("{} describes the data, and was left out.", file.filename().string()));
    }
}

bool DocumentReader::nextDocument()
{
    m_record.clear();
    for (bool fresh = false;; m_job.check()) {
        if (fresh && m_file->text() && !m_file->text()->peek().empty())
            return true;
        if (reachedLimit())
            return false;
        if (const std::optional<Document> document =
                m_file && !m_file->text() ? m_file->next() : std::nullopt) {
            const auto* text = std::get_if<std::string>(&*document);
            m_record = text ? *text : m_chat.write(std::get<Conversation>(*document));
            if (!m_record.empty())
                return true;
            ++m_emptyRecords;
        } else if (m_opened < m_files.size()) {
            m_bytesBefore += m_file ? m_file->bytesRead() : 0;
            const Entry& entry = m_files[m_opened++];
            m_pathStarts.resize(entry.origin + 1, m_given);
            m_file.emplace(entry.path, m_field, entry.named, m_notes);
            fresh = true;
        } else {
            return false;
        }
    }
}

bool DocumentReader::appendPiece(std::string& text)
{
    m_job.check();
    const std::size_t before = text.size();
    text += std::exchange(m_record, {});
    if (m_file && m_file->text() && !reachedLimit())
        text += m_file->text()->piece();
    return text.size() > before;
}

bool DocumentReader::appendTo(std::string& text)
{
    const std::size_t before = text.size();
    if (m_given == 0 || !appendPiece(text)) {
        if (!nextDocument())
            return false;
        text += m_given > 0 ? "\n\n" : "";
        appendPiece(text);
    }
    m_given += text.size() - before;
    return true;
}

std::vector<std::string> DocumentReader::notes() const
{
    constexpr std::size_t most = 5;
    std::vector<std::string> notes;
    for (const std::string& note : m_notes) {
        if (std::ranges::count(notes, note) == 0 && notes.size() <= most)
            notes.push_back(notes.size() < most ? note : "The same goes for other files.");
    }
    if (m_emptyRecords > 0)
        notes.push_back(
            formatted("{} {} no text.", m_emptyRecords, m_emptyRecords == 1 ? "record had" : "records had"));
    if (reachedLimit())
        notes.push_back(formatted("The reading stopped at the limit of {}.", formatBytes(limits::textBytes)));
    std::ranges::move(m_chat.notes(), std::back_inserter(notes));
    return notes;
}

std::string readDocuments(DocumentReader& reader)
{
    std::string all;
    while (reader.appendTo(all)) {
    }
    if (reader.reachedLimit())
        fail("the text is past the limit of {}. Give a part of it.", formatBytes(limits::textBytes));
    return all;
}

std::string readDocuments(const std::vector<fs::path>& paths, const Job& job)
{
    DocumentReader reader(paths, job);
    return readDocuments(reader);
}

} // namespace ga
