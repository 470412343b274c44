#pragma once

#include "core/tokenizer/steps/stages.h"
#include "core/tokenizer/unicode.h"

namespace ga::text {

Normalizer formNormalizer(NormalForm form);

struct BertCleaning {
    bool cleanText = true;
    bool spaceChinese = true;
    bool stripAccents = true;
    bool lowercase = true;
};
Normalizer bertNormalizer(BertCleaning options);

/// Reads the "normalizer" of tokenizer.json.
std::vector<Normalizer> readNormalizers(const JsonView& stage);
/// Applies every step. Fails if the text grows out of proportion.
std::string normalize(std::string_view text, const std::vector<Normalizer>& steps);
/// Fails if `size` bytes are more than a normaliser may make of `original` bytes.
void checkGrowth(std::size_t size, std::size_t original);

} // namespace ga::text
