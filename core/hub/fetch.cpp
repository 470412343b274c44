#include "core/hub/fetch.h"

#include "core/base/limits.h"
#include "core/checkpoint/checkpoint.h"
#include "core/checkpoint/folder.h"
#include "core/hub/download.h"

#include <QString>

#include <algorithm>

namespace ga {
namespace {

/// The files that each hold a vocabulary, in the order in which loadTokenizer() prefers them.
constexpr std::array<const char*, 4> vocabularies{"tokenizer.json", "tokenizer.model", "vocab.json",
                                                  "vocab.txt"};

bool hasWeights(const ModelCache& cache, const std::string& commit)
{
    try {
        return !commit.empty() && !completeCheckpoint(cache.snapshot(commit)).empty();
    } catch (const Error&) {
        return false; // An unsound index must not keep a later commit from being fetched.
    }
}

/// Weights with no tokenizer will do, as random tokens need none.
bool isUsable(const ModelCache& cache, const std::string& commit, Need need)
{
    const auto has = [&](const char* name) { return cache.has(commit, name); };
    return !commit.empty() && has("config.json") &&
           (need != Need::Tokenizer || std::ranges::any_of(vocabularies, has)) &&
           (need != Need::Weights || hasWeights(cache, commit));
}

/// Completes one commit's snapshot, so that a branch that moves meanwhile cannot mix two versions.
class Fetcher {
public:
    Fetcher(RemoteModel& remote, const ModelCache& cache, std::string commit)
        : m_remote(remote), m_cache(cache), m_commit(std::move(commit))
    {
    }

    /// Plans to download a file unless it is cached. Returns false if the model has no such file.
    bool want(const std::string& name, std::uint64_t limit = std::numeric_limits<std::uint64_t>::max())
    {
        if (m_cache.has(m_commit, name))
            return true;
        if (m_cache.isAbsent(m_commit, name))
            return false;
        const Lookup lookup = m_remote.find(m_commit, name);
        if (lookup.file)
            plan(*lookup.file, limit);
        else if (lookup.surelyAbsent)
            m_cache.setAbsent(m_commit, name);
        return lookup.file.has_value();
    }

    void plan(const RemoteFile& file, std::uint64_t limit)
    {
        if (file.size > limit)
            fail("{}: at {} on the Hub, it is past the limit of {} for a file of this kind.", file.name,
                 formatBytes(file.size), formatBytes(limit));
        if (!m_cache.has(m_commit, file.name))
            m_planned.push_back(file);
    }

    void downloadPlanned(const Job& job) { download(m_remote, m_cache, std::exchange(m_planned, {}), job); }

    void wantTokenizer()
    {
        const auto wantSmall = [&](const char* name) { return want(name, limits::tokenizerBytes); };
        const auto* vocabulary = std::ranges::find_if(vocabularies, wantSmall);
        if (vocabulary == vocabularies.end())
            return;
        wantSmall("tokenizer_config.json");
        wantSmall("special_tokens_map.json");
        wantSmall("added_tokens.json");
        if (std::string_view(*vocabulary) == "vocab.json")
            wantSmall("merges.txt");
        // The vocabulary comes last, so that a tokenizer that is cut short does not pass for a whole one.
        std::ranges::reverse(m_planned);
    }

