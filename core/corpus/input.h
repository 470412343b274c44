#pragma once

#include "core/base/job.h"
#include "core/model/facts.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ga {

struct TextFormat;

enum class InputKind { Text, Random, TokenIds };
/// `Atlas` is the open protocol. It fixes the text, the seed and the shape, and a run's precision too.
/// `Quick` and `Standard` take a part of it.
enum class Preset { Quick, Standard, Thorough, Atlas };
/// Whether a sequence starts with the BOS token. `Auto` leaves it to the tokenizer's files.
enum class Bos { Auto, On, Off };

/// "text", "random" or "token-ids".
std::string_view nameOf(InputKind kind);

struct InputRequest {
    InputKind kind = InputKind::Text;
    /// Text: files and folders, or none for the built-in documents. Token ids: one file.
    std::vector<std::filesystem::path> files;
    Preset preset = Preset::Standard;
    std::optional<int> length;    ///< replaces the preset's
    std::optional<int> sequences; ///< replaces the preset's
    std::uint64_t seed = 0;
    std::string textField = {}; ///< of a data set's records; empty means the obvious one
    bool perDocument = false;   ///< each sequence is the start of one document, with no joins
    Bos bos = Bos::Auto;
    bool plainChat = false; ///< conversations become "role: text" lines, whatever template the model has
    /// Its chat template serves a model that has none, so that the two read the same text. May be null.
    std::shared_ptr<const TextFormat> chatLender = {};
};

/// The tokens that a model reads.
struct Input {
    InputKind kind = InputKind::Text;
    std::string description; ///< such as "built-in documents (model-written)" or the files' names
    int length = 0;
    int sequences = 0;
    std::uint64_t seed = 0;
    std::string digest; ///< SHA-256 of the ids as little-endian int32, in hex
    std::vector<std::int32_t>
        ids; ///< [sequences, length]; empty if they are private, and the file was passed on
    /// A hash of the text that each id stood for. Empty without a tokenizer, and before version 1.3.
    std::string spelling = {};
};

/// It is the user's own, and not the built-in text or random tokens.
bool isPrivate(const Input& input);
/// The same ids, unless they are known to have stood for other text.
bool sameTokens(const Input& one, const Input& other);

struct InputShape {
    int length = 0;
    int sequences = 0;
};

/// The shape that a request asks of this model, before any text is read. A file of token ids is read.
InputShape plannedShape(const InputRequest& request, const ModelFacts& model);

} // namespace ga
