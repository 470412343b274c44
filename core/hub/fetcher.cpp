#include "core/hub/fetcher.h"

#include "core/base/limits.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/gguf/gguf.h"
#include "core/hub/download.h"
#include "core/hub/gguf_tags.h"
#include "core/tokenizer/text_format.h"

#include <algorithm>
#include <utility>

namespace ga {

Fetcher::Fetcher(RemoteModel& remote, ModelCache cache, std::string commit)
    : m_remote(remote), m_cache(std::move(cache)), m_commit(std::move(commit))
{
}

bool Fetcher::exists(const std::string& name)
{
    if (m_cache.has(m_commit, name))
        return true;
    if (m_cache.isAbsent(m_commit, name))
        return false;
    if (!m_found.contains(name)) {
        const Lookup lookup = m_remote.find(m_commit, name);
        m_found[name] = lookup.file;
        if (lookup.surelyAbsent)
            m_cache.setAbsent(m_commit, name);
    }
    return m_found[name].has_value();
}

bool Fetcher::want(const std::string& name, std::uint64_t limit)
{
    if (!exists(name))
        return false;
    if (m_found.contains(name))
        plan(*m_found[name], limit);
    return true;
}

void Fetcher::plan(const RemoteFile& file, std::uint64_t limit)
{
    if (file.size > limit)
        fail("{}: at {} on the Hub, it is past the limit of {} for a file of this kind.", file.name,
             formatBytes(file.size), formatBytes(limit));
    if (!m_cache.has(m_commit, file.name))
        m_planned.push_back(file);
}

void Fetcher::downloadPlanned(const Job& job)
{
    download(m_remote, m_cache, std::exchange(m_planned, {}), job);
}

void Fetcher::wantTokenizer()
{
    const auto wantSmall = [&](const char* name) { return want(name, limits::tokenizerBytes); };
    const auto* vocabulary = std::ranges::find_if(vocabularyNames, wantSmall);
    if (vocabulary == vocabularyNames.end())
        return;
    for (const char* name : {"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
                             "chat_template.jinja", "chat_template.json", toolTemplateName})
        wantSmall(name);
    if (std::string_view(*vocabulary) == "vocab.json")
        wantSmall("merges.txt");
    // The vocabulary comes last, so that a tokenizer that is cut short does not pass for a whole one.
    std::ranges::reverse(m_planned);
}

std::string Fetcher::findOtherWeights(const std::string& id)
{
    const std::vector<std::string> names = m_remote.list(m_commit).value_or(Listing()).names;
    const std::vector<std::string> sets = weightSetsAmong(names);
    if (sets.size() == 1) {
        for (const char* settings : {"quantize_config.json", "quant_config.json"})
            want(settings, limits::configBytes);
        return sets.front();
    }
    if (!sets.empty())
        fail("{}: it holds {} sets of weights: {}. Download the one that you want, and give its path.", id,
             sets.size(), listOfNames(sets));
    if (const std::vector<std::string> tags = ggufTags(ggufModelsAmong(names)); !tags.empty())
        fail("{}: its weights are GGUF files. Name one as {}:TAG, where TAG is one of {}.", id, id,
             listOfNames(tags));
    fail("{}: this model has no model.safetensors or pytorch_model.bin, whole or sharded. Choose a "
         "version in the format of transformers, or in GGUF.",
         id);
}

std::string Fetcher::findWeights(const Pin& pin, const Job& job)
{
    const std::string& id = pin.location.name;
    const auto isThere = [&](std::string_view name) { return exists(std::string(name)); };
    std::string first = pin.kind == ModelKind::Gguf ? pin.file : weightsAtHand(pin);
    if (first.empty() && pin.kind == ModelKind::Adapter) {
        const auto* name = std::ranges::find_if(adapterNames, isThere);
        if (name == adapterNames.end())
            fail("{}: this adapter has no adapter_model.safetensors or adapter_model.bin.", id);
        first = *name;
    } else if (first.empty()) {
        const auto* name = std::ranges::find_if(checkpointNames, isThere);
        first = name != checkpointNames.end() ? std::string(*name) : findOtherWeights(id);
    }
    if (isShardIndex(first))
        want(first, limits::headerBytes);
    downloadPlanned(job);
    return first;
}

} // namespace ga
