#pragma once

#include "core/checkpoint/gguf/families.h"

#include <set>

namespace ga {

/// Writes a file's config, and keeps track of which keys it has used. config.cpp has what the families share,
/// and own_settings.cpp the rest.
class ConfigWriter {
public:
    explicit ConfigWriter(const Gguf& gguf);
    ConfigFile write();

private:
    bool is(std::string_view architecture) const { return m_family.architecture == architecture; }
    bool isAny(std::initializer_list<std::string_view> architectures) const;
    bool has(const std::string& tensor) const { return m_gguf.tensors.contains(tensor); }
    bool has(int layer, std::string_view module) const;
    JsonView key(const std::string& name) { return m_gguf[*m_used.insert(m_prefix + name).first]; }
    /// A size may be listed for each layer, with 0 where a layer has no such part.
    int size(const std::string& name, int most);
    void copy(const std::string& name, const char* common, json::object& target);
    /// Each pair is a key of the file and one of the config.
    void copy(std::initializer_list<std::pair<const char*, const char*>> keys);
    /// Takes a size from the first layer that has this matrix.
    void copyInputs(std::string_view module, const char* common);
    std::int64_t rowsOf(const std::string& tensor) const;
    json::array factors(const std::string& tensor) const;

    void addSizes();
    void addExperts();
    void addRotary();
    json::object scaling();
    void refuseUnused();

    void addOwnSettings();
    void addWindow();
    void addRotatingLayers();
    /// Without a pattern in the file, one layer in `period` is global: the last of them, or the first.
    void addSlidingLayers(int period, bool globalFirst = false);
    /// The layers without attention are of the type `other`.
    void addHybridLayers(const char* other);
    void addLaterGemma();
    void addGemma4();
    void addGroupedExperts();
    void addDeepseek();
    void addLlama4();
    void addDeltaRule();
    void addNemotron();
    void addEncoder();

    const Gguf& m_gguf;
    const GgufFamily& m_family;
    std::string m_prefix;
    std::set<std::string> m_used;
    std::vector<std::string> m_assumed;
    std::vector<std::pair<int, std::string>> m_assumedPast; ///< each bears only on longer sequences
    json::object m_config;
    int m_layers = 0;
    int m_width = 0;
    int m_heads = 0;
    int m_headSize = 0;
};

} // namespace ga
