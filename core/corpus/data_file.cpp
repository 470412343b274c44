#include "core/corpus/data_file.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/plugin.h"
#include "core/checkpoint/checks.h"
#include "core/corpus/file_kinds.h"
#include "core/corpus/table_form.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// A run stops at the limit between two records, so the last one may go a little past it.
TextReader openText(const fs::path& path)
{
    return TextReader::unpacking(path, limits::textBytes + limits::textBytes / 10);
}

bool isJsonLines(const std::string& ending)
{
    return ending == ".jsonl" || ending == ".ndjson";
}

bool isTable(const std::string& ending)
{
    return ending == ".csv" || ending == ".tsv" || ending == ".tab";
}

template <typename Function>
Function& ofArrow(const char* name)
{
    return pluginFunction<Function>("parquet", name, "CSV, Parquet and Arrow files need Arrow");
}

/// The lists of records that an object may be only a wrapper of, as in {"data": […]}.
std::vector<const json::array*> listsOfRecords(const json::value& value)
{
    std::vector<const json::array*> lists;
    if (const json::object* object = value.if_object()) {
        for (const auto& member : *object) {
            if (const json::array* list = member.value().if_array();
                list && !list->empty() && list->front().is_object() && !isMessage(list->front()))
                lists.push_back(list);
        }
    }
    return lists;
}

} // namespace

bool DataFile::isDataSet(const fs::path& path)
{
    const std::string ending = endingOf(path);
    return isJsonLines(ending) || ending == ".json" || isTable(ending) ||
           containerOf(path) != Container::Text || TextReader::isCompressed(path);
}

DataFile::DataFile(const fs::path& path, std::string field, bool named, std::vector<std::string>& notes)
    : m_field(std::move(field))
{
    const std::string ending = endingOf(path);
    if (isLfsPointer(File(path)))
        rejectStandIn(File(path));
    std::string foreign = foreignFormat(path);
    bool structured = false;
    if (foreign.empty() && containerOf(path) != Container::Text) {
        openColumns(path);
    } else if (foreign.empty()) {
        TextReader::checkPacking(path, limits::textBytes);
        m_text.emplace(openText(path));
        const std::string_view start = m_text->peek();
        const std::string_view json = jsonIn(start);
        structured = !json.empty() && !isRemark(text::withoutLeadingSpace(start));
        const bool certain = isJsonLines(ending);
        if (isTable(ending))
            openTable(path);
        else if ((certain || !json.empty() || (named && ending == ".json")) &&
                 openJson(path, certain, named && ending == ".json"))
            m_text.reset();
        else if (ending == ".json")
            foreign = "JSON with no records of text. Name the field that holds the text, or name the file "
                      ".txt to measure its markup too";
    }
    const std::string name = path.filename();
    if (!foreign.empty() && named)
        fail("{}: this is {}.", path.string(), foreign);
    if (!foreign.empty()) {
        notes.push_back(
            formatted("{} was left out, as it is {}.", name, foreign.substr(0, foreign.find(". "))));
        m_text.reset();
        m_records.reset();
        m_waiting.clear();
    } else if (m_text && structured) {
        notes.push_back(
            formatted("{} looks like JSON, but has no records of text. It was measured as it stands.", name));
    } else if (m_text && !m_field.empty()) {
        notes.push_back(formatted("{} is plain text, so it has no text field to choose.", name));
    } else if (const std::string remark = m_layout.describe(); m_field.empty() && !remark.empty()) {
        notes.push_back(remark);
    }
}

void DataFile::openColumns(const fs::path& path)
{
    auto& open = ofArrow<decltype(gammaAtlasParquetRecords)>(
        containerOf(path) == Container::Parquet ? "gammaAtlasParquetRecords" : "gammaAtlasArrowRecords");
    m_records.reset(open(path, [&](const json::value& example) {
        const std::optional<Layout> layout = layoutOf(example, m_field, true);
        if (!layout)
            failWithoutLayout(example, m_field, path);
        m_layout = *layout;
        return m_layout.columns(example.as_object());
    }));
}

void DataFile::openTable(const fs::path& path)
{
    const TableForm form = tableFormOf(m_text->peek(), m_field, path);
    for (int line = 0; line < form.linesAbove; ++line)
        m_text->line();
    m_layout = layoutOf(exampleOf(form), m_field, true).value();
    m_records.reset(ofArrow<decltype(gammaAtlasTableRecords)>("gammaAtlasTableRecords")(*m_text, path, form));
    m_text.reset();
}

bool DataFile::openJson(const fs::path& path, bool certain, bool named)
{
    const bool list = jsonIn(m_text->peek()).starts_with('[');
    m_records = jsonRecords(openText(path), path);
    std::optional<json::value> first;
    try {
        first = m_records->next();
    } catch (const Error&) {
        if (certain || named)
            throw;
        return false;
    }
    if (!first)
        return true;
    const std::string place = m_records->place();
    m_waiting.push_back(*first);
    std::optional<Layout> layout = layoutOf(*first, m_field, false);
    // One object alone may be anything, such as a config. Several are records.
    bool several = certain || list;
    if (const auto lists = listsOfRecords(*first); !layout && !several && lists.size() == 1) {
        m_waiting.assign(lists[0]->begin(), lists[0]->end());
        several = true;
    } else if (std::optional<json::value> second =
                   layout || several || !named ? std::nullopt : m_records->next()) {
        m_waiting.push_back(std::move(*second));
        several = true;
    }
    const bool sure = certain || (named && several) || !m_field.empty();
    if (!layout)
        layout = layoutOf(m_waiting.front(), m_field, sure);
    if (!layout && sure)
        failWithoutLayout(m_waiting.front(), m_field, place);
    m_layout = layout.value_or(Layout());
    return layout.has_value();
}

std::optional<json::value> DataFile::nextRecord()
{
    if (m_waiting.empty())
        return m_records ? m_records->next() : std::nullopt;
    json::value record = std::move(m_waiting.front());
    m_waiting.pop_front();
    return record;
}

std::optional<Document> DataFile::next()
{
    if (m_documents.empty()) {
        const std::optional<json::value> record = nextRecord();
        if (!record)
            return std::nullopt;
        std::ranges::move(documentsOf(JsonView(*record, m_records->place()), m_layout),
                          std::back_inserter(m_documents));
    }
    if (m_documents.empty())
        return std::string();
    Document document = std::move(m_documents.front());
    m_documents.pop_front();
    return document;
}

} // namespace ga
