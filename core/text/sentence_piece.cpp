#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/text/tokenizer_config.h"

#include <sentencepiece_processor.h>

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

bool isAsciiLetter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/// SentencePiece slows down on a long text, so it is given stretches, cut at a space between two letters.
struct StretchEncoder {
    std::shared_ptr<const Processor> opening;    ///< for the start of the whole text
    std::shared_ptr<const Processor> afterToken; ///< for what follows an added token
    std::shared_ptr<const Processor> afterCut;   ///< puts back the space of a cut; null if no cut is safe

    std::size_t firstCut(std::string_view text) const
    {
        constexpr std::size_t stretch = 1000;
        for (std::size_t at = stretch; afterCut && at + 1 < text.size(); ++at) {
            if (text[at] == ' ' && isAsciiLetter(text[at - 1]) && isAsciiLetter(text[at + 1]))
                return at;
        }
        return text.size();
    }

    void operator()(Word word, TokenIds& ids) const
    {
        const Processor* processor = (word.first ? opening : afterToken).get();
        std::vector<int> stretchIds;
        for (std::string_view rest = word.text; !rest.empty(); processor = afterCut.get()) {
            const std::size_t cut = firstCut(rest);
            if (!processor->Encode(rest.substr(0, cut), &stretchIds).ok())
                fail("SentencePiece cannot encode the text");
            ids.insert(ids.end(), stretchIds.begin(), stretchIds.end());
            rest.remove_prefix(std::min(cut + 1, rest.size()));
        }
    }
};

bool hasTokenAcrossWords(const Vocabulary& vocabulary)
{
    for (const auto& [token, id] : vocabulary.ids()) {
        for (std::size_t at = token.find(spaceMark, 1); at != std::string::npos;
             at = token.find(spaceMark, at + 1)) {
            if (isAsciiLetter(token[at - 1]))
                return true;
        }
    }
    return false;
}

/// The model with normalizer_spec.add_dummy_prefix set. In a protocol buffer a later field overrides an
/// earlier one, and the library offers no other way to change it.
std::shared_ptr<const Processor> loadWithLeadingSpace(std::string bytes, bool leadingSpace)
{
    bytes += {'\x1A', '\x02', '\x18', static_cast<char>(leadingSpace)};
    return load(bytes);
}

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

    const std::string spacedLetter = std::string(spaceMark) + 'a';
    const bool addsSpace = model->Normalize("a") == spacedLetter;
    const auto spaced = addsSpace ? model : loadWithLeadingSpace(bytes, true);
    const auto bare = addsSpace ? loadWithLeadingSpace(bytes, false) : model;
    const auto opening = config["add_prefix_space"].flagOr(true) ? model : bare;
    const bool canCut = spaced->Normalize("a") == spacedLetter && !hasTokenAcrossWords(*parts.vocabulary);
    parts.encoder = StretchEncoder{.opening = opening,
                                   .afterToken = config["legacy"].flagOr(false) ? opening : bare,
                                   .afterCut = canCut ? spaced : nullptr};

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
