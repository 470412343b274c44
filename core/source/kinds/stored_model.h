#pragma once

#include "core/source/place.h"
#include "core/tokenizer/text_format.h"

namespace ga {

/// What one file or folder holds, as it is stored. A fingerprint is taken of this.
struct Contents {
    json::value settings;
    Checkpoint tensors;
};

struct OpenWeights {
    Checkpoint tensors;             ///< ready for the forward pass
    std::vector<Contents> contents; ///< the model's, and then any adapter's
    std::vector<std::string> notes;
};

struct FoundTokenizer {
    bool found = false;
    std::function<TextFormat()> load; ///< fails, saying what is missing, if none was found
};

/// A model in one of the forms in which models are stored. Each part is read only when it is asked for.
class StoredModel {
public:
    /// Whether to look for a tokenizer in the model that a config says it was trained from. That may be on
    /// the Hub.
    enum class Search { Near, Far };

    virtual ~StoredModel() = default;

    /// Of what the user named.
    virtual const ModelPlace& place() const = 0;
    /// What finds an adapter's base again. Empty for a model that is whole.
    virtual std::string base() const { return {}; }
    virtual bool streams() const { return place().streams(); }

    virtual void fetch(Need need, const Job& job) = 0;
    virtual ConfigFile config(const Job& job) = 0;
    virtual FoundTokenizer tokenizer(Search search, const Job& job) = 0;
    /// Follows fetch(Need::Weights).
    virtual OpenWeights weights(const Job& job) = 0;
};

std::unique_ptr<StoredModel> openStored(const ModelReference& reference, Need need, const Job& job);

// What openStored() chooses among.
/// With `alone`, an adapter in the folder is passed over.
std::unique_ptr<StoredModel> folderModel(ModelPlace place, bool alone = false);
/// With a `base`, the file at `place` is an adapter for it.
std::unique_ptr<StoredModel> ggufModel(ModelPlace place, std::optional<ModelPlace> base);
std::unique_ptr<StoredModel> adaptedModel(ModelPlace place, const ModelReference& reference, Need need);

/// Nothing if the place has no adapter's weights.
std::optional<Checkpoint> adapterIn(ModelPlace& place, std::vector<std::string>& notes, const Job& job);

/// A folder's own tokenizer, or else that of the folder above it, as with a trainer's checkpoint.
FoundTokenizer tokenizerNear(const ModelPlace& place);
/// The same tokenizer, with a note on where it came from.
FoundTokenizer borrowed(const FoundTokenizer& tokenizer, const std::string& lender);

/// A model by the name that a trainer knew it by: an id, or a path on its machine. Nothing if that leads
/// nowhere here.
std::optional<ModelReference> modelNamedIn(const std::filesystem::path& folder, const std::string& name);

} // namespace ga
