#include "core/source/stores/ollama.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/checkpoint/folder.h"
#include "core/hub/cache.h"
#include "core/hub/checksum.h"
#include "core/hub/pin.h"
#include "core/hub/settings.h"
#include "core/io/memo.h"

#include <QStringList>

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view typePrefix = "application/vnd.ollama.image.";

/// After the user's own come those of the Linux services.
std::vector<fs::path> stores()
{
    if (const char* chosen = std::getenv("OLLAMA_MODELS"); chosen && *chosen)
        return {expandHome(chosen)};
    return {expandHome("~/.ollama/models"), "/usr/share/ollama/.ollama/models", "/var/lib/ollama",
            "/var/lib/ollama/models", "/var/lib/ollama/.ollama/models"};
}

/// Leaves out Ollama's own host and namespace, as `ollama list` does.
std::string nameOf(QStringList parts, const QString& tag)
{
    if (parts.size() == 3 && (parts[0].endsWith(".ollama.ai", Qt::CaseInsensitive) ||
                              parts[0].compare("ollama.com", Qt::CaseInsensitive) == 0))
        parts.removeFirst();
    if (parts.size() == 2 && parts[0].compare("library", Qt::CaseInsensitive) == 0)
        parts.removeFirst();
    return std::string(ollamaPrefix) + (parts.join('/') + ':' + tag).toStdString();
}

/// The newer one comes first.
constexpr std::array manifestFolders{"manifests-v2", "manifests"};

void checkReadable(const std::string& name)
{
    for (const fs::path& store : stores()) {
        for (const char* folder : manifestFolders) {
            std::error_code problem;
            for (fs::recursive_directory_iterator entry(store / folder, problem), end;
                 !problem && entry != end;)
                entry.increment(problem);
            if (problem && problem != std::errc::no_such_file_or_directory)
                fail("{}: Ollama's models in {} cannot be read ({}). If they are its service's, join the "
                     "group \"ollama\".",
                     name, store.string(), problem.message());
        }
    }
}

fs::path blobOf(const JsonView& entry, const OllamaModel& model)
{
    const std::string digest = entry["digest"].text();
    if (!digest.starts_with("sha256:") || !isHex(digest.substr(digest.find(':') + 1), 64))
        entry["digest"].reject("must be sha256: and 64 hexadecimal digits");
    fs::path file = (model.manifest / "../../../../../blobs").lexically_normal() /
                    ("sha256-" + digest.substr(digest.find(':') + 1));
    if (std::error_code unreadable; !fs::exists(file, unreadable))
        fail("{}: its file {} is missing. Run `ollama pull` again.", model.name, file.string());
    return file;
}

/// A manifest may only list others, one for each format.
json::value manifestOf(const OllamaModel& model)
{
    json::value value = readJson(model.manifest, limits::configBytes);
    const JsonView others = JsonView(value, model.manifest)["manifests"];
    for (const JsonView& other : others ? others.items() : std::vector<JsonView>()) {
        if (other["format"].textOr("gguf") == "gguf")
            return other["layers"] ? other.raw() : readJson(blobOf(other, model), limits::configBytes);
    }
    return value;
}

} // namespace

std::vector<OllamaModel> ollamaModels()
{
    std::vector<OllamaModel> models;
    for (const fs::path& store : stores()) {
        for (const char* folder : manifestFolders) {
            for (const std::string& path : pathsIn(store / folder)) {
                // HOST/NAMESPACE/MODEL/TAG
                const QStringList parts = QString::fromStdString(path).split('/');
                if (parts.size() != 4)
                    continue;
                if (std::string name = nameOf(parts.first(3), parts[3]);
                    std::ranges::count(models, name, &OllamaModel::name) == 0)
                    models.push_back({std::move(name), store / folder / path});
            }
        }
    }
    std::ranges::sort(models, {}, &OllamaModel::name);
    return models;
}

OllamaModel findOllamaModel(const std::string& name)
{
    QStringList parts = QString::fromStdString(name.substr(ollamaPrefix.size())).split('/');
    const QString tag = parts.last().section(':', 1);
    parts.last() = parts.last().section(':', 0, 0);
    const QString wanted = QString::fromStdString(nameOf(parts, tag.isEmpty() ? "latest" : tag));
    std::vector<std::string> names;
    for (OllamaModel& model : ollamaModels()) {
        if (wanted.compare(QString::fromStdString(model.name), Qt::CaseInsensitive) == 0)
            return model;
        names.push_back(std::move(model.name));
    }
    checkReadable(name);
    if (names.empty())
        fail("{}: there are no models of Ollama's in {}. Run `ollama pull`, or set OLLAMA_MODELS to their "
             "folder.",
             name, stores().front().string());
    fail("{}: Ollama has no such model here. It has {}.", wanted.toStdString(), listOfNames(names));
}

OllamaFiles filesOf(const OllamaModel& model)
{
    const json::value value = manifestOf(model);
    const JsonView layers = JsonView(value, model.manifest)["layers"];

    OllamaFiles files;
    for (const JsonView& layer : layers ? layers.items() : std::vector<JsonView>()) {
        const std::string type = layer["mediaType"].text();
        fs::path* file = type == formatted("{}model", typePrefix)     ? &files.model
                         : type == formatted("{}adapter", typePrefix) ? &files.adapter
                                                                      : nullptr;
        files.hasTemplate |= type == formatted("{}template", typePrefix);
        if (!file)
            continue;
        if (!file->empty())
            fail("{}: it has several layers of the type {}, which is not supported.", model.name, type);
        *file = blobOf(layer, model);
    }
    if (files.model.empty())
        fail("{}: it has no GGUF file here. It runs in Ollama's cloud, or is stored as separate tensors.",
             model.name);
    return files;
}

void checkBlob(const fs::path& file, const Job& job)
{
    constexpr std::string_view prefix = "sha256-";
    const std::string name = file.filename();
    if (!name.starts_with(prefix) || !isHex(name.substr(prefix.size()), 64))
        return;
    const File blob(file);
    if (!blob.stamp().empty() && recall("blobs", name) == blob.stamp())
        return;
    job.report("Checking the weights", 0);
    if (!matchesChecksum(file, {.etag = name.substr(prefix.size()), .size = blob.size()}, job))
        fail("{}: the file is damaged: it does not have the hash in its name. Run `ollama rm`, and pull or "
             "create the model again.",
             file.string());
    remember("blobs", name, blob.stamp());
}

std::uint64_t bytesOf(const OllamaModel& model)
try {
    const OllamaFiles files = filesOf(model);
    return fs::file_size(files.model) + (files.adapter.empty() ? 0 : fs::file_size(files.adapter));
} catch (const std::runtime_error&) {
    return 0;
}

} // namespace ga
