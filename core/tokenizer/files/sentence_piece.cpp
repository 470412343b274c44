#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/tokenizer/files/tokenizer_config.h"
#include "core/tokenizer/unicode.h"

#include <sentencepiece_processor.h>

#include <unordered_set>
#include <utility>

namespace ga::text {
namespace {

using Processor = sentencepiece::SentencePieceProcessor;

constexpr std::string_view spaceMark = "▁";

std::shared_ptr<const Processor> load(const std::string& bytes)
{
    auto processor = std::make_shared<Processor>();
    if (!processor->LoadFromSerializedProto(bytes).ok())
        fail("this is not a SentencePiece model. Get the model's tokenizer.json");
    return processor;
}

/// The model with a normaliser that does nothing. In a protocol buffer a later field overrides an earlier
/// one, so this appends a normalizer_spec with no table, no added space and no removal of spaces.
std::shared_ptr<const Processor> loadWithoutNormalizer(std::string bytes)
{
    using namespace std::string_view_literals;
    return load(bytes.append("\x1A\x06\x12\x00\x18\x00\x20\x00"sv));
}

/// Every pair of characters that are neighbours inside some token.
std::unordered_set<std::u32string> neighboursIn(const Vocabulary& vocabulary)
{
    std::unordered_set<std::u32string> pairs;
    for (const auto& [token, id] : vocabulary.ids()) {
        char32_t previous = 0;
        for (std::size_t at = 0; at < token.size();) {
            const char32_t character = nextCharacter(token, at);
            pairs.insert({std::exchange(previous, character), character});
        }
    }
    return pairs;
}

/// SentencePiece slows down on a long text, and is quadratic in a run of unknown characters. So the text is
/// normalised whole and then encoded in stretches, cut only between two characters that no token joins.
struct StretchEncoder {
    std::shared_ptr<const Processor> normalizer;
    std::shared_ptr<const Processor> encoder;
    std::unordered_set<std::u32string> neighbours;
    bool dropFirstSpace = false;      ///< the space that the normaliser adds is unwanted at the start
    bool dropSpaceAfterToken = false; ///< or after an added token

    std::size_t firstCut(std::string_view text) const
    {
        constexpr std::size_t stretch = 500;
        char32_t previous = 0;
        for (std::size_t at = 0; at < text.size();) {
            const std::size_t here = at;
            const char32_t character = nextCharacter(text, at);
            if (here >= stretch && !neighbours.contains({previous, character}))
                return here;
            previous = character;
        }
        return text.size();
    }

    void operator()(Word word, TokenIds& ids) const
    {
        const std::string normalized = normalizer->Normalize(word.text);
        std::string_view rest = normalized;
        if ((word.first ? dropFirstSpace : dropSpaceAfterToken) && rest.starts_with(spaceMark))
            rest.remove_prefix(spaceMark.size());
        const std::size_t before = ids.size();
        std::vector<int> stretchIds;
        while (!rest.empty()) {
            const std::size_t cut = firstCut(rest);
            if (!encoder->Encode(rest.substr(0, cut), &stretchIds).ok())
                fail("SentencePiece cannot encode the text");
            for (const int id : stretchIds) {
                // A run of unknown characters is one token, even across a cut.
                if (ids.size() == before || id != ids.back() || !encoder->IsUnknown(id))
                    ids.push_back(id);
            }
            rest.remove_prefix(cut);
        }
    }
};

} // namespace

TokenizerParts readSentencePiece(const std::filesystem::path& file)
{
    const TokenizerConfig config(file.parent_path());
    config.requireClass({"Llama", "Gemma", "PreTrained", ""});
    const std::string bytes = readFile(file, limits::tokenizerBytes);
    const std::shared_ptr<const Processor> model = load(bytes);

    TokenizerParts parts;
    for (int id = 0; id < model->GetPieceSize(); ++id) {
        parts.vocabulary->add(model->IdToPiece(id), id);
        if (model->IsControl(id) || model->IsUnknown(id))
            parts.addedTokens.push_back({.content = model->IdToPiece(id), .id = id, .special = true});
    }
    parts.spelling.byteFallback = true;

    const bool addsSpace = model->Normalize("a").starts_with(spaceMark);
    const bool wantsSpace = config["add_prefix_space"].flagOr(true);
    parts.encoder =
        StretchEncoder{.normalizer = model,
                       .encoder = loadWithoutNormalizer(bytes),
                       .neighbours = neighboursIn(*parts.vocabulary),
                       .dropFirstSpace = addsSpace && !wantsSpace,
                       .dropSpaceAfterToken = addsSpace && !(wantsSpace && config["legacy"].flagOr(false))};

    TokenizerConfig::Defaults defaults;
    for (const auto& [key, id] : {std::pair("bos_token", model->bos_id()), {"eos_token", model->eos_id()}}) {
        if (id >= 0)
            defaults.emplace_back(key, model->IdToPiece(id));
    }
    config.addTokens(defaults, parts);
    config.addBosAndEos(defaults, parts);
    return parts;
}

} // namespace ga::text
