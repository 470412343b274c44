#pragma once

#include "core/base/job.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ga {

/// A model as the user names it.
struct ModelReference {
    std::string model;     ///< a folder or a file, "owner/repo", "owner/repo:Q4_K_M" or "ollama:NAME:TAG"
    std::string revision;  ///< for an id: a branch, tag or commit; empty means "main"
    std::string base = {}; ///< for an adapter: the model to merge it onto, in place of the one that it names
    std::string tokenizer = {}; ///< a model whose tokenizer to use
    bool stream = false;        ///< weights on the Hub are read as they are needed, and not kept
};

/// "org/name", or "org/name@revision".
std::string nameOf(const ModelReference& reference);

/// Which of a model's files the caller is going to read. Each level includes the ones before it.
enum class Need { Config, Tokenizer, Weights };

struct ModelLocation {
    std::filesystem::path folder; ///< the file itself for GGUF, and for a config that was named
    std::string name;             ///< the id, or the folder's own name
    std::string commit;           ///< empty for a folder outside the cache
};

/// Finds a model on disk, downloading what is needed and missing into the standard Hugging Face cache.
ModelLocation locateModel(const ModelReference& reference, Need need, const Job& job = {});

struct CachedModel {
    ModelReference reference;
    std::filesystem::path folder; ///< the file itself for GGUF
    std::uint64_t weightBytes = 0;
};

/// The models, adapters and GGUF files that are whole in the cache, by name.
std::vector<CachedModel> cachedModels();

} // namespace ga
