#pragma once

#include "core/checkpoint/checkpoint.h"
#include "core/source/identity.h"
#include "core/source/place.h"
#include "core/tokenizer/tokenizer.h"

#include <optional>

namespace ga {

/// A model, resolved once: its config, tokenizer, tensors and identity, all from one folder or one commit.
/// What is built on it knows nothing of paths, ids or revisions.
///
/// Only the config is read at first, so that a run can be refused before anything large is downloaded. Each
/// other part is fetched and opened when it is first asked for, and then kept. It is for one thread at a
/// time.
class ModelSource {
public:
    /// `need` is the most that the caller is going to ask for.
    explicit ModelSource(const ModelReference& reference, const Job& job = {}, Need need = Need::Weights);

    /// The id, or the folder's name.
    const std::string& name() const { return m_identity.name; }
    /// Empty outside the Hugging Face cache.
    const std::string& commit() const { return m_identity.commit; }
    const ConfigFile& config() const { return m_config; }

    /// Downloads what is missing. The calls below do that too, so this only sets when.
    const std::filesystem::path& fetch(Need need, const Job& job);
    /// Fails, saying why, if the model has no usable one.
    const Tokenizer& tokenizer(const Job& job);
    /// Null in that case. A download that fails is still an error.
    const Tokenizer* tokenizerIfAny(const Job& job);
    const Checkpoint& tensors(const Job& job);
    /// With the fingerprint, which takes the tensors.
    const ModelIdentity& identity(const Job& job);

private:
    ModelPlace m_place;
    ModelIdentity m_identity;
    ConfigFile m_config;
    Need m_fetched = Need::Config;
    std::filesystem::path m_folder;
    std::shared_ptr<const Tokenizer> m_tokenizer;
    std::optional<Checkpoint> m_tensors;
};

enum class Change {
    None,
    Possible, ///< the result has no fingerprint, and the files are newer than it
    Certain,
};

/// Whether a model is still the one that gave a result at the time `created`. It needs no weights if the
/// commit is the same.
Change changeSince(const ModelIdentity& measured, const std::string& created, ModelSource& source,
                   const Job& job);

} // namespace ga
