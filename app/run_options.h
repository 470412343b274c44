#pragma once

#include "core/io/audience.h"
#include "core/profile/pipeline.h"

namespace CLI {
class App;
class Option;
class Validator;
} // namespace CLI

/// The flags that several commands share. Each target must outlive the parse.
namespace ga::app {

/// MODEL, which is returned so that it can be made required, --revision and the next three.
CLI::Option* addModelOptions(CLI::App& command, ModelReference& model);
/// --base, --tokenizer and --stream.
void addModelPartOptions(CLI::App& command, ModelReference& model);
/// --text, which is returned, and --text-field.
CLI::Option* addTextOptions(CLI::App& command, InputRequest& input);
/// --per-document and --bos.
void addFramingOptions(CLI::App& command, InputRequest& input);
/// Those four, --random and --token-ids.
void addSourceOptions(CLI::App& command, InputRequest& input);
/// --preset, --length, --sequences and --seed.
void addShapeOptions(CLI::App& command, InputRequest& input);
void addSeedOption(CLI::App& command, std::uint64_t& seed);
/// --sinks and --anchor-width.
void addMethodOptions(CLI::App& command, ProfileRequest& request);
/// --device, --precision, --threads and --memory.
void addEngineOptions(CLI::App& command, EngineOptions& engine);
/// --keep-tokens.
void addAudienceOption(CLI::App& command, Audience& audience);

/// An Error from `check` ends the command as wrongly used.
void checkUsage(const std::string& flag, const std::function<void()>& check);
/// Takes a finite number above 0.
CLI::Validator positive();

} // namespace ga::app
