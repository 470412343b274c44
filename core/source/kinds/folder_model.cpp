// A config.json with safetensors or PyTorch weights, quantised or not.
#include "core/base/error.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/quantised/quantised.h"
#include "core/model/families/families.h"
#include "core/source/kinds/lora.h"
#include "core/source/kinds/stored_model.h"
#include "core/source/kinds/weight_sets.h"
#include "core/tokenizer/files/tokenizer_config.h"

namespace ga {
namespace {

/// MLX stacks experts under another name, turns convolutions round, and changes the norms of their models.
void refuseMlx(const Checkpoint& tensors)
{
    for (const auto& [name, tensor] : tensors) {
        const bool convolution = name.ends_with("conv1d.weight") || name.ends_with("conv.conv.weight");
        if (name.find(".switch_mlp.") != std::string::npos ||
            (convolution && name.find("layers.") != std::string::npos && tensor.shape.size() == 3 &&
             tensor.shape[1] > 1 && tensor.shape[2] == 1 && name.find("audio") == std::string::npos))
            fail("{}: this is MLX's conversion of the model, which is not supported. Give the original, or a "
                 "GGUF file of it.",
                 tensor.source->name());
    }
}

class FolderModel : public StoredModel {
public:
    FolderModel(ModelPlace place, bool alone) : m_place(std::move(place)), m_alone(alone) {}

    const ModelPlace& place() const override { return m_place; }
    void fetch(Need need, const Job& job) override { m_place.fetch(need, job); }

    ConfigFile config(const Job& /*job*/) override
    {
        if (!m_config) {
            m_config = readConfig(m_place.path());
            m_config->notes = m_place.notes();
        }
        // A quantisation's own settings may have been fetched since, with the weights.
        m_config->quantisation = quantisationOf(*m_config);
        return *m_config;
    }

    FoundTokenizer tokenizer(Search search, const Job& job) override
    {
        m_place.fetch(Need::Tokenizer, job);
        FoundTokenizer near = tokenizerNear(m_place);
        if (near.found || search == Search::Near)
            return near;
        const json::value settings = text::readOptionalJson(m_place.folder() / "config.json");
        const std::string name =
            JsonView(settings, m_place.folder() / "config.json")["_name_or_path"].textOr("");
        const std::optional<ModelReference> base = modelNamedIn(m_place.folder(), name);
        if (!base)
            return near;
        try {
            const FoundTokenizer far = openStored(*base, Need::Tokenizer, job)->tokenizer(Search::Near, job);
            return far.found ? borrowed(far, "its base, " + name) : near;
        } catch (const Error& problem) {
            fail({Remedy::Setting::Tokenizer, "a model that has it"},
                 "{}: there is no tokenizer here, and its base's cannot be had. {}",
                 m_place.folder().string(), problem.cause());
        }
    }

    OpenWeights weights(const Job& job) override
    {
        const ConfigFile settings = config(job);
        OpenWeights weights;
        const std::string first =
            m_place.file().empty() ? weightSetIn(m_place.folder(), weights.notes) : m_place.file();
        weights.contents = {
            {settings.value, openCheckpoint(m_place.folder() / first, m_place.opener(job), weights.notes)}};
        refuseMlx(weights.contents[0].tensors);
        // All that one commit holds is one model.
        const bool wholeFolder = m_place.file().empty() || m_place.isOnHub();
        if (wholeFolder && m_place.commit().empty())
            checkOnlyOneModel(m_place.folder(), first, weights.contents[0].tensors, job);
        weights.tensors = dequantised(weights.contents[0].tensors, settings);
        if (wholeFolder && !m_alone && std::filesystem::exists(m_place.folder() / adapterConfigName))
            addAdapter(weights, describeModel(settings), first, job);
        return weights;
    }

private:
    /// Of the model that a trainer knew by this name, which may be this one. Empty unless they are on the
    /// disk.
    Checkpoint weightsAtHandOf(const std::string& name, const Checkpoint& own, const Job& job) const
    try {
        const std::optional<ModelReference> reference = modelNamedIn(m_place.folder(), name);
        if (std::error_code missing; std::filesystem::equivalent(name, m_place.folder(), missing))
            return own;
        if (!reference)
            return {};
        ModelPlace place(*reference, Need::Config, job);
        return place.kind() == ModelKind::Folder && place.hasWeights()
                   ? FolderModel(std::move(place), true).weights(job).tensors
                   : Checkpoint();
    } catch (const Error&) {
        return {};
    }

    /// transformers applies an adapter that lies beside the weights. But people also leave one beside the
    /// weights that they have merged it into.
    void addAdapter(OpenWeights& weights, const Architecture& base, const std::string& first, const Job& job)
    {
        const std::optional<Checkpoint> adapter = adapterIn(m_place, weights.notes, job);
        if (!adapter)
            return;
        const std::string alone = formatted("To read the weights alone, give the path of {}.", first);
        std::optional<bool> merged;
        try {
            const AdapterSettings settings(m_place.folder() / adapterConfigName);
            merged = isMergedInto(weights.tensors, {}, base, *adapter, settings, job);
            if (!merged)
                merged = isMergedInto(weights.tensors, weightsAtHandOf(settings.base(), weights.tensors, job),
                                      base, *adapter, settings, job);
            if (merged == false) {
                weights.tensors = withAdapter(weights.tensors, base, *adapter, settings, weights.notes);
                weights.contents.push_back({settings.forFingerprint(), *adapter});
            }
        } catch (const Error& problem) {
            fail("{} {}", problem.cause(), alone);
        }
        if (!merged)
            fail({Remedy::Setting::Base, "this same folder, to apply the adapter,"},
                 "{}: it holds whole weights and an adapter, and whether that is merged into them cannot be "
                 "told. {}",
                 m_place.folder().string(), alone);
        weights.notes.emplace_back(
            *merged ? "The weights already hold the folder's adapter, so it was not applied again."
                    : "The folder's adapter was merged onto its weights.");
    }

    ModelPlace m_place;
    bool m_alone;
    std::optional<ConfigFile> m_config;
};

} // namespace

std::unique_ptr<StoredModel> folderModel(ModelPlace place, bool alone)
{
    return std::make_unique<FolderModel>(std::move(place), alone);
}

} // namespace ga
