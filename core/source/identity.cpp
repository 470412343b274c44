#include "core/source/identity.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/hub/cache.h"
#include "core/io/memo.h"
#include "core/io/paths.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace ga {
namespace {

using Members = std::vector<std::size_t>;

constexpr std::size_t unknown = std::numeric_limits<std::size_t>::max();

constexpr std::string_view cutMark = "./";

/// What a model's places are remembered under, once they are cut.
std::string placeKey(const ModelIdentity& identity, std::string ModelIdentity::* place)
{
    return formatted("{} {} {} {}", identity.fingerprint, place == &ModelIdentity::source,
                     place == &ModelIdentity::base, identity.*place);
}

std::string located(const ModelIdentity& identity, std::string ModelIdentity::* place)
{
    const std::string& own = identity.*place;
    return own.starts_with(cutMark) ? recall("places", placeKey(identity, place)).value_or(own) : own;
}

/// The folder or the id.
std::string_view originOf(std::string_view source)
{
    for (const std::string_view file : {"/config.json", "/model.safetensors", "/pytorch_model.bin", "/"}) {
        if (source.ends_with(file))
            return source.substr(0, source.size() - file.size());
    }
    return source;
}

/// The `count` folders, or the owner, that stand before a model's own name, with their slashes.
std::string_view foldersAbove(std::string_view source, int count)
{
    const std::string_view origin = originOf(source);
    const std::size_t end = origin.rfind('/') + 1;
    std::size_t start = end;
    while (count-- > 0 && start > 1)
        start = origin.rfind('/', start - 2) + 1;
    return origin.substr(start, end - start);
}

/// What tells apart the weights that one place has held.
std::string markOf(const ModelIdentity& identity)
{
    const std::string& mark = identity.fingerprint.empty() ? identity.commit : identity.fingerprint;
    return mark.empty() ? " (earlier)" : " #" + mark.substr(0, 6);
}

/// Calls `lengthen` on the members of each set that shares a label and holds more than one model.
template <typename Lengthen>
void forEachClash(std::span<std::string> labels, const std::vector<std::size_t>& models,
                  const Lengthen& lengthen)
{
    std::unordered_map<std::string, Members> byLabel;
    for (std::size_t index = 0; index < labels.size(); ++index) {
        if (models[index] != unknown)
            byLabel[labels[index]].push_back(index);
    }
    for (const auto& [label, members] : byLabel) {
        const std::size_t first = models[members.front()];
        if (std::ranges::any_of(members, [&](std::size_t index) { return models[index] != first; }))
            lengthen(members);
    }
}

} // namespace

bool sameWeights(const ModelIdentity& one, const ModelIdentity& other)
{
    if (!one.fingerprint.empty() && !other.fingerprint.empty())
        return one.fingerprint == other.fingerprint || one.sampledFingerprint == other.fingerprint ||
               one.fingerprint == other.sampledFingerprint;
    if (!one.commit.empty() || !other.commit.empty())
        return one.commit == other.commit;
    return one.fingerprint == other.fingerprint && one.name == other.name && one.revision == other.revision &&
           originOf(one.source) == originOf(other.source);
}

std::vector<std::size_t> firstWithSameWeights(std::span<const ModelIdentity* const> identities)
{
    // Two that are the same share one of these keys, so only few are ever compared.
    std::unordered_multimap<std::string_view, std::size_t> known;
    std::vector<std::size_t> firsts;
    for (const ModelIdentity* identity : identities) {
        const std::string_view fallback = originOf(identity->source);
        const std::string_view keys[] = {identity->fingerprint, identity->sampledFingerprint,
                                         identity->commit, identity->fingerprint.empty() ? fallback : ""};
        std::size_t first = firsts.size();
        for (const std::string_view key : keys) {
            for (auto [entry, end] = known.equal_range(key); entry != end; ++entry) {
                if (sameWeights(*identities[entry->second], *identity))
                    first = std::min(first, entry->second);
            }
        }
        for (const std::string_view key : keys) {
            if (first == firsts.size() && !key.empty())
                known.emplace(key, first);
        }
        firsts.push_back(first);
    }
    return firsts;
}

std::string shortName(std::string_view id)
{
    // Only what looks like "owner/name" is cut: an imported name may be any text.
    const std::size_t slash = id.find('/');
    const bool hubId = slash != std::string_view::npos && slash + 1 < id.size() &&
                       id.find_first_of(" <>") == std::string_view::npos;
    return std::string(hubId ? id.substr(slash + 1) : id);
}

void tellApart(std::span<std::string> labels, std::span<const ModelIdentity* const> identities)
{
    std::vector<std::size_t> models = firstWithSameWeights(identities);
    for (std::size_t index = 0; index < models.size(); ++index)
        models[index] = identities[index]->known() ? models[index] : unknown;
    // The fewest folders that separate all the places. Every run of a model is named after its first.
    forEachClash(labels, models, [&](const Members& members) {
        std::unordered_map<std::size_t, std::string> sources;
        for (const std::size_t index : members)
            sources[index] = located(*identities[models[index]], &ModelIdentity::source);
        const auto above = [&](std::size_t index, int count) {
            const ModelIdentity& identity = *identities[models[index]];
            // An id has its owner already, and a folder of the cache has no name worth showing.
            const bool named = !identity.commit.empty() &&
                               (labels[index] == identity.name || sources[index].starts_with('/'));
            return named || sources[index].starts_with(cutMark) ? std::string_view()
                                                                : foldersAbove(sources[index], count);
        };
        const auto variety = [&](int count) {
            std::vector<std::string_view> seen;
            for (const std::size_t index : members)
                seen.push_back(above(index, count));
            std::ranges::sort(seen);
            return std::unique(seen.begin(), seen.end()) - seen.begin();
        };
        const auto most = variety(std::numeric_limits<int>::max());
        int count = 0;
        while (variety(count) < most)
            ++count;
        for (const std::size_t index : members)
            labels[index].insert(0, above(index, count));
    });
    forEachClash(labels, models, [&](const Members& members) {
        for (const std::size_t index : members)
            labels[index] += markOf(*identities[models[index]]);
    });
}

ModelIdentity withoutConfig(ModelIdentity identity)
{
    identity.config = std::string();
    return identity;
}

ModelIdentity withoutPaths(ModelIdentity identity)
{
    if (!identity.source.starts_with('/') && !identity.base.starts_with('/') &&
        !identity.tokenizer.starts_with('/'))
        return identity;
    for (const auto place : {&ModelIdentity::source, &ModelIdentity::base, &ModelIdentity::tokenizer}) {
        const std::string whole = identity.*place;
        if (!whole.starts_with('/'))
            continue;
        identity.*place = std::string(cutMark) + lastPartsOf(whole, 1);
        remember("places", placeKey(identity, place), whole);
    }
    if (identity.config.starts_with('{'))
        identity.config = toJsonText(configWithoutPaths(parseJson(identity.config, identity.name)));
    return identity;
}

bool needsDownload(const ModelIdentity& identity)
{
    if (identity.commit.empty() || !isModelId(identity.source.substr(0, identity.source.find(':'))))
        return false;
    return std::ranges::none_of(cachedModels(), [&](const CachedModel& model) {
        return model.reference.model == identity.source &&
               model.folder.native().find(identity.commit) != std::string::npos;
    });
}

ModelReference referenceTo(const ModelIdentity& identity)
{
    return {located(identity, &ModelIdentity::source),
            identity.commit.empty() ? identity.revision : identity.commit,
            located(identity, &ModelIdentity::base), located(identity, &ModelIdentity::tokenizer),
            identity.streamed};
}

} // namespace ga
