// A PEFT adapter on a base of any other kind.
#include "core/base/error.h"
#include "core/model/families/families.h"
#include "core/source/kinds/lora.h"
#include "core/source/kinds/stored_model.h"

namespace ga {
namespace {

class AdaptedModel : public StoredModel {
public:
    AdaptedModel(ModelPlace place, const ModelReference& reference, Need need)
        : m_place(std::move(place)), m_settings(m_place.folder() / adapterConfigName),
          m_baseName(reference.base), m_stream(reference.stream), m_need(need)
    {
    }

    const ModelPlace& place() const override { return m_place; }
    std::string base() const override { return m_base ? m_base->place().pinnedAddress() : ""; }
    bool streams() const override { return m_place.streams() || (m_base && m_base->streams()); }

    void fetch(Need need, const Job& job) override
    {
        m_place.fetch(need, job);
        baseModel(job).fetch(need, job);
    }

    ConfigFile config(const Job& job) override
    {
        ConfigFile config = baseModel(job).config(job);
        std::vector<std::string> notes;
        const Architecture architecture = describeModel(config);
        if (const auto rows = vocabularyOf(ownTensors(notes, job), architecture);
            rows && *rows != architecture.facts.vocabulary) {
            json::object& whole = config.value.as_object();
            json::value* tower = whole.if_contains("text_config");
            (tower && tower->is_object() ? tower->get_object() : whole)["vocab_size"] = *rows;
        }
        config.notes.push_back(formatted("This is a {} adapter, merged onto {}.",
                                         m_settings.dora() ? "DoRA" : "LoRA", m_base->place().name()));
        return config;
    }

    FoundTokenizer tokenizer(Search search, const Job& job) override
    {
        m_place.fetch(Need::Tokenizer, job);
        FoundTokenizer near = tokenizerNear(m_place);
        // The folder above is the trainer's only for a checkpoint. Otherwise the base is the surer source.
        if (hasTokenizer(m_place.folder()) ||
            (near.found && m_place.folder().filename().native().starts_with("checkpoint")))
            return near;
        const FoundTokenizer bases = baseModel(job).tokenizer(search, job);
        return bases.found ? borrowed(bases, "its base, " + m_base->place().name()) : near;
    }

    OpenWeights weights(const Job& job) override
    {
        OpenWeights weights = baseModel(job).weights(job);
        const Checkpoint own = ownTensors(weights.notes, job);
        weights.tensors =
            withAdapter(weights.tensors, describeModel(m_base->config(job)), own, m_settings, weights.notes);
        weights.contents.push_back({m_settings.forFingerprint(), own});
        return weights;
    }

private:
    Checkpoint ownTensors(std::vector<std::string>& notes, const Job& job)
    {
        if (std::optional<Checkpoint> tensors = adapterIn(m_place, notes, job))
            return std::move(*tensors);
        fail("{}: this adapter has no adapter_model.safetensors or adapter_model.bin. Add it.",
             m_place.folder().string());
    }

    StoredModel& baseModel(const Job& job)
    {
        if (m_base)
            return *m_base;
        const std::string named = m_settings.base();
        std::optional<ModelReference> reference =
            m_baseName.empty() ? modelNamedIn(m_place.folder(), named) : ModelReference{m_baseName};
        if (!reference)
            fail({Remedy::Setting::Base, "its base model"}, "{}: this adapter {}.", m_place.name(),
                 named.empty() ? "names no base"
                               : formatted("was trained on {:.200}, which is not on this machine", named));
        if (m_baseName.empty() && reference->revision.empty() && !looksLikeModel(reference->model))
            reference->revision = m_settings.baseRevision();
        reference->stream = m_stream;
        try {
            ModelPlace place(*reference, m_need, job);
            if (place.kind() == ModelKind::Adapter)
                fail("{}: this is an adapter too.", place.name());
            const bool inOneFolder = place.folder() == m_place.folder();
            m_base = place.kind() == ModelKind::Gguf ? ggufModel(std::move(place), {})
                                                     : folderModel(std::move(place), inOneFolder);
        } catch (const Error& problem) {
            fail({Remedy::Setting::Base, "its base model"}, "{}: this adapter's base cannot be opened. {}",
                 m_place.name(), problem.cause());
        }
        return *m_base;
    }

    ModelPlace m_place;
    AdapterSettings m_settings;
    std::string m_baseName;
    bool m_stream;
    Need m_need;
    std::unique_ptr<StoredModel> m_base;
};

} // namespace

std::unique_ptr<StoredModel> adaptedModel(ModelPlace place, const ModelReference& reference, Need need)
{
    return std::make_unique<AdaptedModel>(std::move(place), reference, need);
}

} // namespace ga
