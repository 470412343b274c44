// A config.json with safetensors or PyTorch weights, quantised or not.
#include "core/base/error.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/quantised/quantised.h"
#include "core/source/kinds/stored_model.h"
#include "core/tokenizer/files/tokenizer_config.h"

namespace ga {
namespace {

class FolderModel : public StoredModel {
public:
    explicit FolderModel(ModelPlace place) : m_place(std::move(place)) {}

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
        weights.tensors = dequantised(weights.contents[0].tensors, settings);
        return weights;
    }

private:
    ModelPlace m_place;
    std::optional<ConfigFile> m_config;
};

} // namespace

std::unique_ptr<StoredModel> folderModel(ModelPlace place)
{
    return std::make_unique<FolderModel>(std::move(place));
}

} // namespace ga
