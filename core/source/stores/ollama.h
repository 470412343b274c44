#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/job.h"

/// Ollama's store, read without its server.
namespace ga {

constexpr std::string_view ollamaPrefix = "ollama:";

struct OllamaModel {
    std::string name; ///< "ollama:NAME:TAG"
    std::filesystem::path manifest;
};

struct OllamaFiles {
    std::filesystem::path model;   ///< GGUF
    std::filesystem::path adapter; ///< empty for none
    bool hasTemplate = false;      ///< for conversations, in Go's language
};

/// Of every store on this machine, by name.
std::vector<OllamaModel> ollamaModels();
/// `name` is "ollama:NAME[:TAG]", in any letter case.
OllamaModel findOllamaModel(const std::string& name);

OllamaFiles filesOf(const OllamaModel& model);
/// Fails if the file is named as a blob is, and has another hash. A sound one is not read again.
void checkBlob(const std::filesystem::path& file, const Job& job);
/// Of those files; 0 if they cannot be found.
std::uint64_t bytesOf(const OllamaModel& model);

} // namespace ga
