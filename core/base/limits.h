#pragma once

#include <cstdint>

/// Input past these limits is refused before it is read. docs/limits.md lists them for users.
namespace ga::limits {

constexpr std::uint64_t configBytes = 4'000'000;
constexpr std::uint64_t headerBytes = 100'000'000; ///< of safetensors or GGUF; a shard index, a pickle
constexpr std::uint64_t tokenizerBytes = 200'000'000;
constexpr std::uint64_t textBytes = 200'000'000; ///< all the text that one run reads
constexpr int textFiles = 100'000;               ///< in one folder
constexpr std::uint64_t importBytes = 10'000'000;
constexpr std::uint64_t listBytes = 1'000'000; ///< the list of a batch
constexpr int importRows = 10'000;
constexpr int importColumns = 1000;
constexpr int jsonDepth = 64;
constexpr int tensors = 500'000;
constexpr int tensorRank = 16;
constexpr int ggufKeys = 10'000;
constexpr int ggufValues = 5'000'000; ///< in all the lists of a header
constexpr int ggufParts = 1000;
constexpr int adapterRank = 8192;
constexpr int adapterPatterns = 10'000;

constexpr int layers = 1024;
constexpr int heads = 1024;
constexpr int headSize = 2048;
constexpr int hiddenSize = 131'072;
constexpr int mlpSize = 1'048'576;
constexpr int experts = 4096;
constexpr int vocabulary = 10'000'000;

constexpr int tokenBytes = 4096; ///< one token, or one pattern, of a tokenizer
constexpr int affixBytes = 16;   ///< a mark such as "##"
constexpr int tokenizerSteps = 32;
constexpr int templateTokens = 16;
constexpr int normalizerGrowth = 32;
constexpr int patternStepsPerByte = 1000;
constexpr int ggufWordBytes = 500'000; ///< a stretch of text with no space, or of nothing else
constexpr int chatTemplateBytes = 200'000;
constexpr int chatTemplateDepth = 100;
constexpr std::int64_t conversationBytes = 20'000'000; ///< any text or list that a chat template makes
constexpr std::uint64_t tableRowBytes = 20'000'000;    ///< of CSV or TSV
constexpr int dataColumns = 10'000;
constexpr std::int64_t parquetBytes = 1'000'000'000; ///< what Arrow may hold of one file at a time

constexpr int sequenceLength = 1'048'576;
constexpr int sequences = 100'000;
constexpr std::int64_t tokens = 100'000'000; ///< length × sequences
constexpr int mapTokens = 4096;
constexpr std::int64_t imagePixels = 200'000'000; ///< an exported PNG

constexpr std::uint64_t experimentBytes = 50'000'000; ///< a saved result, or a file of streams
constexpr int experimentSettings = 64;                ///< scales, windows, decays, distances or topics
constexpr std::int64_t streamWords = 10'000'000;      ///< generated streams × their longest filler
constexpr int haystacks = 10'000;                     ///< at one length
constexpr int seriesSteps = 1000;
constexpr std::int64_t seriesCells = 2'000'000; ///< steps × heads, so that the result can be opened again
constexpr std::uint64_t trainerStateBytes = 200'000'000;
constexpr int reportFiles = 50;

} // namespace ga::limits
