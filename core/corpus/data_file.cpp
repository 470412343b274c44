#include "core/corpus/data_file.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/plugin.h"
#include "core/checkpoint/checks.h"
#include "core/corpus/parquet_plugin.h"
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

/// In lower case, and under that of any compression.
std::string endingOf(const fs::path& path)
{
    constexpr std::array packed{".gz", ".gzip", ".zst", ".zstd", ".xz", ".bz2", ".lz4"};
    const std::string ending = text::lowercase(path.extension().string());
    return std::ranges::count(packed, ending) > 0 ? text::lowercase(path.stem().extension().string())
                                                  : ending;
}

bool isJsonLines(const std::string& ending)
{
    return ending == ".jsonl" || ending == ".ndjson";
}

bool isParquet(const fs::path& path)
{
    const std::string start = firstBytes(File(path), 5);
    return start == "PAR1\x15" || (start.starts_with("PAR1") && endingOf(path) != ".txt") ||
           endingOf(path) == ".parquet";
}

bool startsLikeJson(std::string_view text)
{
    text = text::withoutLeadingSpace(text);
    if (!text.starts_with('{') && !text.starts_with('['))
        return false;
    return text::withoutLeadingSpace(text.substr(1)).find_first_of("\"{[") == 0;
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
    return isJsonLines(ending) || ending == ".json" || isParquet(path) || TextReader::isCompressed(path);
}

DataFile::DataFile(const fs::path& path, std::string field, bool named, std::vector<std::string>& notes)
    : m_field(std::move(field))
{
    const std::string ending = endingOf(path);
    if (isLfsPointer(File(path)))
        rejectStandIn(File(path));
    bool structured = true;
    if (isParquet(path)) {
        openParquet(path);
    } else {
        TextReader::checkPacking(path, limits::textBytes);
        m_text.emplace(openText(path));
        structured = isJsonLines(ending) || startsLikeJson(m_text->peek());
        if (structured && openJson(path, isJsonLines(ending), named && ending == ".json"))
            m_text.reset();
    }

    constexpr std::array others{".json", ".csv", ".tsv", ".xml", ".html", ".yaml", ".yml"};
    const std::string name = path.filename();
    if (m_text && (structured || std::ranges::count(others, ending) > 0))
        notes.push_back(formatted("{} is structured, but is not a data set of JSON or Parquet with text in "
                                  "it. It was measured as raw text, with its markup.",
                                  name));
    else if (m_text && !m_field.empty())
        notes.push_back(formatted("{} is plain text, so it has no text field to choose.", name));
    else if (const std::string remark = m_layout.describe(); m_field.empty() && !remark.empty())
        notes.push_back(remark);
}

void DataFile::openParquet(const fs::path& path)
{
    auto& open = pluginFunction<decltype(gammaAtlasParquetRecords)>("parquet", "gammaAtlasParquetRecords",
                                                                    "a Parquet file needs Arrow");
    m_records.reset(open(path, [&](const json::value& example) {
        const std::optional<Layout> layout = layoutOf(example, m_field, true);
        if (!layout)
            failWithoutLayout(example, m_field, path);
        m_layout = *layout;
        return m_layout.columns();
    }));
}

bool DataFile::openJson(const fs::path& path, bool certain, bool named)
{
    const bool list = text::withoutLeadingSpace(m_text->peek()).starts_with('[');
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
        return m_records->next();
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
