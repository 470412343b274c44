#include "core/source/model_source.h"

#include "core/base/error.h"
#include "core/io/hash.h"
#include "core/io/paths.h"
#include "core/model/families/families.h"
#include "core/source/fingerprint.h"

#include <QDateTime>
#include <QFileInfo>

#include <algorithm>

namespace ga {
namespace {

/// The whole one, and the sampled one. An adapter's is the hash of its base's and its own.
std::pair<std::string, std::string> fingerprintsOf(const std::vector<Contents>& parts, const Job& job)
{
    const auto join = [](std::string& before, const std::string& own) {
        before = before.empty() ? own : Hash().add(before).add(own).hex();
    };
    std::pair<std::string, std::string> both;
    for (const auto& [settings, tensors] : parts) {
        const std::string whole = fingerprintOf(settings, tensors, job);
        join(both.first, whole);
        join(both.second, isLarge(tensors) ? sampledFingerprintOf(settings, tensors, job) : whole);
    }
    return both;
}

ModelReference withFiles(ModelReference reference)
{
    if (reference.model == liveSource)
        fail("this model was measured in a running Python program, and has no files to run. Save it, and add "
             "that folder.");
    return reference;
}

} // namespace

ModelSource::ModelSource(const ModelReference& reference, const Job& job, Need need)
    : m_model(openStored(withFiles(reference), need, job)), m_config(m_model->config(job))
{
    if (!reference.tokenizer.empty())
        m_lender = openStored({reference.tokenizer}, Need::Tokenizer, job);
    const ModelPlace& place = m_model->place();
    m_identity = {.name = place.name(),
                  .source = place.address(),
                  .revision = place.revision(),
                  .commit = place.commit(),
                  .config = toJsonText(m_config.value),
                  .base = m_model->base(),
                  .tokenizer = m_lender ? m_lender->place().pinnedAddress() : "",
                  .streamed = m_model->streams()};
}

const std::filesystem::path& ModelSource::fetch(Need need, const Job& job)
{
    m_model->fetch(need, job);
    return m_model->place().folder();
}

FoundTokenizer ModelSource::findTokenizer(StoredModel::Search search, const Job& job)
{
    return (m_lender ? m_lender : m_model)->tokenizer(search, job);
}

void ModelSource::checkTokenizer(const Job& job)
{
    if (const FoundTokenizer tokenizer = findTokenizer(StoredModel::Search::Far, job); !tokenizer.found)
        tokenizer.load();
}

const TextFormat& ModelSource::textFormat(const Job& job)
{
    if (!m_format) {
        m_format = findTokenizer(StoredModel::Search::Far, job).load();
        if (m_lender)
            m_format->notes.push_back(formatted("The tokenizer is that of {}.", m_lender->place().name()));
    }
    return *m_format;
}

const Tokenizer* ModelSource::tokenizerIfAny(const Job& job)
{
    try {
        fetch(Need::Tokenizer, job);
    } catch (const Error&) {
        fetch(Need::Weights, job); // a cache with weights and no tokenizer is whole
    }
    if (m_lender || m_format)
        return &tokenizer(job);
    try {
        return findTokenizer(StoredModel::Search::Near, job).found ? &tokenizer(job) : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

const Checkpoint& ModelSource::tensors(const Job& job)
{
    if (m_weights)
        return m_weights->tensors;
    fetch(Need::Weights, job);
    m_weights = m_model->weights(job);
    m_config = m_model->config(job);
    m_config.notes.insert(m_config.notes.end(), m_weights->notes.begin(), m_weights->notes.end());
    if (streams()) {
        double bytes = 0;
        for (const Contents& contents : m_weights->contents)
            bytes += followStream(contents.tensors, m_forFingerprint);
        // Two layers are held at a time, unless the fingerprint keeps everything.
        const double whole = bytesOf(m_weights->contents.front().tensors);
        m_streamBytes = static_cast<std::uint64_t>(
            bytes < whole ? bytes + 2 * whole / describeModel(m_config).facts.layers : bytes);
    } else {
        std::packaged_task<std::pair<std::string, std::string>(std::stop_token)> hashing(
            [parts = m_weights->contents](const std::stop_token& stop) {
                return fingerprintsOf(parts, {stop});
            });
        m_fingerprints = hashing.get_future();
        m_hashing = std::jthread(std::move(hashing));
    }
    return m_weights->tensors;
}

const ModelIdentity& ModelSource::identity(const Job& job)
{
    if (!m_identity.fingerprint.empty())
        return m_identity;
    tensors(job);
    for (const Contents& contents : m_weights->contents) {
        if (streams())
            finishStream(contents.tensors, m_forFingerprint, job);
    }
    while (m_fingerprints.valid() &&
           m_fingerprints.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
        job.check();
    const auto [whole, sampled] =
        m_fingerprints.valid() ? m_fingerprints.get() : fingerprintsOf(m_weights->contents, job);
    m_identity.fingerprint = whole;
    m_identity.sampledFingerprint = sampled == whole ? "" : sampled;
    return m_identity;
}

TextFormat textFormatOf(const ModelReference& reference, const Job& job)
{
    const ModelReference lender =
        reference.tokenizer.empty() ? reference : ModelReference{reference.tokenizer};
    return openStored(lender, Need::Tokenizer, job)->tokenizer(StoredModel::Search::Far, job).load();
}

Change changeSince(const ModelIdentity& measured, const std::string& created, ModelSource& source,
                   const Job& job)
{
    const auto sameConfig = [&] {
        return fingerprintOf(configWithoutPaths(parseJson(measured.config, measured.name)), {}) ==
               fingerprintOf(configWithoutPaths(source.config().value), {});
    };
    // One commit may hold several GGUF files, and an adapter's says nothing of its base. Files in the cache
    // can be edited, so those that are there have the last word.
    const bool sameCommit = !measured.commit.empty() && measured.commit == source.commit() &&
                            measured.base.empty() && measured.name == source.name();
    if (sameCommit && (!source.hasWeights() || measured.fingerprint.empty()))
        return source.config().path.extension() != ".json" || sameConfig() ? Change::None : Change::Certain;
    if (!measured.fingerprint.empty()) {
        const ModelIdentity& now = source.identity(job);
        if (measured.fingerprint != now.sampledFingerprint)
            return measured.fingerprint == now.fingerprint ? Change::None : Change::Certain;
    } else if (!sameConfig()) {
        return Change::Certain;
    } else if (measured.commit != source.commit()) {
        return Change::Possible;
    }
    // The time is kept in whole seconds.
    const QDateTime then = QDateTime::fromString(QString::fromStdString(created), Qt::ISODate).addSecs(1);
    const bool newer = std::ranges::any_of(source.tensors(job), [&](const auto& tensor) {
        return QFileInfo(QString::fromStdString(tensor.second.source->name())).lastModified() > then;
    });
    return newer ? Change::Possible : Change::None;
}

} // namespace ga
