#include "core/source/place.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/gguf/gguf.h"
#include "core/hub/cache.h"
#include "core/hub/fetch.h"
#include "core/hub/settings.h"
#include "core/hub/stream.h"
#include "core/source/stores/ollama.h"

#include <QRegularExpression>

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path& path)
{
    std::error_code unreadable;
    return fs::exists(path, unreadable);
}

std::string checkedRevision(const std::string& revision, const std::string& model)
{
    if (revision.empty())
        return "main";
    if (!staysInside(revision))
        fail("{}: \"{}\" is not a revision. Give a branch, a tag or a commit.", model, revision);
    return revision;
}

ModelLocation locateFolder(const fs::path& folder)
{
    const std::string id = ModelCache::idOf(folder.parent_path().parent_path());
    if (!id.empty() && folder.parent_path().filename() == "snapshots" && isCommit(folder.filename().string()))
        return {folder, id, folder.filename()};
    return {folder, folder.filename(), {}};
}

/// Early sentence-transformers kept the model itself in the folder of its first module.
fs::path innerFolder(const fs::path& folder)
{
    const fs::path list = folder / "modules.json";
    if (!isThere(list))
        return folder;
    const json::value modules = readJson(list, limits::configBytes);
    const std::vector<JsonView> items = JsonView(modules, list).items();
    const std::string first = items.empty() ? "" : items[0]["path"].textOr("");
    return staysInside(first) && isThere(folder / first / "config.json") ? folder / first : folder;
}

/// Removes the mark and what follows it from `text`, and returns what followed.
std::string cutAfter(std::string& text, char mark)
{
    const std::size_t at = text.find(mark);
    std::string rest = at == std::string::npos ? "" : text.substr(at + 1);
    text.resize(std::min(at, text.size()));
    return rest;
}

} // namespace

ModelPlace::ModelPlace(const ModelReference& reference, Need need, const Job& job)
    : m_address(addressOf(reference)), m_askedRevision(reference.revision)
{
    if (reference.model.empty())
        fail("no model is named. Give a folder or a Hugging Face id, such as openai-community/gpt2.");
    const fs::path path = expandHome(reference.model);
    if (isThere(path)) {
        settlePath(path, reference);
    } else if (reference.model.starts_with(ollamaPrefix)) {
        const OllamaModel model = findOllamaModel(reference.model);
        const OllamaFiles files = filesOf(model);
        m_pin = {{files.model.parent_path(), model.name}, ModelKind::Gguf, files.model.filename()};
        m_adapter = files.adapter;
        m_goTemplate = files.hasTemplate;
        m_address = model.name;
    } else {
        static const QRegularExpression host(R"(\A(https?://)?(hf|huggingface)\.co/)",
                                             QRegularExpression::CaseInsensitiveOption);
        m_address = QString::fromStdString(m_address).remove(host).toStdString();
        if (const std::string after = cutAfter(m_address, '@'); m_askedRevision.empty())
            m_askedRevision = after;
        std::string id = m_address;
        const std::string tag = cutAfter(id, ':');
        if (!isModelId(id) || id.ends_with(".json") || hasEnding(id, ".gguf"))
            fail("{}: there is no such folder or file, and it is not a Hugging Face id such as "
                 "openai-community/gpt2. Check the path.",
                 reference.model);
        m_revision = checkedRevision(m_askedRevision, reference.model);
        m_pin = pinCommit(id, tag, m_revision, need, job);
        m_address = name();
        m_streams = reference.stream && m_pin.hubAnswered && weightsAtHand(m_pin).empty();
    }
    const bool inCache = isThere(path) && !ModelCache::idOf(fs::canonical(path)).empty();
    if (!isOnHub() && !inCache && !reference.revision.empty() && reference.revision != commit())
        fail("{}: a revision applies to a Hugging Face id, and this is not one. Leave the revision out.",
             reference.model);
}

