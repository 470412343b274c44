#include "core/corpus/id_file.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/csv_reader.h"
#include "core/io/text_reader.h"
#include "core/tokenizer/unicode.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace ga::text {
namespace {

bool isSeparator(char32_t character)
{
    return isWhitespace(character) ||
           std::u32string_view(U",;\"[]").find(character) != std::u32string_view::npos;
}

/// Takes 12, and also 12.0 and 1.2e+01 as spreadsheets and numpy.savetxt write it. 12.000 may be 12000.
std::optional<double> wholeNumber(std::string_view word)
{
    double value = 0;
    const auto [end, problem] = std::from_chars(word.begin(), word.end(), value);
    if (problem != std::errc() || end != word.end() || value != std::floor(value) || word.ends_with(".000"))
        return std::nullopt;
    return value;
}

[[noreturn]] void failOutsideVocabulary(const std::string& file, int line, double id, int vocabulary)
{
    fail("{}, line {}: the id {} is outside this model's vocabulary, 0 to {}. Use the model's own tokenizer.",
         file, line, id, vocabulary - 1);
}

class IdReader {
public:
    IdReader(std::string file, int vocabulary) : m_file(std::move(file)), m_vocabulary(vocabulary) {}

    void readLine(std::string_view line);
    int sequences() const { return static_cast<int>(m_sequences.size()); }
    std::vector<IdSequence> finish(bool atEnd);

private:
    void add(std::string_view word);
    [[noreturn]] void reject(std::string_view problem) const
    {
        fail("{}, line {}: {}", m_file, m_line, problem);
    }

    std::string m_file;
    int m_vocabulary;
    int m_line = 0;
    int m_brackets = 0;
    bool m_inSequence = false;
    std::vector<IdSequence> m_sequences;
};

void IdReader::add(std::string_view word)
{
    const std::optional<double> id = wholeNumber(word);
    if (!id)
        reject(
            formatted("{} is not a token id. Write whole numbers only, one sequence a line, with no title.",
                      excerpt(word)));
    if (*id < 0 || *id > std::numeric_limits<std::int32_t>::max())
        failOutsideVocabulary(m_file, m_line, *id, m_vocabulary);
    if (!std::exchange(m_inSequence, true))
        m_sequences.push_back({.line = m_line, .bracketed = m_brackets > 0});
    if (m_sequences.size() > limits::sequences)
        reject(formatted("this is past the limit of {} sequences.", limits::sequences));
    if (m_sequences.back().ids.size() == limits::sequenceLength)
        reject(formatted("the sequence is past the limit of {} tokens.", limits::sequenceLength));
    m_sequences.back().ids.push_back(static_cast<std::int32_t>(*id));
}

void IdReader::readLine(std::string_view line)
{
    ++m_line;
    const std::size_t comment = std::min(line.find('#'), line.size());
    if (startsWithSpreadsheetError(line.substr(comment)))
        reject(formatted("{} is a spreadsheet's error, not a token id. Correct the cell or remove the row.",
                         excerpt(line.substr(comment, line.find_first_of(",;\t \"", comment) - comment))));
    line = line.substr(0, comment);
    bool bareCommas = false;
    bool otherGaps = false;
    std::size_t wordStart = 0;
    std::size_t lastEnd = 0;
    const auto endWord = [&](std::size_t end) {
        if (end == wordStart)
            return;
        if (lastEnd > 0) {
            const std::string_view gap = line.substr(lastEnd, wordStart - lastEnd);
            bareCommas |= gap == ",";
            otherGaps |= gap != "," && gap.find('[') == std::string_view::npos;
        }
        add(line.substr(wordStart, end - wordStart));
        lastEnd = end;
    };
    for (std::size_t at = 0; at < line.size();) {
        const std::size_t here = at;
        const char32_t character = nextCharacter(line, at);
        if (!isSeparator(character))
            continue;
        endWord(here);
        wordStart = at;
        if (character == '[' || character == ']') {
            m_brackets += character == '[' ? 1 : -1;
            m_inSequence = false;
        }
    }
    endWord(line.size());
    if (bareCommas && otherGaps)
        reject(
            "a comma may be part of a number here, as in 1,234. Use one separator, and none inside an id.");
    m_inSequence = m_inSequence && m_brackets > 0;
}

std::vector<IdSequence> IdReader::finish(bool atEnd)
{
    if (atEnd && m_brackets != 0)
        reject("the square brackets do not match. The file may be cut short.");
    if (m_sequences.empty())
        fail("{}: there are no token ids. Write one sequence a line, with spaces between the ids.", m_file);
    return std::move(m_sequences);
}

bool countsUp(std::span<const std::int32_t> numbers)
{
    const auto breaks = [](std::int32_t one, std::int32_t next) { return next - 1 != one; };
    return numbers.size() > 1 && std::ranges::adjacent_find(numbers, breaks) == numbers.end();
}

/// Column numbers, as pandas writes them above a table.
bool isHeader(const IdSequence& row)
{
    return !row.bracketed && row.ids[0] <= 1 && countsUp(row.ids);
}

void removeTableMargins(std::vector<IdSequence>& rows, const std::string& file,
                        std::vector<std::string>& notes)
{
    // Made-up ids may well count up, but then every row does.
    if (std::ranges::all_of(rows, countsUp, &IdSequence::ids))
        return;
    // The cell above an index column is empty, so every other row is one longer than the header.
    const std::size_t columns = rows[0].ids.size();
    const bool indexed = isHeader(rows[0]) && std::ranges::all_of(rows, [&](const IdSequence& row) {
                             return isHeader(row) || row.ids.size() == columns + 1;
                         });
    if (const auto header = std::ranges::find_if(rows, isHeader); header != rows.end())
        notes.push_back(formatted("Line {} of the ids numbers the columns{}, so {} left out.", header->line,
                                  indexed ? ", and the first column is an index" : "",
                                  indexed ? "both were" : "it was"));
    std::erase_if(rows, isHeader);

    TokenIds firsts;
    for (IdSequence& row : rows) {
        firsts.push_back(row.ids[0]);
        if (indexed)
            row.ids.erase(row.ids.begin());
    }
    if (!indexed && columns > 1 && !rows[0].bracketed && countsUp(firsts) &&
        (firsts[0] <= 1 || firsts.size() > 2))
        fail(
            "{}: the first column counts {}, {} and so on, like a table's index column. Save the table "
            "without it, as with index=False. If these really are ids, put each sequence in square brackets.",
            file, firsts[0], firsts[1]);
}

} // namespace

std::vector<IdSequence> readIdFile(const std::filesystem::path& file, int vocabulary, int wanted,
                                   std::vector<std::string>& notes)
{
    constexpr int spare = 5; // enough to know a header and an index by
    TextReader text(file, limits::textBytes);
    IdReader reader(file.string(), vocabulary);
    while (reader.sequences() < wanted + spare && !text.peek().empty())
        reader.readLine(*text.line());
    std::vector<IdSequence> rows = reader.finish(text.peek().empty());
    removeTableMargins(rows, file.string(), notes);
    for (const IdSequence& row : rows) {
        const auto outside = std::ranges::find_if(row.ids, [&](std::int32_t id) { return id >= vocabulary; });
        if (outside != row.ids.end())
            failOutsideVocabulary(file.string(), row.line, *outside, vocabulary);
    }
    return rows;
}

} // namespace ga::text
