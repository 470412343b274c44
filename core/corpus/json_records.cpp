#include "core/base/error.h"
#include "core/corpus/file_kinds.h"
#include "core/corpus/layout.h"
#include "core/corpus/records.h"
#include "core/io/text_reader.h"
#include "core/tokenizer/unicode.h"

#include <boost/json/stream_parser.hpp>

#include <algorithm>

namespace ga {
namespace {

class JsonRecords : public Records {
public:
    JsonRecords(TextReader reader, std::string name) : m_reader(std::move(reader)), m_name(std::move(name)) {}

    std::optional<json::value> next() override
    {
        for (;;) {
            const std::optional<char> mark = nextMark();
            m_firstLine = m_line;
            if (m_inList) {
                if (std::optional<json::value> item = nextItem())
                    return item;
            } else if (mark != '[') {
                return mark ? std::optional(value()) : std::nullopt;
            } else if (std::optional<json::value> first = startList()) {
                return first;
            }
        }
    }

    std::string place() const override { return formatted("{}, line {}", m_name, m_firstLine); }
    std::uint64_t bytesRead() const override { return m_reader.bytesRead(); }

private:
    void skip(std::size_t count)
    {
        m_line += std::ranges::count(m_reader.peek().substr(0, count), '\n');
        m_reader.skip(count);
    }

    /// Steps over white space, remarks, and the byte-order marks of files that were joined.
    std::optional<char> nextMark()
    {
        constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
        for (std::string_view text; !(text = m_reader.peek()).empty();) {
            const std::size_t space = text.starts_with(byteOrderMark)
                                          ? byteOrderMark.size()
                                          : text.size() - text::withoutLeadingSpace(text).size();
            if (space > 0) {
                skip(space);
            } else if (isRemark(text)) {
                m_reader.line();
                ++m_line;
            } else {
                return text[0];
            }
        }
        return std::nullopt;
    }

    json::value value()
    {
        m_parser.reset();
        boost::system::error_code problem;
        while (!problem && !m_parser.done()) {
            if (const std::string_view text = m_reader.peek(); text.empty())
                m_parser.finish(problem);
            else
                skip(m_parser.write_some(text, problem));
        }
        if (problem)
            failToParse(problem, place());
        return m_parser.release();
    }

    /// Nothing at the end of the list.
    std::optional<json::value> nextItem()
    {
        const std::optional<char> mark = nextMark();
        if (mark != ']' && mark != ',')
            failToParse(mark ? json::error::syntax : json::error::incomplete, place());
        skip(1);
        m_inList = mark == ',';
        nextMark();
        m_firstLine = m_line;
        return m_inList ? std::optional(value()) : std::nullopt;
    }

    /// Its first item, or the whole of a list of messages. Nothing if it is empty.
    std::optional<json::value> startList()
    {
        skip(1);
        m_inList = true;
        if (nextMark() == ']')
            return nextItem();
        json::value first = value();
        if (!isMessage(first))
            return first;
        const std::int64_t line = m_firstLine;
        json::array messages(1, first);
        while (std::optional<json::value> message = nextItem())
            messages.push_back(std::move(*message));
        m_firstLine = line;
        return messages;
    }

    TextReader m_reader;
    std::string m_name;
    json::stream_parser m_parser{{}, jsonOptions()};
    std::int64_t m_line = 1;
    std::int64_t m_firstLine = 1;
    bool m_inList = false;
};

} // namespace

std::unique_ptr<Records> jsonRecords(TextReader reader, std::string name)
{
    return std::make_unique<JsonRecords>(std::move(reader), std::move(name));
}

} // namespace ga
