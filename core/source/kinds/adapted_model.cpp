// A PEFT adapter on a base of any other kind.
#include "core/base/error.h"
#include "core/checkpoint/folder.h"
#include "core/model/families/families.h"
#include "core/source/kinds/lora.h"
#include "core/source/kinds/stored_model.h"

#include <algorithm>

namespace ga {
namespace {

/// What a trainer saves in a config that says nothing of the forward pass, or that is the base's business.
bool isIncidental(std::string_view key)
{
    constexpr std::array keys{
        "architectures",       "dtype",      "torch_dtype",         "transformers_version", "use_cache",
        "quantization_config", "vocab_size", "tie_word_embeddings", "pretraining_tp"};
    return key.starts_with('_') || key.starts_with("unsloth") || key.ends_with("_token_id") ||
           std::ranges::count(keys, key) > 0;
}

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
        if (const json::object own = ownSettings(job); !own.empty()) {
            json::object& settings = config.value.as_object();
            if (own.contains("rope_parameters") && !own.contains("rope_scaling")) {
                settings.erase("rope_scaling");
                settings.erase("rope_theta");
            }
            if (own.contains("rope_theta") && !own.contains("rope_parameters"))
                settings.erase("rope_parameters");
            for (const auto& member : own)
                settings[member.key()] = member.value();
            config.notes.emplace_back(
                "The adapter's own config.json was followed where it differs from its base's.");
        }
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
        json::object settings = m_settings.forFingerprint();
        if (const json::object changed = ownSettings(job); !changed.empty())
            settings["config"] = changed;
        weights.contents.push_back({settings, own});
        return weights;
    }

private:
    /// Those of the adapter's own config.json, if it has one, that differ from its base's.
    json::object ownSettings(const Job& job)
    {
        if (!std::filesystem::exists(m_place.folder() / "config.json"))
            return {};
        const ConfigFile own = readConfig(m_place.folder());
        const ConfigFile base = baseModel(job).config(job);
        json::object changed;
        for (const auto& member : own.value.as_object()) {
            const JsonView before = JsonView(base.value, base.path)[member.key()];
            if (!isIncidental(member.key()) && member.value() != (before ? before.raw() : json::value()))
                changed[member.key()] = member.value();
        }
        return changed;
    }

    Checkpoint ownTensors(std::vector<std::string>& notes, const Job& job)
    {
        std::optional<Checkpoint> tensors = adapterIn(m_place, notes, job);
        if (!tensors)
            fail("{}: this adapter has no adapter_model.safetensors or adapter_model.bin. Add it.",
                 m_place.folder().string());
        if (std::ranges::all_of(*tensors, [](const auto& entry) { return entry.second.elements() == 0; }))
            fail("{}: this adapter is empty, as one is that was saved under ZeRO-3 without gathering its "
                 "weights. Save it again with stage3_gather_16bit_weights_on_model_save, or rebuild it with "
                 "zero_to_fp32.py.",
                 m_place.folder().string());
        const FileOpener open = m_place.opener(job);
        for (const char* name : trainedBesideNames) {
            if (open(name))
                tensors->merge(openCheckpoint(m_place.folder() / name, open, notes));
        }
        if (m_baseName.empty() && !m_knownAlone && baseModel(job).place().folder() != m_place.folder())
            refuseOtherWeights(open);
        m_knownAlone = true;
        return std::move(*tensors);
    }

    /// A trainer may have put more of what it trained into a file that we do not know.
    void refuseOtherWeights(const FileOpener& open) const
    {
        for (const std::string& name : weightSetsAmong(fileNamesIn(m_place.folder()))) {
            Checkpoint tensors;
            try {
                std::vector<std::string> notes;
                if (std::ranges::count(trainedBesideNames, name) == 0)
                    tensors = openCheckpoint(m_place.folder() / name, open, notes);
            } catch (const Error&) {
                continue; // it holds no weights
            }
            const auto holds = [&](const char* pattern) {
                const QRegularExpression expression(pattern);
                return std::ranges::any_of(tensors, [&](const auto& entry) {
                    return QString::fromStdString(entry.first).contains(expression);
                });
            };
            if (holds(R"((layers\.\d|\bh\.\d|embed_tokens|wte).*\.weight$)") && !holds("lora_"))
                fail({Remedy::Setting::Base, "the whole model that the adapter goes onto"},
                     "{}: beside the adapter lie weights of the model, in {}, and what they are for is not "
                     "known.",
                     m_place.folder().string(), name);
        }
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
    bool m_knownAlone = false; ///< no other weights lie beside it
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
