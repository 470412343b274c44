#pragma once

#include "core/tokenizer/steps/stages.h"

namespace ga::text {

/// The "Precompiled" normaliser: SentencePiece's table of replacements, in base64. It is applied as the
/// tokenizers library does, by grapheme, which differs from SentencePiece on some accented letters.
Normalizer readCharacterMap(const JsonView& encoded);

} // namespace ga::text
