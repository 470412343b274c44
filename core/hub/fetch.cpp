#include "core/hub/fetch.h"

#include "core/base/limits.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/gguf/gguf.h"
#include "core/checkpoint/quantised/quantised.h"
#include "core/hub/fetcher.h"
#include "core/hub/gguf_tags.h"

#include <QString>

#include <algorithm>

namespace ga {
namespace {

/// Asks the Hub what a name stands for now.
class Pinner {
public:
    /// `cached` is what the cache has for it. If that will do, a Hub that is out of reach is not waited for.
    Pinner(const HubSettings& settings, const Pin& cached, std::string revision, Need need, const Job& job)
        : m_id(cached.location.name), m_revision(std::move(revision)), m_cache(settings.cache, m_id),
          m_cached(cached), m_need(need),
          m_retry(isUsable(cached, need) ? RemoteModel::Retry::No : RemoteModel::Retry::Yes), m_job(job),
          m_remote(settings, m_id, job)
    {
    }

    Pin pin(const std::string& tag)
    {
        // A repository of GGUF files may have a config.json that holds nothing but the model's type.
        const bool looksLikeGguf =
            !tag.empty() || QString::fromStdString(m_id).contains("gguf", Qt::CaseInsensitive);
        if (const std::optional<Pin> gguf = looksLikeGguf ? pinGguf(tag) : std::nullopt)
            return *gguf;
        if (!tag.empty())
            fail("{}: it has no GGUF files, so \":{}\" chooses nothing. Leave it out.", m_id, tag);
        const Lookup config = m_remote.find(m_revision, "config.json", m_retry);
        if (config.file)
            return pinConfig(*config.file, ModelKind::Folder);
        if (const std::optional<RemoteFile> adapter = m_remote.find(m_revision, adapterConfigName).file)
            return pinConfig(*adapter, ModelKind::Adapter);
        if (const std::optional<Pin> gguf = looksLikeGguf ? std::nullopt : pinGguf(tag))
            return *gguf;
        // A mirror may answer with a bare 404, whether it lacks the model or the revision.
        if (!config.surelyAbsent && m_revision != "main" && m_remote.find("main", "config.json").file)
            m_remote.failWithoutRevision(m_revision);
        if (!config.surelyAbsent)
            m_remote.failMissing();
        fail("{}: this has no config.json, adapter or GGUF file, so it is not a model that can be read.",
             m_id);
    }

private:
    /// A branch keeps pointing at weights that are here until those of its new commit are.
    Pin noted(Pin pin) const
    {
        if (m_cached.location.commit.empty() ||
            (pin.kind != ModelKind::Gguf && weightsAtHand(m_cached).empty()))
            m_cache.setCommit(m_revision, pin.location.commit);
        return pin;
    }

    Pin pinConfig(const RemoteFile& config, ModelKind kind)
    {
        Pin pin{{m_cache.snapshot(config.commit), m_id, config.commit}, kind};
        Fetcher fetcher(m_remote, m_cache, config.commit);
        fetcher.plan(config, limits::configBytes);
        // An adapter may come with its base's config.
        const auto exists = [&](std::string_view name) { return fetcher.exists(std::string(name)); };
        if (kind == ModelKind::Folder && m_need == Need::Weights && weightsAtHand(pin).empty() &&
            exists(adapterConfigName) && std::ranges::none_of(checkpointNames, exists)) {
            pin.kind = ModelKind::Adapter;
            fetcher.want(adapterConfigName, limits::configBytes);
        }
        fetcher.downloadPlanned(m_job.step(0, 0));
        return noted(pin);
    }

    std::optional<Pin> pinGguf(const std::string& tag)
    {
        const std::optional<Listing> listing = m_remote.list(m_revision, m_retry);
        if (!listing && !tag.empty())
            m_remote.failMissing();
        const std::vector<std::string> models = ggufModelsAmong(listing.value_or(Listing()).names);
        if (models.empty())
            return std::nullopt;
        const std::vector<std::string> tags = ggufTags(models);
        const std::vector<std::size_t> chosen = ggufsTagged(models, tag);
        if (chosen.size() != 1)
            fail("{}: {}. Name one as {}:TAG, where TAG is one of {}.", m_id,
                 chosen.empty() ? formatted("it has no GGUF file for \"{}\"", tag)
                                : formatted("it has {} GGUF models that this could mean", chosen.size()),
                 m_id, listOfNames(tags));
        return noted({{m_cache.snapshot(listing->commit), m_id, listing->commit},
                      ModelKind::Gguf,
                      models[chosen[0]],
                      tags[chosen[0]]});
    }

