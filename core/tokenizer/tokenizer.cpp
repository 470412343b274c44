#include "core/tokenizer/tokenizer.h"

#include "core/base/error.h"
#include "core/checkpoint/checks.h"
#include "core/tokenizer/bytes.h"
#include "core/tokenizer/parts.h"
#include "core/tokenizer/steps/normalizers.h"

#include <array>

namespace ga {
namespace {

using namespace text;

/// Runs `action`, and puts the file's name before any Error that names no file of its folder.
template <typename Action>
auto blaming(const std::filesystem::path& file, const Action& action)
{
    try {
        return action();
    } catch (const Error& error) {
        if (std::string_view(error.what()).starts_with((file.parent_path() / "").string()))
            throw;
        fail("{}: {}.", file.string(), error.what());
    }
}

/// WordPiece forgets where the spaces were. This is where a reader expects one.
bool wantsSpaceBefore(std::string_view token)
{
    std::size_t at = 0;
    return !token.empty() && std::string_view(".,;:!?)").find(token[0]) == std::string_view::npos &&
           !isChinese(nextCharacter(token, at));
}

std::string withSpaces(std::string_view token)
{
    std::string out;
    for (std::size_t at = 0; at < token.size();) {
        const char32_t character = nextCharacter(token, at);
        append(out, character == U'▁' ? U' ' : character);
    }
    return out;
}

class StagedTokenizer : public Tokenizer {
public:
    StagedTokenizer(std::filesystem::path file, TokenizerParts parts);

    TokenIds encode(std::string_view text) const override;
    const TokenIds& prefix() const override { return m_parts.prefix; }
    const TokenIds& suffix() const override { return m_parts.suffix; }
    int size() const override { return m_size; }
    bool isSpecial(std::int32_t id) const override;
    std::vector<std::string> pieces(const TokenIds& ids) const override;

private:
    void encodeFrom(std::size_t step, Word word, TokenIds& ids) const;
    std::string bytesOf(std::int32_t id, bool first) const;

    std::filesystem::path m_file;
    TokenizerParts m_parts;
    AddedTokenFinder m_beforeNormalizing;
    AddedTokenFinder m_afterNormalizing;
    std::unordered_map<std::int32_t, const AddedToken*> m_added;
    int m_size;
};

StagedTokenizer::StagedTokenizer(std::filesystem::path file, TokenizerParts parts)
    : m_file(std::move(file)), m_parts(std::move(parts)), m_size(m_parts.vocabulary->size())
{
    if (m_size == 0)
        fail("the vocabulary is empty");
    std::vector<AddedToken> before;
    std::vector<AddedToken> after;
    for (const AddedToken& token : m_parts.addedTokens) {
        m_added.emplace(token.id, &token);
        m_size = std::max(m_size, token.id + 1);
        if (token.normalized)
            after.emplace_back(token).content = normalize(token.content, m_parts.normalizers);
        else
            before.push_back(token);
    }
    m_beforeNormalizing = AddedTokenFinder(std::move(before));
    m_afterNormalizing = AddedTokenFinder(std::move(after));
    for (const TokenIds* ids : {&m_parts.prefix, &m_parts.suffix}) {
        for (const std::int32_t id : *ids) {
            if (id >= m_size)
                fail("the template adds the id {}, which is not in the vocabulary", id);
        }
    }
}

void StagedTokenizer::encodeFrom(std::size_t step, Word word, TokenIds& ids) const
{
    if (step == m_parts.preTokenizers.size())
        m_parts.encoder(word, ids);
    else
        m_parts.preTokenizers[step](word, [&](Word part) { encodeFrom(step + 1, part, ids); });
}

TokenIds StagedTokenizer::encode(std::string_view text) const
{
    if (!isValidUtf8(text))
        fail("the text is not valid UTF-8. Save it as UTF-8.");
    return blaming(m_file, [&] {
        TokenIds ids;
        m_beforeNormalizing.split({text, true}, ids, [&](Word raw) {
            m_afterNormalizing.split({normalize(raw.text, m_parts.normalizers), raw.first}, ids,
                                     [&](Word word) { encodeFrom(0, word, ids); });
        });
        return ids;
    });
}

bool StagedTokenizer::isSpecial(std::int32_t id) const
{
    const auto added = m_added.find(id);
    return added != m_added.end() ? added->second->special : m_parts.vocabulary->token(id) == nullptr;
}

std::string StagedTokenizer::bytesOf(std::int32_t id, bool first) const
{
    const Spelling& spelling = m_parts.spelling;
    const auto added = m_added.find(id);
    const std::string* stored =
        added != m_added.end() ? &added->second->content : m_parts.vocabulary->token(id);
    if (!stored)
        return formatted("<id {}>", id);
    std::string_view token = *stored;
    if (const std::optional<char> byte = spelling.byteFallback ? fromByteToken(token) : std::nullopt)
        return {*byte};

    std::string_view before;
    std::string_view after;
    if (!spelling.continuingPrefix.empty()) {
        if (token.starts_with(spelling.continuingPrefix))
            token.remove_prefix(spelling.continuingPrefix.size());
        else if (!first && wantsSpaceBefore(token))
            before = " ";
    }
    if (!spelling.endOfWordSuffix.empty() && token.ends_with(spelling.endOfWordSuffix)) {
        token.remove_suffix(spelling.endOfWordSuffix.size());
        after = spelling.continuingPrefix.empty() ? " " : "";
    }
    std::string bytes(before);
    if (!spelling.byteLevel)
        bytes += withSpaces(token);
    else
        bytes += added != m_added.end() ? std::string(token) : fromByteLevel(token);
    return bytes.append(after);
}

std::vector<std::string> StagedTokenizer::pieces(const TokenIds& ids) const
{
    std::vector<std::string> bytes;
    bytes.reserve(ids.size());
    for (const std::int32_t id : ids)
        bytes.push_back(bytesOf(id, bytes.empty()));
    return inWholeCharacters(bytes);
}

} // namespace

std::unique_ptr<Tokenizer> loadTokenizer(const std::filesystem::path& folder)
{
    constexpr std::array formats{
        std::pair("tokenizer.json", &readTokenizerJson), std::pair("tokenizer.model", &readSentencePiece),
        std::pair("vocab.json", &readVocabJson), std::pair("vocab.txt", &readVocabTxt)};
    for (const auto& format : formats) {
        const std::filesystem::path file = (folder.empty() ? "." : folder) / format.first;
        // A link that leads nowhere counts as present, so that the error names it.
        if (std::error_code ignored; !exists(std::filesystem::symlink_status(file, ignored)))
            continue;
        rejectStandIn(File(file));
        return blaming(file, [&] { return std::make_unique<StagedTokenizer>(file, format.second(file)); });
    }
    fail({Remedy::Setting::Tokenizer, "a model that has it"},
         "{}: there is no tokenizer here (tokenizer.json, tokenizer.model, vocab.json with merges.txt, or "
         "vocab.txt), which only random tokens and token ids can do without.",
         folder.string());
}

} // namespace ga
