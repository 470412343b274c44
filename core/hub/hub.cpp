#include "core/hub/hub.h"

#include "core/base/error.h"
#include "core/checkpoint/checkpoint.h"
#include "core/checkpoint/folder.h"
#include "core/hub/cache.h"
#include "core/hub/fetch.h"
#include "core/hub/settings.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

std::string revisionOf(const ModelReference& reference)
{
    if (reference.revision.empty())
        return "main";
    if (!staysInside(reference.revision))
        fail("{}: \"{}\" is not a revision. Give a branch, a tag or a commit.", reference.model,
             reference.revision);
    return reference.revision;
}

ModelLocation locateFolder(const fs::path& folder)
{
    const std::string id = ModelCache::idOf(folder.parent_path().parent_path());
    if (!id.empty() && folder.parent_path().filename() == "snapshots" && isCommit(folder.filename().string()))
        return {folder, id, folder.filename()};
    return {folder, folder.filename(), {}};
}

ModelLocation locateFile(const fs::path& file, Need need)
{
    const std::string name = file.filename();
    if (name == "config.json" || std::ranges::count(checkpointNames, name) > 0) {
        ModelLocation location = locateFolder(file.parent_path());
        if (name == "config.json" && need == Need::Config)
            location.folder = file;
        return location;
    }
    if (need == Need::Config)
        return {file, file.stem(), {}};
    if (file.extension() == ".gguf" || name == "adapter_config.json")
        readConfig(file); // says what it is
    fail("{}: this is one file, not a model. Give the folder that holds config.json and the weights.",
         file.string());
}

ModelLocation locatePath(const fs::path& given, const ModelReference& reference, Need need)
{
    // A file's own link is not followed: in the cache it leads to a blob, which has no name or neighbours.
    const bool isFolder = fs::is_directory(given);
    const fs::path path =
        isFolder ? fs::canonical(given) : fs::canonical(fs::absolute(given).parent_path()) / given.filename();
    if (const std::string id = ModelCache::idOf(path); isFolder && !id.empty()) {
        const ModelCache cache(path.parent_path(), id);
        if (const std::string commit = cache.commitOf(revisionOf(reference)); !commit.empty())
            return {cache.snapshot(commit), id, commit};
    }
    if (!reference.revision.empty())
        fail("{}: a revision applies to a Hugging Face id, and this is a path. Leave the revision out.",
             reference.model);
    if (!isFolder)
        return locateFile(path, need);

    ModelLocation location = locateFolder(path);
    // A folder that is a link keeps the name that the user knows it by.
    const fs::path typed = (given / "").lexically_normal().parent_path().filename();
    if (location.commit.empty() && !typed.empty() && typed != "..")
        location.name = typed;
    return location;
}

std::uint64_t weightBytes(const fs::path& folder, std::string_view checkpoint)
{
    if (!isShardIndex(checkpoint))
        return fs::file_size(folder / checkpoint);
    std::uint64_t bytes = 0;
    for (const std::string& shard : readShardIndex(folder / checkpoint).shards)
        bytes += fs::file_size(folder / shard);
    return bytes;
}

/// "" for main, or else the branch or tag that names a commit, or else the commit itself.
std::string revisionNaming(const ModelCache& cache, const std::string& commit)
{
    if (cache.commitOf("main") == commit)
        return {};
    const fs::path refs = cache.folder() / "refs";
    std::error_code unreadable;
    for (const fs::directory_entry& ref : fs::recursive_directory_iterator(refs, unreadable)) {
        if (std::string revision = ref.path().lexically_relative(refs); cache.commitOf(revision) == commit)
            return revision;
    }
    return commit;
}

void appendSnapshots(const fs::path& root, const std::string& id, std::vector<CachedModel>& models)
{
    const ModelCache cache(root, id);
    std::error_code unreadable;
    for (const fs::path& folder : fs::directory_iterator(cache.folder() / "snapshots", unreadable)) {
        const std::string commit = folder.filename();
        try {
            const std::string_view checkpoint = completeCheckpoint(folder);
            if (isCommit(commit) && cache.has(commit, "config.json") && !checkpoint.empty())
                models.push_back(
                    {{id, revisionNaming(cache, commit)}, folder, weightBytes(folder, checkpoint)});
        } catch (const std::runtime_error&) {
            continue; // A damaged model must not hide the others; opening it by id says what is wrong.
        }
    }
}

} // namespace

ModelLocation locateModel(const ModelReference& reference, Need need, const Job& job)
{
    if (reference.model.empty())
        fail("no model is named. Give a folder or a Hugging Face id, such as openai-community/gpt2.");
    const fs::path path = expandHome(reference.model);
    std::error_code unreadable;
    if (fs::exists(path, unreadable))
        return locatePath(path, reference, need);
    if (!isModelId(reference.model) || path.extension() == ".json")
        fail("{}: there is no such folder or file, and it is not a Hugging Face id such as "
             "openai-community/gpt2. Check the path.",
             reference.model);
    return fetchModel(reference.model, revisionOf(reference), need, job);
}

std::vector<CachedModel> cachedModels()
{
    const fs::path root = hubSettings().cache;
    std::vector<CachedModel> models;
    std::error_code unreadable;
    for (const fs::path& folder : fs::directory_iterator(root, unreadable)) {
        if (const std::string id = ModelCache::idOf(folder); !id.empty())
            appendSnapshots(root, id, models);
    }
    std::ranges::sort(models, {}, [](const CachedModel& model) {
        return std::tie(model.reference.model, model.reference.revision);
    });
    return models;
}

} // namespace ga
