#include "core/profile/examples.h"

#include "core/base/format.h"
#include "core/tokenizer/tokenizer.h"

#include <QString>

#include <set>

namespace ga {
namespace {

constexpr int tokensBefore = 12;
constexpr int tokensAfter = 3;

} // namespace

Excerpt Excerpts::at(int sequence, int position) const
{
    if (!has(sequence, position))
        return {{}, formatted("#{}", position)};
    Excerpt excerpt{{}, pieces.at({sequence, position})};
    for (int before = position - 1; before >= position - tokensBefore && has(sequence, before); --before)
        excerpt.before.insert(0, pieces.at({sequence, before}));
    for (int after = position + 1; after <= position + tokensAfter && has(sequence, after); ++after)
        excerpt.after += pieces.at({sequence, after});
    return excerpt;
}

std::string Excerpts::tokenList(std::span<const Example> tokens) const
{
    std::string list;
    for (const Example& token : tokens) {
        if (!has(token.sequence, token.key))
            continue;
        const QString text = QString::fromStdString(visibleText(at(token.sequence, token.key).token));
        list += formatted("{}“{}”", list.empty() ? "" : " ",
                          (text.trimmed().isEmpty() ? text.left(2) : text.trimmed()).toStdString());
    }
    return list;
}

Excerpts excerptsOf(std::span<const HeadExamples* const> heads, const Input& input,
                    const Tokenizer& tokenizer)
{
    std::map<int, std::vector<bool>> wanted; // by sequence
    const auto want = [&](int sequence, int first, int last) {
        std::vector<bool>& marks = wanted.try_emplace(sequence, input.length).first->second;
        std::fill(marks.begin() + std::max(first, 0), marks.begin() + std::min(last + 1, input.length), true);
    };
    for (const HeadExamples* head : heads) {
        for (const auto* list : {&head->strongest, &head->far, &head->from, &head->at}) {
            const int context = list == &head->strongest || list == &head->far ? 1 : 0;
            for (const Example& example : *list) {
                for (const int position : {example.query, example.key})
                    want(example.sequence, position - context * tokensBefore,
                         position + context * tokensAfter);
            }
        }
    }
    Excerpts excerpts;
    for (const auto& [sequence, marks] : wanted) {
        const auto first = input.ids.begin() + std::ptrdiff_t{sequence} * input.length;
        std::vector<std::string> pieces = tokenizer.pieces({first, first + input.length});
        for (int position = 0; position < input.length; ++position) {
            if (marks[position])
                excerpts.pieces.emplace_hint(excerpts.pieces.end(), std::pair(sequence, position),
                                             std::move(pieces[position]));
        }
    }
    return excerpts;
}

std::string visibleText(std::string_view text)
{
    QString shown = QString::fromUtf8(text).replace(u'\n', u'↵');
    for (QChar& letter : shown) {
        if (letter.category() == QChar::Other_Control || letter.category() == QChar::Other_PrivateUse ||
            letter.category() == QChar::Other_Format || letter.isSpace())
            letter = u' ';
    }
    return shown.toStdString();
}

std::string excerptText(const Excerpt& excerpt, std::size_t width)
{
    const auto shown = [](const std::string& text) { return QString::fromStdString(visibleText(text)); };
    const QString token = shown(excerpt.token);
    const QString word = token.trimmed().isEmpty() ? token : token.trimmed();
    const auto room = static_cast<qsizetype>(width);
    const QString after = shown(excerpt.after).left(room / 4);
    const QString before = shown(excerpt.before) + (word != token ? " " : "");
    const qsizetype kept = std::max<qsizetype>(0, room - after.size() - word.size() - 3);
    return ((before.size() > kept ? "…" : "") + before.right(kept) + '[' + word + ']' + after).toStdString();
}

std::vector<int> positionsAround(const Example& example, int reach, int length, bool encoder)
{
    std::set<int> positions{0, encoder ? length - 1 : 0};
    for (const int centre : {example.key, example.query}) {
        for (int position = std::max(0, centre - reach); position <= std::min(length - 1, centre + reach / 3);
             ++position)
            positions.insert(position);
    }
    return {positions.begin(), positions.end()};
}

} // namespace ga
