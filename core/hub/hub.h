#pragma once

#include "core/base/job.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ga {

/// A model as the user names it.
struct ModelReference {
    std::string model;    ///< a folder, a config file, or a Hugging Face id
    std::string revision; ///< for an id: a branch, tag or commit; empty means "main"
};

/// Which of a model's files the caller is going to read. Each level includes the ones before it.
enum class Need { Config, Tokenizer, Weights };

struct ModelLocation {
    std::filesystem::path folder; ///< the config file itself, if that is what was named
    std::string name;             ///< the id, or the folder's own name
    std::string commit;           ///< empty for a folder outside the cache
};

/// Finds a model on disk, downloading what is needed and missing into the standard Hugging Face cache.
ModelLocation locateModel(const ModelReference& reference, Need need, const Job& job = {});

struct CachedModel {
    ModelReference reference;
    std::filesystem::path folder;
    std::uint64_t weightBytes = 0;
};

/// The models whose config and weights are in the cache, by name.
std::vector<CachedModel> cachedModels();

} // namespace ga
