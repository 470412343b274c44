#include "core/corpus/text_sequences.h"

#include "core/base/error.h"

#include <algorithm>
#include <span>

namespace ga {
namespace {

constexpr std::size_t searchedBytes = 1 << 16;

/// Cuts up to `shape.sequences` sequences from `ids`. The last may be short.
TokenIds cutSequences(std::span<const std::int32_t> ids, InputShape shape, const Frame& frame)
{
    const auto& [prefix, suffix, dropped] = frame;
    const std::size_t room = shape.length - prefix.size() - suffix.size();
    TokenIds out;
    for (int sequence = 0; sequence < shape.sequences; ++sequence) {
        while (!dropped.empty() && ids.size() >= dropped.size() &&
               std::ranges::equal(ids.first(dropped.size()), dropped))
            ids = ids.subspan(dropped.size());
        if (ids.empty())
            break;
        const auto body = ids.first(std::min(room, ids.size()));
        ids = ids.subspan(body.size());
        out.insert(out.end(), prefix.begin(), prefix.end());
        out.insert(out.end(), body.begin(), body.end());
        if (ids.empty() && body.size() < room && !suffix.empty() && body.back() == suffix.back())
            break;
        out.insert(out.end(), suffix.begin(), suffix.end());
    }
    return out;
}

/// The first end of a word from `place` on. Where none is near, as in Chinese, it is the next character's
/// start.
std::size_t breakAfter(std::string_view text, std::size_t place)
{
    constexpr std::string_view spaces = " \n";
    const std::string_view near = text.substr(0, place + searchedBytes);
    if (const std::size_t end = near.find_first_of(spaces, near.find_first_not_of(spaces, place));
        end != std::string_view::npos)
        return end;
    std::size_t end = near.size();
    while (end < text.size() && (text[end] & 0xC0) == 0x80)
        ++end;
    return end;
}

/// Reads and tokenises no more of a long text than the sequences need. It stops at the end of a word and
/// drops the last tokens before that, which alone could depend on what follows.
template <typename More>
TokenIds sequencesOfText(std::string& text, const More& more, const Tokenizer& tokenizer, InputShape shape,
                         const Frame& frame)
{
    constexpr std::size_t unsettled = 1000;
    constexpr std::size_t bytesPerToken = 6;
    const std::size_t wanted = static_cast<std::size_t>(shape.length) * shape.sequences;
    for (std::size_t end = (wanted + unsettled) * bytesPerToken;; end *= 2) {
        while (text.size() < end + 2 * searchedBytes && more(text)) {
        }
        end = breakAfter(text, end);
        TokenIds ids = tokenizer.encode(std::string_view(text).substr(0, end));
        if (end < text.size())
            ids.resize(ids.size() - std::min(unsettled, ids.size()));
        TokenIds out = cutSequences(ids, shape, frame);
        if (out.size() == wanted || end == text.size())
            return out;
    }
}

} // namespace

Frame frameOf(const TextFormat& format, Bos bos, bool encoder, std::optional<std::int32_t> fallback,
              std::vector<std::string>& notes)
{
    const Tokenizer& tokenizer = *format.tokenizer;
    Frame frame{tokenizer.prefix(), encoder ? tokenizer.suffix() : TokenIds(), tokenizer.prefix()};
    const std::optional<std::int32_t> id = format.bos ? format.bos : fallback;
    if (frame.dropped.empty() && id && (bos != Bos::Auto || format.asksForBos))
        frame.dropped = {*id};
    if (bos == Bos::On && frame.dropped.empty())
        fail({Remedy::Setting::Bos}, "the model names no BOS token, so none can be added.");
    frame.prefix = bos == Bos::Off ? TokenIds() : frame.dropped;
    if (bos == Bos::Off && (format.asksForBos || !tokenizer.prefix().empty()))
        notes.emplace_back(
            "The BOS token that the model expects was left out, as asked. The sink depends on it.");
    else if (frame.prefix != tokenizer.prefix())
        notes.emplace_back(bos == Bos::On
                               ? "Each sequence starts with the BOS token, as asked."
                               : "Each sequence starts with the BOS token: add_bos_token asks for it, though "
                                 "the tokenizer's template leaves it out. Set BOS to off to do without.");
    else if (bos == Bos::Auto && format.asksForBos && frame.prefix.empty())
        notes.emplace_back(
            "add_bos_token asks for a BOS token, but the model names none, so the sequences have none.");
    return frame;
}

TokenIds joinedSequences(std::string start, DocumentReader& documents, const Tokenizer& tokenizer,
                         InputShape shape, const Frame& frame, std::size_t* paths)
{
    const std::size_t before = start.size();
    TokenIds ids = sequencesOfText(
        start, [&](std::string& text) { return documents.appendTo(text); }, tokenizer, shape, frame);
    if (paths) {
        // More was read than was used.
        const auto isNeeded = [&](std::size_t place) {
            return place == 0 ||
                   cutSequences(tokenizer.encode(std::string_view(start).substr(0, before + place)), shape,
                                frame)
                           .size() < ids.size();
        };
        const std::vector<std::size_t>& starts = documents.pathStarts();
        *paths = std::ranges::partition_point(starts, isNeeded) - starts.begin();
    }
    return ids;
}

TokenIds documentStarts(DocumentReader& documents, const Tokenizer& tokenizer, InputShape shape,
                        const Frame& frame, std::vector<std::string>& notes)
{
    const auto more = [&](std::string& text) { return documents.appendPiece(text); };
    const auto startOf = [&](std::string& text) {
        return sequencesOfText(text, more, tokenizer, {shape.length, 1}, frame);
    };
    TokenIds ids;
    std::int64_t taken = 0;
    std::int64_t tooShort = 0;
    std::string longest;
    while (taken < shape.sequences && documents.nextDocument()) {
        std::string text;
        while (std::ssize(text) < shape.length && more(text)) {
        }
        // A token takes at least a byte, so most short documents need not be tokenised.
        const TokenIds sequence =
            std::ssize(text) + limits::templateTokens < shape.length ? TokenIds() : startOf(text);
        if (std::ssize(sequence) == shape.length) {
            ids.insert(ids.end(), sequence.begin(), sequence.end());
            ++taken;
            continue;
        }
        ++tooShort;
        if (text.size() > longest.size())
            longest = std::move(text);
    }
    if (taken == 0)
        fail({Remedy::Setting::PerDocument},
             "all {} documents are too short for a sequence of {} tokens; the longest has {}. A shorter "
             "length would do, as would joining them.",
             tooShort, shape.length,
             cutSequences(tokenizer.encode(longest), {shape.length, 1}, frame).size());
    notes.push_back(formatted(
        "Each sequence is the start of one document. {} of the {} that were read {} too short for {} tokens.",
        tooShort, tooShort + taken, tooShort == 1 ? "was" : "were", shape.length));
    return ids;
}

} // namespace ga
