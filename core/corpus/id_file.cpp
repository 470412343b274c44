#include "core/corpus/id_file.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/tokenizer/unicode.h"

#include <charconv>
#include <cmath>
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

class IdReader {
public:
    IdReader(std::string file, int vocabulary) : m_file(std::move(file)), m_vocabulary(vocabulary) {}

    void readLine(std::string_view line);
    std::vector<IdSequence> finish();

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
    if (*id < 0 || *id >= m_vocabulary)
        reject(
            formatted("the id {} is outside this model's vocabulary, 0 to {}. Use the model's own tokenizer.",
                      *id, m_vocabulary - 1));
    if (!std::exchange(m_inSequence, true))
        m_sequences.push_back({.line = m_line});
    if (m_sequences.size() > limits::sequences)
        reject(formatted("this is past the limit of {} sequences.", limits::sequences));
    if (m_sequences.back().ids.size() == limits::sequenceLength)
        reject(formatted("the sequence is past the limit of {} tokens.", limits::sequenceLength));
    m_sequences.back().ids.push_back(static_cast<std::int32_t>(*id));
}

void IdReader::readLine(std::string_view line)
{
    ++m_line;
    line = line.substr(0, line.find('#'));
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

std::vector<IdSequence> IdReader::finish()
{
    if (m_brackets != 0)
        reject("the square brackets do not match. The file may be cut short.");
    if (m_sequences.empty())
        fail("{}: there are no token ids. Write one sequence a line, with spaces between the ids.", m_file);
    return std::move(m_sequences);
}

} // namespace

std::vector<IdSequence> readIdFile(const std::filesystem::path& file, int vocabulary)
{
    const std::string content = readText(file, limits::textBytes);
    IdReader reader(file.string(), vocabulary);
    for (std::string_view rest = content; !rest.empty();)
        reader.readLine(takeLine(rest));
    return reader.finish();
}

} // namespace ga::text
