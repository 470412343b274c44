#include "core/source/stores/local_models.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/adapter/settings.h"
#include "core/checkpoint/gguf/gguf.h"
#include "core/hub/settings.h"
#include "core/io/files.h"
#include "core/model/families/families.h"
#include "core/source/model_source.h"
#include "core/source/stores/ollama.h"

#include <QString>

namespace ga {
namespace {

namespace fs = std::filesystem;

fs::path lmStudioFolder()
{
    std::error_code unreadable;
    fs::path home = expandHome(fs::exists(expandHome("~/.cache/lm-studio"), unreadable) ? "~/.cache/lm-studio"
                                                                                        : "~/.lmstudio");
    try {
        if (const fs::path pointer = expandHome("~/.lmstudio-home-pointer"); fs::exists(pointer, unreadable))
            home = QString::fromStdString(readText(pointer, limits::configBytes)).trimmed().toStdString();
        const json::value settings = readJson(home / "settings.json", limits::configBytes);
        return expandHome(JsonView(settings, home)["downloadsFolder"].text());
    } catch (const Error&) {
        return home / "models";
    }
}

std::vector<LocalModel> lmStudioModels()
{
    const fs::path root = lmStudioFolder();
    const std::vector<std::string> paths = pathsIn(root);
    std::vector<LocalModel> models;
    for (const std::string& path : ggufModelsAmong(paths))
        models.push_back(
            {{root / path}, ggufStem(path), Store::LmStudio, weightBytes({{root}, ModelKind::Gguf, path})});
    for (const fs::path path : paths) {
        if (const Pin pin{{root / path.parent_path()}};
            path.filename() == "config.json" && isUsable(pin, Need::Weights))
            models.push_back({{pin.location.folder}, path.parent_path(), Store::LmStudio, weightBytes(pin)});
    }
    return models;
}

/// `place` is a path or an Ollama name, so that nothing is looked up. An adapter's base may not be here, and
/// is not judged.
void judge(LocalModel& model, const std::string& place)
try {
    if (const ModelPlace found({place}, Need::Config, {}); found.kind() == ModelKind::Adapter) {
        if (AdapterSettings(found.folder() / adapterConfigName).base().empty())
            fail("this adapter names no base model, so it opens only if you name one.");
        return;
    }
    describeModel(ModelSource({place}, {}, Need::Config).config());
} catch (const std::runtime_error& failure) {
    model.problem = failure.what();
    if (const std::size_t end = model.problem.find(": ");
        model.problem.starts_with('/') || model.problem.starts_with(place))
        model.problem.erase(0, end == std::string::npos ? 0 : end + 2);
}

} // namespace

std::string_view nameOf(Store store)
{
    return store == Store::HuggingFace ? "huggingface" : store == Store::Ollama ? "ollama" : "lmstudio";
}

std::string_view titleOf(Store store)
{
    return store == Store::HuggingFace ? "Hugging Face" : store == Store::Ollama ? "Ollama" : "LM Studio";
}

std::vector<LocalModel> localModels(const Job& job)
{
    std::vector<LocalModel> models;
    const auto add = [&](LocalModel model, const std::string& place) {
        job.check();
        judge(models.emplace_back(std::move(model)), place);
    };
    for (const CachedModel& cached : cachedModels())
        add({cached.reference, nameOf(cached.reference), Store::HuggingFace, cached.weightBytes},
            cached.folder);
    for (const OllamaModel& model : ollamaModels())
        add({{model.name}, model.name.substr(ollamaPrefix.size()), Store::Ollama, bytesOf(model)},
            model.name);
    for (const LocalModel& model : lmStudioModels())
        add(model, model.reference.model);
    return models;
}

} // namespace ga
