#pragma once

#include "core/checkpoint/checkpoint.h"
#include "core/source/identity.h"
#include "core/source/kinds/stored_model.h"

#include <future>
#include <optional>
#include <thread>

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

    /// Its weights come from the Hub as they are read.
    bool streams() const { return m_model->streams(); }

    /// They are on the disk.
    bool hasWeights() const { return m_model->place().hasWeights(); }

    /// Downloads what is missing. The calls below do that too, so this only sets when.
    const std::filesystem::path& fetch(Need need, const Job& job);
    /// Fails, saying why, if the model has no tokenizer. It does not load it.
    void checkTokenizer(const Job& job);
    /// Fails, saying why, if the model has no usable tokenizer.
    const TextFormat& textFormat(const Job& job);
    const Tokenizer& tokenizer(const Job& job) { return *textFormat(job).tokenizer; }
    /// Null in that case. A download that fails is still an error.
    const Tokenizer* tokenizerIfAny(const Job& job);
    /// Opening them may add to the config's notes.
    const Checkpoint& tensors(const Job& job);
    /// With the fingerprint, which takes all the weights. Ask after a pass, which has then hidden most of its
    /// time. It fails if a stream turns out damaged.
    const ModelIdentity& identity(const Job& job);
    /// With the fingerprint only if it has been taken.
    const ModelIdentity& identitySoFar() const { return m_identity; }
    /// The memory that streaming takes beside the forward pass's own. It is 0 until the tensors are open.
    std::uint64_t streamBytes() const { return m_streamBytes; }

private:
    FoundTokenizer findTokenizer(StoredModel::Search search, const Job& job);

    std::unique_ptr<StoredModel> m_model;
    std::unique_ptr<StoredModel> m_lender; ///< of the tokenizer, if the user named one
    ModelIdentity m_identity;
    ConfigFile m_config;
    std::optional<TextFormat> m_format;
    std::optional<OpenWeights> m_weights;
    Holds m_forFingerprint;
    std::uint64_t m_streamBytes = 0;
    /// A large model on the disk is hashed beside the pass: its whole fingerprint, and its sampled one.
    std::shared_future<std::pair<std::string, std::string>> m_fingerprints;
    std::jthread m_hashing;
};

/// A model's tokenizer alone. It takes a folder that has no config.
TextFormat textFormatOf(const ModelReference& reference, const Job& job);

enum class Change {
    None,
    Possible, ///< the result has no fingerprint of all the weights, and the files are newer than it
    Certain,
};

/// Whether a model is still the one that gave a result at the time `created`. It fetches no weights if the
/// commit is the same.
Change changeSince(const ModelIdentity& measured, const std::string& created, ModelSource& source,
                   const Job& job);

} // namespace ga
