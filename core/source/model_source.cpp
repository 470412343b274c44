#include "core/source/model_source.h"

#include "core/base/error.h"
#include "core/source/fingerprint.h"

#include <QDateTime>
#include <QFileInfo>

#include <algorithm>

namespace ga {

ModelSource::ModelSource(const ModelReference& reference, const Job& job, Need need)
    : m_place(reference, need, job)
{
    const ModelLocation location = m_place.locate(Need::Config, job);
    m_config = readConfig(location.folder);
    m_identity = {location.name, addressOf(reference), reference.revision, location.commit,
                  toJsonText(m_config.value)};
    m_folder = m_config.path.parent_path();
}

const std::filesystem::path& ModelSource::fetch(Need need, const Job& job)
{
    if (need > m_fetched) {
        m_place.locate(need, job);
        m_fetched = need;
    }
    return m_folder;
}

const Tokenizer& ModelSource::tokenizer(const Job& job)
{
    if (!m_tokenizer)
        m_tokenizer = loadTokenizer(fetch(Need::Tokenizer, job));
    return *m_tokenizer;
}

const Tokenizer* ModelSource::tokenizerIfAny(const Job& job)
{
    fetch(Need::Weights, job); // a cache with weights and no tokenizer is whole
    try {
        return &tokenizer(job);
    } catch (const Error&) {
        return nullptr;
    }
}

const Checkpoint& ModelSource::tensors(const Job& job)
{
    if (!m_tensors)
        m_tensors = openCheckpoint(fetch(Need::Weights, job));
    return *m_tensors;
}

const ModelIdentity& ModelSource::identity(const Job& job)
{
    if (m_identity.fingerprint.empty())
        m_identity.fingerprint = fingerprintOf(m_config.value, tensors(job), job);
    return m_identity;
}

Change changeSince(const ModelIdentity& measured, const std::string& created, ModelSource& source,
                   const Job& job)
{
    if (!measured.commit.empty() && measured.commit == source.commit())
        return Change::None;
    if (!measured.fingerprint.empty())
        return measured.fingerprint == source.identity(job).fingerprint ? Change::None : Change::Certain;
    if (fingerprintOf(parseJson(measured.config, measured.name), {}) !=
        fingerprintOf(source.config().value, {}))
        return Change::Certain;
    if (measured.commit != source.commit())
        return Change::Possible;
    // The time is kept in whole seconds.
    const QDateTime then = QDateTime::fromString(QString::fromStdString(created), Qt::ISODate).addSecs(1);
    const bool newer = std::ranges::any_of(source.tensors(job), [&](const auto& tensor) {
        return QFileInfo(QString::fromStdString(tensor.second.source->name())).lastModified() > then;
    });
    return newer ? Change::Possible : Change::None;
}

} // namespace ga