void ModelPlace::settlePath(const fs::path& given, const ModelReference& reference)
{
    if (fs::is_directory(given)) {
        const fs::path folder = fs::canonical(given);
        m_pin.location = locateFolder(folder);
        if (const std::string id = ModelCache::idOf(folder); !id.empty()) {
            const ModelCache cache(folder.parent_path(), id);
            const std::string commit = cache.commitOf(checkedRevision(reference.revision, reference.model));
            if (commit.empty())
                fail("{}: this folder of the cache does not have that revision. Give the model's id.",
                     reference.model);
            m_pin.location = {cache.snapshot(commit), id, commit};
        }
        // A folder that is a link keeps the name that the user knows it by.
        const fs::path typed = (given / "").lexically_normal().parent_path().filename();
        if (commit().empty() && !typed.empty() && typed != "..")
            m_pin.location.name = typed;
        m_pin.location.folder = innerFolder(m_pin.location.folder);
        return settleKind(!reference.base.empty());
    }

    // A file's own link is not followed: in the cache it leads to a blob, which has no name or neighbours.
    const fs::path file = fs::canonical(fs::absolute(given).parent_path()) / given.filename();
    const std::string name = file.filename();
    m_pin.location = locateFolder(file.parent_path());
    if (isGguf(file)) {
        m_pin = {{file.parent_path(), ggufStem(name)}, ModelKind::Gguf, name};
    } else if (name == adapterConfigName || std::ranges::count(adapterNames, name) > 0) {
        m_pin.kind = ModelKind::Adapter;
        m_pin.file = name == adapterConfigName ? "" : name;
    } else if (isWeightsName(name)) {
        // One shard stands for its whole set.
        m_pin.file = name.find("-of-") == std::string::npos ? name : "";
    } else {
        m_config = file;
        if (name != "config.json")
            m_pin.location = {file.parent_path(), file.stem()};
    }
}

void ModelPlace::settleKind(bool hasBase)
{
    const std::vector<std::string> names = fileNamesIn(folder());
    const std::vector<std::string> ggufs = ggufModelsAmong(names);
    const bool hasAdapter = std::ranges::count(names, adapterConfigName) > 0;
    // Beside an adapter, a file of another name holds something that was trained with it.
    const auto isWhole = [&](const std::string& name) {
        return !hasAdapter || name.starts_with("model.") || name.starts_with("pytorch_model");
    };
    const bool hasWeights =
        std::ranges::count(names, "config.json") > 0 && std::ranges::any_of(weightSetsAmong(names), isWhole);
    if (hasAdapter && (hasBase || !hasWeights)) {
        m_pin.kind = ModelKind::Adapter;
    } else if (!hasWeights && !ggufs.empty()) {
        m_pin = {{folder(), ggufStem(ggufs[0])}, ModelKind::Gguf, chooseWeightSet(ggufs, folder())};
    } else if (!ggufs.empty()) {
        m_notes.push_back(formatted(
            "The folder also holds {}, which was not read; give its path to choose it.", listOfNames(ggufs)));
    }
}

std::string ModelPlace::name() const
{
    return m_pin.tag.empty() ? m_pin.location.name : m_pin.location.name + ':' + m_pin.tag;
}

fs::path ModelPlace::path() const
{
    return kind() == ModelKind::Gguf ? folder() / file() : m_config.empty() ? folder() : m_config;
}

void ModelPlace::fetch(Need need, const Job& job)
{
    if (need <= m_fetched)
        return;
    if (!m_config.empty() && m_config.filename() != "config.json")
        fail("{}: this is one file, not a model. Give the folder that holds config.json and the weights.",
             m_config.string());
    if (m_streams && need == Need::Weights)
        m_pin.file = fetchAllButWeights(m_pin, job);
    else if (isOnHub())
        fetchPinned(m_pin, m_revision, need, job);
    m_fetched = need;
}

FileOpener ModelPlace::opener(const Job& job)
{
    FileOpener local = filesIn(folder());
    if (!isOnHub() || !m_pin.hubAnswered || !weightsAtHand(m_pin).empty()) {
        m_remote = {};
        return local;
    }
    if (!m_remote)
        m_remote = streamedFiles(m_pin.location.name, commit(), job);
    return [local, remote = m_remote](const std::string& name) {
        const auto file = local(name);
        return file ? file : remote(name);
    };
}

std::string addressOf(const ModelReference& reference)
{
    const fs::path path = expandHome(reference.model);
    return isThere(path) ? fs::absolute(path).lexically_normal().string() : reference.model;
}

bool looksLikeModel(const fs::path& path)
{
    std::error_code unreadable;
    if (!fs::is_directory(path, unreadable))
        return isThere(path) && isGguf(path);
    return isThere(path / "config.json") || isThere(path / adapterConfigName) ||
           !ggufModelsAmong(fileNamesIn(path)).empty();
}

ModelLocation locateModel(const ModelReference& reference, Need need, const Job& job)
{
    ModelPlace place(reference, need, job);
    place.fetch(place.kind() == ModelKind::Gguf ? Need::Weights : need, job);
    return {need == Need::Config || place.kind() == ModelKind::Gguf ? place.path() : place.folder(),
            place.name(), place.commit()};
}

} // namespace ga
