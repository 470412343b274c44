#pragma once

#include "core/library/library.h"
#include "core/profile/attention_map.h"

/// The profiles that come with the program, in data/measured. Their paths are such as "atlas:gpt2-text".
namespace ga {

/// The profile that a visitor is shown first, and one to set against it.
constexpr const char* firstExample = "atlas:gpt2-text";
constexpr const char* secondExample = "atlas:pythia-160m-text";

/// The profile of the model whose θ sweep comes with the program.
constexpr const char* sweptExample = "atlas:SmolLM2-135M-Instruct-text";

/// An induction head of the first example on a short text that repeats itself.
AttentionMap exampleMap();

/// By name, and text before random tokens. Their measurements have Source::Measured.
const std::vector<LibraryEntry>& measuredEntries();

/// The published measurements, the measured ones, and then the library's.
std::vector<Measurement> wholeAtlas(const LibraryContents& library);

/// What a file of an entry is called, such as "gpt2-text.gamma-light".
std::string entryFileName(const Profile& profile);

/// Fails, with the cause, unless this profile could come with the program: one that anyone can repeat, and
/// that says nothing of the machine that it was made on.
void checkEntry(const Profile& profile, const std::string& origin);

} // namespace ga
