#include "core/corpus/file_kinds.h"

#include "core/base/file.h"
#include "core/checkpoint/checks.h"
#include "core/tokenizer/unicode.h"

#include <QByteArray>

#include <algorithm>
#include <array>

namespace ga {

std::string endingOf(const std::filesystem::path& path)
{
    constexpr std::array packed{".gz", ".gzip", ".zst", ".zstd", ".xz", ".bz2", ".lz4"};
    const std::string ending = text::lowercase(path.extension().string());
    return std::ranges::count(packed, ending) > 0 ? text::lowercase(path.stem().extension().string())
                                                  : ending;
}

Container containerOf(const std::filesystem::path& path)
{
    const std::string start = firstBytes(File(path), 7);
    const std::string ending = endingOf(path);
    if (start.starts_with("PAR1\x15") || (start.starts_with("PAR1") && ending != ".txt") ||
        ending == ".parquet")
        return Container::Parquet;
    const bool arrow = start.starts_with("\xff\xff\xff\xff") || start == std::string_view("ARROW1\0", 7);
    return arrow || ending == ".arrow" || ending == ".feather" ? Container::Arrow : Container::Text;
}

std::string foreignFormat(const std::filesystem::path& path)
{
    const std::string start = firstBytes(File(path), 300);
    const std::string ending = endingOf(path);
    const auto endsIn = [&](std::initializer_list<std::string_view> endings) {
        return std::ranges::count(endings, ending) > 0;
    };
    if (start.starts_with("{\\rtf"))
        return "an RTF document. Save it as plain text";
    if (start.starts_with("%PDF-"))
        return "a PDF. Extract its text, as with pdftotext";
    if (start.starts_with("PK\3\4") || start.starts_with("\xd0\xcf\x11\xe0"))
        return endsIn({".xlsx", ".xls", ".ods"}) ? "a spreadsheet. Save it as CSV"
               : endsIn({".docx", ".doc", ".odt", ".epub", ".pages"})
                   ? "a word processor's document or an e-book. Save it as plain text"
               : endsIn({".npz", ".pt", ".pth"}) ? "an array of Python's. Write token ids with numpy.savetxt"
                                                 : "an archive. Unpack it, and give the folder";
    if (endsIn({".tar", ".tgz", ".7z", ".rar"}))
        return "an archive. Unpack it, and give the folder";
    if (start.starts_with("\x93NUMPY"))
        return "an array of NumPy's. Write token ids with numpy.savetxt";
    if (start.starts_with(std::string_view("SQLite format 3\0", 16)) ||
        endsIn({".pkl", ".pickle", ".h5", ".hdf5", ".tfrecord", ".avro"}))
        return "a database or a program's own store. Save its records as JSON Lines or Parquet";
    // A file named .txt is taken at its word.
    const QByteArray opening =
        QByteArray::fromStdString(start).replace("\xEF\xBB\xBF", "").trimmed().toLower();
    const bool tagged =
        opening.startsWith("<!doctype html") || opening.startsWith("<html") || opening.startsWith("<?xml");
    if ((tagged && ending != ".txt") ||
        endsIn({".html", ".htm", ".xhtml", ".xml", ".svg", ".yaml", ".yml", ".ipynb"}))
        return "markup. Extract its text, as with `pandoc -t plain`, or name it .txt to measure the markup "
               "too";
    return {};
}

bool isRemark(std::string_view line)
{
    return line.starts_with("```") || line.starts_with('#') || line.starts_with("//");
}

std::string_view jsonIn(std::string_view text)
{
    constexpr int mostRemarks = 20;
    text = text::withoutLeadingSpace(text);
    for (int line = 0; line < mostRemarks && isRemark(text); ++line)
        text = text::withoutLeadingSpace(text.substr(std::min(text.find('\n'), text.size())));
    const bool opens = (text.starts_with('{') || text.starts_with('[')) &&
                       text::withoutLeadingSpace(text.substr(1)).find_first_of("\"{[") == 0;
    return opens ? text : std::string_view();
}

} // namespace ga