    std::string m_id;
    std::string m_revision;
    ModelCache m_cache;
    const Pin& m_cached;
    Need m_need;
    RemoteModel::Retry m_retry;
    const Job& m_job;
    RemoteModel m_remote;
};

/// Its folder is empty if the cache does not know the revision, or has no GGUF file for the tag.
Pin cachedPin(const ModelCache& cache, const std::string& id, const std::string& tag,
              const std::string& revision)
{
    const std::string commit = cache.commitOf(revision);
    std::vector<Pin> pins =
        commit.empty() ? std::vector<Pin>() : modelsInSnapshot({cache.snapshot(commit), id, commit});
    if (tag.empty() && !pins.empty() && pins[0].kind != ModelKind::Gguf &&
        (pins.size() == 1 || isUsable(pins[0], Need::Weights)))
        return pins[0];
    std::erase_if(pins, [](const Pin& pin) { return pin.kind != ModelKind::Gguf; });
    std::vector<std::string> files(pins.size());
    std::ranges::transform(pins, files.begin(), &Pin::file);
    const std::vector<std::size_t> chosen = ggufsTagged(files, tag);
    return chosen.size() == 1 ? pins[chosen[0]] : Pin{{{}, id, commit}};
}

void checkCached(const HubSettings& settings, const Pin& pin, const std::string& revision, Need need)
{
    if (!isUsable(pin, need))
        fail("{}: {} not on this computer, and HF_HUB_OFFLINE forbids downloads. Unset HF_HUB_OFFLINE, or "
             "give a folder. The cache is {}.",
             nameOf(
                 ModelReference{pin.location.name, isCommit(revision) || revision == "main" ? "" : revision}),
             pin.location.commit.empty() ? "the model is" : "some of its files are", settings.cache.string());
}

/// Returns the name of the file that the weights start at, if they are needed.
std::string fetchSmallFiles(Fetcher& fetcher, const Pin& pin, Need need, const Job& job)
{
    if (need == Need::Weights && pin.kind == ModelKind::Folder)
        quantisationOf(
            readConfig(pin.location.folder)); // refuses what cannot be decoded before it is fetched
    if (pin.kind != ModelKind::Gguf)
        fetcher.wantTokenizer();
    if (need == Need::Weights && pin.kind == ModelKind::Folder &&
        fetcher.want(adapterConfigName, limits::configBytes) && !fetcher.want(adapterNames[0]))
        fetcher.want(adapterNames[1]);
    if (need == Need::Weights && pin.kind == ModelKind::Adapter) {
        for (const char* name : trainedBesideNames)
            fetcher.want(name);
    }
    fetcher.downloadPlanned(job);
    return need == Need::Weights ? fetcher.findWeights(pin, job.step(1, 1)) : "";
}

void fetchFiles(const HubSettings& settings, const Pin& pin, const std::string& revision, Need need,
                const Job& job)
{
    const auto& [folder, id, commit] = pin.location;
    const ModelCache cache(settings.cache, id);
    RemoteModel remote(settings, id, job);
    Fetcher fetcher(remote, cache, commit);
    const double smallShare = need == Need::Weights ? 0.02 : 1;
    const std::string first = fetchSmallFiles(fetcher, pin, need, job.step(0, smallShare));
    if (need != Need::Weights)
        return;
    for (const std::string& name : weightFiles(pin, first)) {
        if (!fetcher.want(name))
            fail("{}: the shard {} is missing on the Hub, though {} lists it.", id, name, first);
    }
    fetcher.downloadPlanned(job.step(smallShare, 1));
    cache.setCommit(revision, commit);
}

} // namespace

Pin pinCommit(const std::string& id, const std::string& tag, const std::string& revision, Need need,
              const Job& job)
{
    const HubSettings settings = hubSettings();
    Pin cached = cachedPin({settings.cache, id}, id, tag, revision);
    try {
        if (!settings.offline) {
            job.report(formatted("Looking up {}", id), 0);
            return Pinner(settings, cached, revision, need, job).pin(tag);
        }
        checkCached(settings, cached, revision, Need::Config);
    } catch (const RemoteError&) {
        if (!isUsable(cached, need))
            throw;
    }
    cached.hubAnswered = false;
    return cached;
}

void fetchPinned(const Pin& pin, const std::string& revision, Need need, const Job& job)
{
    const HubSettings settings = hubSettings();
    try {
        if (settings.offline)
            checkCached(settings, pin, revision, need);
        else if (need != Need::Config && pin.hubAnswered)
            fetchFiles(settings, pin, revision, need, job);
    } catch (const RemoteError&) {
        if (!isUsable(pin, need))
            throw;
    }
}

std::string fetchAllButWeights(const Pin& pin, const Job& job)
{
    const HubSettings settings = hubSettings();
    RemoteModel remote(settings, pin.location.name, job);
    Fetcher fetcher(remote, {settings.cache, pin.location.name}, pin.location.commit);
    return fetchSmallFiles(fetcher, pin, Need::Weights, job);
}

} // namespace ga
