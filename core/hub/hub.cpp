#include "core/hub/hub.h"

#include "core/hub/cache.h"
#include "core/hub/pin.h"
#include "core/hub/settings.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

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
            for (const Pin& pin : modelsInSnapshot({folder, id, commit})) {
                if (isCommit(commit) && isUsable(pin, Need::Weights))
                    models.push_back(
                        {{pin.tag.empty() ? id : id + ':' + pin.tag, revisionNaming(cache, commit)},
                         pin.kind == ModelKind::Gguf ? folder / pin.file : folder,
                         weightBytes(pin)});
            }
        } catch (const std::runtime_error&) {
            continue; // A damaged model must not hide the others; opening it by id says what is wrong.
        }
    }
}

} // namespace

std::string nameOf(const ModelReference& reference)
{
    return reference.revision.empty() ? reference.model : reference.model + '@' + reference.revision;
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
