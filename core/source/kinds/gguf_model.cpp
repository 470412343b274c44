// A GGUF file, with or without an adapter in GGUF.
#include "core/base/error.h"
#include "core/checkpoint/gguf/dialects.h"
#include "core/checkpoint/gguf/families.h"
#include "core/source/kinds/stored_model.h"
#include "core/source/stores/ollama.h"

namespace ga {
namespace {

bool isAdapter(const Gguf& gguf)
{
    return gguf["general.type"].textOr("") == "adapter" || gguf["adapter.type"];
}

/// Its own keys, and not the config that we make of them, which a later version may write otherwise.
Contents contentsOf(const Gguf& gguf)
{
    const std::string prefix = gguf["general.architecture"].text() + '.';
    json::object settings;
    for (const auto& [key, value] : gguf.metadata.get_object()) {
        if (key.starts_with(prefix) || key.starts_with("adapter."))
            settings[key] = value;
    }
    return {std::move(settings), gguf.stored};
}

class GgufModel : public StoredModel {
public:
    GgufModel(ModelPlace place, std::optional<ModelPlace> base)
        : m_named(std::move(place)), m_base(std::move(base))
    {
        if (m_base && (m_base->kind() != ModelKind::Gguf || !m_base->adapter().empty()))
            fail("{}: the base of an adapter in GGUF must be a GGUF file with no adapter of its own.",
                 m_base->name());
    }

    const ModelPlace& place() const override { return m_named; }
    std::string base() const override { return m_base ? m_base->pinnedAddress() : ""; }
    bool streams() const override { return m_named.streams() || (m_base && m_base->streams()); }

    void fetch(Need need, const Job& job) override
    {
        m_named.fetch(need, job);
        if (m_base)
            m_base->fetch(need, job);
    }

    ConfigFile config(const Job& job) override
    {
        ConfigFile config = configOf(model(job));
        if (m_base || !m_named.adapter().empty())
            config.notes.push_back(formatted("A LoRA adapter was merged onto {}.",
                                             m_base ? m_base->name() : "the model's weights"));
        return config;
    }

    FoundTokenizer tokenizer(Search /*search*/, const Job& job) override
    {
        const bool found = hasTokenizer(model(job));
        return {found, [gguf = m_model, inGo = m_named.hasGoTemplate()] {
                    TextFormat format = textFormatOf(*gguf);
                    if (inGo && format.chatTemplate.empty())
                        format.templateObstacle = "is in Ollama's own language, and not in Jinja";
                    return format;
                }};
    }

    OpenWeights weights(const Job& job) override
    {
        for (const std::filesystem::path& file : {wholePlace().path(), m_named.adapter()})
            checkBlob(file, job);
        // The header may have come from the Hub, before the file was downloaded.
        if (wholePlace().isOnHub() && !wholePlace().streams())
            m_model.reset();
        const Gguf& stored = model(job);
        OpenWeights weights{.contents = {m_contents}};
        const ConfigFile config = configOf(stored);
        if (!m_base && m_named.adapter().empty()) {
            weights.tensors = tensorsOf(stored, config);
            return weights;
        }
        const std::filesystem::path& own = m_named.adapter();
        const Gguf adapter = m_base ? openGguf(m_named.file(), m_named.opener(job))
                                    : openGguf(own.filename(), filesIn(own.parent_path()));
        if (!isAdapter(adapter))
            fail("{}: this is a whole model, and only an adapter has a base.", adapter.name);
        Gguf merged = stored;
        applyGgufAdapter(merged, adapter);
        weights.tensors = tensorsOf(merged, config);
        weights.contents.push_back(contentsOf(adapter));
        return weights;
    }

private:
    ModelPlace& wholePlace() { return m_base ? *m_base : m_named; }

    const Gguf& model(const Job& job)
    {
        if (!m_model) {
            Gguf file = openGguf(wholePlace().file(), wholePlace().opener(job));
            m_contents = contentsOf(file);
            toCommonLayout(file);
            m_model = std::make_shared<const Gguf>(std::move(file));
        }
        if (isAdapter(*m_model))
            fail("{}: this is an adapter, not a whole model. Give the GGUF file that it was made for with "
                 "--base.",
                 m_model->name);
        return *m_model;
    }

    ModelPlace m_named;
    std::optional<ModelPlace> m_base;
    std::shared_ptr<const Gguf> m_model;
    Contents m_contents;
};

} // namespace

std::unique_ptr<StoredModel> ggufModel(ModelPlace place, std::optional<ModelPlace> base)
{
    return std::make_unique<GgufModel>(std::move(place), std::move(base));
}

} // namespace ga
