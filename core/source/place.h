#pragma once

#include "core/checkpoint/checkpoint.h"
#include "core/hub/pin.h"

namespace ga {

/// What a user's name for a model refers to: a path, a model of Ollama's, or one commit on the Hub. It is
/// settled when this is made.
class ModelPlace {
public:
    /// Fetches the config alone. `need` is the most that the caller is going to ask for.
    ModelPlace(const ModelReference& reference, Need need, const Job& job);

    ModelKind kind() const { return m_pin.kind; }
    /// The id with its tag, or the name of the folder or the file.
    std::string name() const;
    /// Empty outside the Hugging Face cache.
    const std::string& commit() const { return m_pin.location.commit; }
    /// As it was asked for, in the reference or after an "@".
    const std::string& revision() const { return m_askedRevision; }
    /// What finds the model again, without a revision: its id, or an absolute path.
    const std::string& address() const { return m_address; }
    /// The same, at its commit.
    std::string pinnedAddress() const { return isOnHub() ? m_address + '@' + commit() : m_address; }
    bool isOnHub() const { return !m_revision.empty(); }
    /// Its weights are to be read from the Hub.
    bool streams() const { return m_streams; }
    /// They are on the disk.
    bool hasWeights() const { return !weightsAtHand(m_pin).empty(); }

    const std::filesystem::path& folder() const { return m_pin.location.folder; }
    /// The config file or the GGUF file if one was named, and otherwise the folder.
    std::filesystem::path path() const;
    /// The GGUF file, or the weights that were named, in the folder. May be empty.
    const std::string& file() const { return m_pin.file; }
    /// The GGUF adapter that a model of Ollama's comes with. May be empty.
    const std::filesystem::path& adapter() const { return m_adapter; }
    /// It is a model of Ollama's, with a chat template that only Ollama can render.
    bool hasGoTemplate() const { return m_goTemplate; }
    /// What else the folder holds that could have been meant.
    const std::vector<std::string>& notes() const { return m_notes; }

    /// Downloads what is needed and missing.
    void fetch(Need need, const Job& job);
    /// Opens the files that are on the disk, and reads those that are only on the Hub from there.
    FileOpener opener(const Job& job);

private:
    void settlePath(const std::filesystem::path& given, const ModelReference& reference);
    void settleKind(bool hasBase);

    Pin m_pin;
    std::string m_address;
    std::string m_askedRevision;
    std::string m_revision; ///< empty outside the Hub
    std::filesystem::path m_config;
    std::filesystem::path m_adapter;
    std::vector<std::string> m_notes;
    bool m_goTemplate = false;
    bool m_streams = false;
    Need m_fetched = Need::Config;
    FileOpener m_remote;
};

/// What finds the model again: its id, or an absolute path.
std::string addressOf(const ModelReference& reference);

/// Whether a path is of a model in any of the forms that can be opened, by its name and the names in it.
bool looksLikeModel(const std::filesystem::path& path);

} // namespace ga
