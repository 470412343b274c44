#pragma once

#include "core/base/json.h"

#include <QRegularExpression>

namespace ga {

/// PEFT's adapter_config.json. A module is named as in the model that was trained:
/// "model.layers.0.mlp.up_proj".
class AdapterSettings {
public:
    /// Refuses by name whatever could change the weights and is not implemented.
    explicit AdapterSettings(const std::filesystem::path& file);

    /// As the trainer knew it: an id, a path, or nothing.
    std::string base() const { return view()["base_model_name_or_path"].textOr(""); }
    std::string baseRevision() const { return view()["revision"].textOr(""); }
    bool dora() const { return view()["use_dora"].flagOr(false); }
    bool tiesWeights() const { return view()["ensure_weight_tying"].flagOr(false); }

    /// Whether the settings select this module of this layer. PEFT does not load the tensors of others.
    bool selects(const std::string& module, int layer) const;
    /// The same for a tensor that is no module's weight, such as a stack of experts. It has a rank as one
    /// does.
    bool selectsParameter(const std::string& name) const;
    int rank(const std::string& module) const;
    /// What multiplies the module's product BA.
    double scale(const std::string& module) const;

    /// What enters a fingerprint: the settings that say how the tensors are merged.
    json::object forFingerprint() const;

private:
    /// The first that matches a module's name gives its value.
    using Patterns = std::vector<std::pair<QRegularExpression, double>>;

    JsonView view() const { return {m_value, m_file}; }

    std::string m_file;
    json::value m_value;
    Patterns m_ranks;
    Patterns m_alphas;
};

} // namespace ga
