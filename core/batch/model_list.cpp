#include "core/batch/model_list.h"

#include "core/atlas/text.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/hub/settings.h"
#include "core/io/csv_reader.h"
#include "core/io/files.h"
#include "core/source/place.h"

#include <QRegularExpression>

#include <algorithm>
#include <optional>
#include <set>

namespace ga {
namespace {

namespace fs = std::filesystem;
using Entries = std::vector<ModelReference>;

constexpr int titleRows = 50;

/// Past the end of the row if the heading is not in it.
std::size_t columnOf(const std::vector<std::string>& row, std::string_view heading)
{
    return std::ranges::find(row, heading, simplified) - row.begin();
}

std::size_t modelColumnOf(const std::vector<std::string>& row)
{
    for (const std::string_view heading : {"model", "modelid", "models", "modelname", "id"}) {
        if (const std::size_t column = columnOf(row, heading); column < row.size())
            return column;
    }
    return row.size();
}

bool isComment(std::string_view text)
{
    return text.starts_with('#') || text.starts_with("```");
}

/// Nothing if no row near the top is a header of several columns.
std::optional<Entries> readTable(std::string_view text, char separator, const fs::path& path)
{
    CsvReader reader(text, separator, path.string());
    for (int row = 0; row < titleRows && reader.next(); ++row) {
        const std::size_t model = modelColumnOf(reader.cells());
        if (model == reader.cells().size() || reader.cells().size() < 2 || isComment(reader.cell(0)))
            continue;
        std::size_t revision = columnOf(reader.cells(), "revision");
        if (revision == reader.cells().size())
            revision = std::string::npos;
        Entries entries;
        while (reader.next()) {
            if (reader.unclosedQuote())
                reader.reject("a quote is never closed");
            if (startsWithSpreadsheetError(reader.cell(model)))
                reader.reject("the model is a spreadsheet's error. Correct the cell or remove the row.");
            if (!isComment(reader.cell(0)) && !reader.cell(model).empty())
                entries.push_back({std::string(reader.cell(model)), std::string(reader.cell(revision))});
        }
        return entries;
    }
    return {};
}

/// A line without what people put around a name: a bullet or number, quotes, commas and a comment.
std::string bare(QString line)
{
    static const QRegularExpression around(R"(^\s*([-*•]|\d+[.)])\s+|(^|\s)#.*)");
    static const QString edges = "\"'`“”‘’,;";
    const auto isEdge = [](QChar letter) { return letter.isSpace() || edges.contains(letter); };
    line.remove(around);
    while (!line.isEmpty() && isEdge(line.back()))
        line.chop(1);
    return line.mid(std::ranges::find_if_not(line, isEdge) - line.begin()).toStdString();
}

/// The absolute path of what a name refers to, beside the list or else in the working folder; or empty.
fs::path pathOf(const std::string& name, const fs::path& listFolder)
{
    const fs::path path = expandHome(name);
    for (const fs::path& candidate : {listFolder / path, path}) {
        if (std::error_code unreadable; fs::exists(candidate, unreadable))
            return (fs::absolute(candidate) / "").lexically_normal().parent_path();
    }
    return {};
}

Entries readLines(const std::string& text, const fs::path& listFolder)
{
    const auto isModel = [&](const std::string& name) {
        const fs::path path = pathOf(name, listFolder);
        return !path.empty() && looksLikeModel(path);
    };
    const auto isTitle = [&](const ModelReference& entry) {
        return entry.model.find(' ') != std::string::npos && !isModel(entry.model);
    };
    Entries entries;
    for (const QString& line : QString::fromStdString(text).split('\n')) {
        const std::string name = bare(line);
        const bool isHeading = entries.size() < titleRows && name.find('/') == std::string::npos &&
                               modelColumnOf({name}) == 0 && !isModel(name);
        if (isHeading && std::ranges::all_of(entries, isTitle))
            entries.clear();
        else if (!name.empty())
            entries.push_back({name});
    }
    return entries;
}

ModelReference resolved(ModelReference entry, const fs::path& listFolder)
{
    if (const fs::path path = pathOf(entry.model, listFolder); !path.empty())
        return {path, entry.revision};
    const std::string page = "https://huggingface.co/";
    if (entry.model.starts_with(page))
        entry.model.erase(0, page.size());
    if (const auto at = entry.model.find('@'); at != std::string::npos && entry.revision.empty())
        entry = {entry.model.substr(0, at), entry.model.substr(at + 1)};
    if (entry.revision == "main")
        entry.revision.clear();
    return entry;
}

} // namespace

std::vector<ModelReference> readModelList(const fs::path& path)
{
    const std::string text = readText(path, limits::listBytes);
    std::optional<Entries> entries;
    for (const char separator : {',', ';', '\t'}) {
        if (!entries)
            entries = readTable(text, separator, path);
    }
    if (!entries)
        entries = readLines(text, path.parent_path());

    Entries models;
    std::set<std::string> seen;
    for (const ModelReference& entry : *entries) {
        if (ModelReference model = resolved(entry, path.parent_path()); seen.insert(nameOf(model)).second)
            models.push_back(std::move(model));
    }
    if (models.empty())
        fail("{}: it lists no model. Write one folder or Hugging Face id on each line.", path.string());
    return models;
}

} // namespace ga
