#include "core/source/kinds/stored_model.h"

#include "core/base/error.h"
#include "core/hub/cache.h"

#include <algorithm>

namespace ga {

namespace fs = std::filesystem;

std::unique_ptr<StoredModel> openStored(const ModelReference& reference, Need need, const Job& job)
{
    ModelPlace place(reference, need, job);
    if (place.kind() == ModelKind::Adapter)
        return adaptedModel(std::move(place), reference, need);
    if (place.kind() == ModelKind::Gguf) {
        std::optional<ModelPlace> base;
        if (!reference.base.empty())
            base.emplace(ModelReference{.model = reference.base, .stream = reference.stream}, need, job);
        return ggufModel(std::move(place), std::move(base));
    }
    if (!reference.base.empty())
        fail("{}: this is a whole model, and only an adapter has a base. To borrow a tokenizer, use "
             "--tokenizer.",
             reference.model);
    return folderModel(std::move(place));
}

std::optional<Checkpoint> adapterIn(ModelPlace& place, std::vector<std::string>& notes, const Job& job)
{
    const FileOpener open = place.opener(job);
    const bool named = std::ranges::count(adapterNames, place.file()) > 0;
    for (const std::string name : adapterNames) {
        if ((!named || place.file() == name) && open(name))
            return openCheckpoint(place.folder() / name, open, notes);
    }
    return std::nullopt;
}

FoundTokenizer tokenizerNear(const ModelPlace& place)
{
    const auto in = [](const fs::path& folder) {
        return FoundTokenizer{hasTokenizer(folder), [folder] { return textFormatOf(folder); }};
    };
    const fs::path parent = place.folder().parent_path();
    if (hasTokenizer(place.folder()) || !place.commit().empty() || !hasTokenizer(parent))
        return in(place.folder());
    return borrowed(in(parent), "its parent folder, " + parent.filename().string());
}

FoundTokenizer borrowed(const FoundTokenizer& tokenizer, const std::string& lender)
{
    return {tokenizer.found, [load = tokenizer.load, lender] {
                TextFormat format = load();
                format.notes.push_back(
                    formatted("The model has no tokenizer, so that of {}, was used.", lender));
                return format;
            }};
}

std::optional<ModelReference> modelNamedIn(const fs::path& folder, const std::string& name)
{
    if (name.empty())
        return std::nullopt;
    // A relative path was relative to where the trainer ran, which is usually a little above its output.
    for (const fs::path& start :
         {fs::path(), folder, folder.parent_path(), folder.parent_path().parent_path()}) {
        if (std::error_code missing;
            looksLikeModel(start / name) && !fs::equivalent(start / name, folder, missing))
            return ModelReference{(start / name).lexically_normal()};
    }
    const fs::path snapshot = (fs::path(name) / "").parent_path();
    if (const std::string id = ModelCache::idOf(snapshot.parent_path().parent_path());
        !id.empty() && isCommit(snapshot.filename().string()))
        return ModelReference{id, snapshot.filename()};
    return isModelId(name) ? std::optional(ModelReference{name}) : std::nullopt;
}

} // namespace ga
