#include "core/source/place.h"

#include "core/base/error.h"
#include "core/checkpoint/checkpoint.h"
#include "core/checkpoint/folder.h"
#include "core/hub/cache.h"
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

/// A file of weights stands for its folder. Any other file is taken for a config.
ModelLocation locateFile(const fs::path& file)
{
    const std::string name = file.filename();
    if (name != "config.json" && std::ranges::count(checkpointNames, name) == 0)
        return {file, file.stem(), {}};
    ModelLocation location = locateFolder(file.parent_path());
    if (name == "config.json")
        location.folder = file;
    return location;
}

ModelLocation locatePath(const fs::path& given, const ModelReference& reference)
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
    ModelLocation location = isFolder ? locateFolder(path) : locateFile(path);
    if (!reference.revision.empty() && reference.revision != location.commit)
        fail("{}: a revision applies to a Hugging Face id, and this is a path. Leave the revision out.",
             reference.model);
    // A folder that is a link keeps the name that the user knows it by.
    const fs::path typed = (given / "").lexically_normal().parent_path().filename();
    if (isFolder && location.commit.empty() && !typed.empty() && typed != "..")
        location.name = typed;
    return location;
}

} // namespace

ModelPlace::ModelPlace(const ModelReference& reference, Need need, const Job& job)
{
    if (reference.model.empty())
        fail("no model is named. Give a folder or a Hugging Face id, such as openai-community/gpt2.");
    const fs::path path = expandHome(reference.model);
    if (std::error_code unreadable; fs::exists(path, unreadable)) {
        m_pin.location = locatePath(path, reference);
        return;
    }
    if (!isModelId(reference.model) || path.extension() == ".json")
        fail("{}: there is no such folder or file, and it is not a Hugging Face id such as "
             "openai-community/gpt2. Check the path.",
             reference.model);
    m_revision = revisionOf(reference);
    m_pin = pinCommit(reference.model, m_revision, need, job);
}

ModelLocation ModelPlace::locate(Need need, const Job& job) const
{
    if (!m_revision.empty())
        fetchPinned(m_pin, m_revision, need, job);
    const auto& [path, name, commit] = m_pin.location;
    if (need == Need::Config || fs::is_directory(path))
        return m_pin.location;
    if (path.filename() == "config.json")
        return {path.parent_path(), name, commit};
    if (path.extension() == ".gguf" || path.filename() == "adapter_config.json")
        readConfig(path); // says what it is
    fail("{}: this is one file, not a model. Give the folder that holds config.json and the weights.",
         path.string());
}

std::string addressOf(const ModelReference& reference)
{
    const fs::path path = expandHome(reference.model);
    std::error_code unreadable;
    return fs::exists(path, unreadable) ? fs::absolute(path).lexically_normal().string() : reference.model;
}

ModelLocation locateModel(const ModelReference& reference, Need need, const Job& job)
{
    return ModelPlace(reference, need, job).locate(need, job);
}

} // namespace ga