    void wantWeights(const std::string& id, const Job& job)
    {
        for (const std::string_view name : checkpointNames) {
            if (!isShardIndex(name)) {
                if (want(std::string(name)))
                    return;
            } else if (want(std::string(name), limits::headerBytes)) {
                downloadPlanned(job);
                for (const std::string& shard : readShardIndex(m_cache.snapshot(m_commit) / name).shards) {
                    if (!want(shard))
                        fail("{}: the shard {} is missing on the Hub, though {} lists it.", id, shard, name);
                }
                return;
            }
        }
        fail("{}: this model has no model.safetensors or pytorch_model.bin, whole or sharded. Choose a "
             "version in the format of transformers.",
             id);
    }

private:
    RemoteModel& m_remote;
    const ModelCache& m_cache;
    std::string m_commit;
    std::vector<RemoteFile> m_planned;
};

[[noreturn]] void failWithoutConfig(RemoteModel& remote, const ModelCache& cache, const std::string& id,
                                    const std::string& revision, bool exists, const Job& job)
{
    if (const std::optional<RemoteFile> adapter = remote.find(revision, "adapter_config.json").file) {
        Fetcher fetcher(remote, cache, adapter->commit);
        fetcher.plan(*adapter, limits::configBytes);
        fetcher.downloadPlanned(job);
        rejectAdapter(cache.snapshot(adapter->commit) / adapter->name);
    }
    // A mirror may answer with a bare 404, whether it lacks the model or the revision.
    if (!exists && revision != "main" && remote.find("main", "config.json").file)
        remote.failWithoutRevision(revision);
    if (!exists)
        remote.failMissing();
    if (QString::fromStdString(id).contains("gguf", Qt::CaseInsensitive))
        fail("{}: this holds GGUF files, which are made for llama.cpp and are usually quantised. Load the "
             "original model instead, which its page names as the base model.",
             id);
    fail("{}: this has no config.json, so it is not a model for transformers. If it holds GGUF files, load "
         "the original model instead.",
         id);
}

/// Asks which commit a revision names now, and fetches its config.
std::string fetchConfig(const HubSettings& settings, const std::string& id, const std::string& revision,
                        Need need, const Job& job)
{
    using enum RemoteModel::Retry;
    const ModelCache cache(settings.cache, id);
    const std::string cached = cache.commitOf(revision);
    job.report(formatted("Looking up {}", id), 0);
    RemoteModel remote(settings, id, job);
    const Lookup config = remote.find(revision, "config.json", isUsable(cache, cached, need) ? No : Yes);
    if (!config.file)
        failWithoutConfig(remote, cache, id, revision, config.surelyAbsent, job);

    Fetcher fetcher(remote, cache, config.file->commit);
    fetcher.plan(*config.file, limits::configBytes);
    fetcher.downloadPlanned(job.step(0, 0));
    // A branch keeps pointing at weights that are here until those of its new commit are.
    if (!hasWeights(cache, cached))
        cache.setCommit(revision, config.file->commit);
    return config.file->commit;
}

void fetchFiles(const HubSettings& settings, const ModelLocation& pinned, const std::string& revision,
                Need need, const Job& job)
{
    const ModelCache cache(settings.cache, pinned.name);
    if (need == Need::Weights)
        readConfig(pinned.folder); // refuses a quantised model before its weights are fetched
    RemoteModel remote(settings, pinned.name, job);
    Fetcher fetcher(remote, cache, pinned.commit);
    const double tokenizerShare = need == Need::Weights ? 0.02 : 1;
    fetcher.wantTokenizer();
    fetcher.downloadPlanned(job.step(0, tokenizerShare));
    if (need == Need::Weights) {
        if (!hasWeights(cache, pinned.commit))
            fetcher.wantWeights(pinned.name, job.step(tokenizerShare, tokenizerShare));
        fetcher.downloadPlanned(job.step(tokenizerShare, 1));
        cache.setCommit(revision, pinned.commit);
    }
}

void checkCached(const HubSettings& settings, const std::string& id, const std::string& revision,
                 const std::string& commit, Need need)
{
    if (!isUsable({settings.cache, id}, commit, need))
        fail("{}: there is no such folder, HF_HUB_OFFLINE is set, and the cache in {} lacks {} revision "
             "\"{}\". Unset HF_HUB_OFFLINE to download it.",
             id, settings.cache.string(), commit.empty() ? "the model's" : "some files of its", revision);
}

} // namespace

Pin pinCommit(const std::string& id, const std::string& revision, Need need, const Job& job)
{
    const HubSettings settings = hubSettings();
    const ModelCache cache(settings.cache, id);
    std::string commit = cache.commitOf(revision);
    try {
        if (settings.offline)
            checkCached(settings, id, revision, commit, Need::Config);
        else
            commit = fetchConfig(settings, id, revision, need, job);
    } catch (const RemoteError&) {
        if (!isUsable(cache, commit, need))
            throw;
        return {{cache.snapshot(commit), id, commit}, false};
    }
    return {{cache.snapshot(commit), id, commit}};
}

void fetchPinned(const Pin& pin, const std::string& revision, Need need, const Job& job)
{
    const ModelLocation& pinned = pin.location;
    const HubSettings settings = hubSettings();
    try {
        if (settings.offline)
            checkCached(settings, pinned.name, revision, pinned.commit, need);
        else if (need != Need::Config && pin.hubAnswered)
            fetchFiles(settings, pinned, revision, need, job);
    } catch (const RemoteError&) {
        if (!isUsable({settings.cache, pinned.name}, pinned.commit, need))
            throw;
    }
}

} // namespace ga
