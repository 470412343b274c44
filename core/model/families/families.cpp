#include "core/model/families/families.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/model/families/refusals.h"
#include "core/model/families/rotary_settings.h"
#include "core/model/families/towers.h"
#include "core/model/layer_tensors.h"

#include <algorithm>
#include <sstream>

namespace ga {
namespace {

constexpr std::string_view commonDefaults =
    R"(vocab_size=32000 hidden_size=4096 num_hidden_layers=32 num_attention_heads=32 rope_theta=1e4
       max_position_embeddings=2048 hidden_act="silu" rms_norm_eps=1e-6 layer_norm_eps=1e-5)";

std::vector<std::pair<std::string, std::string>> assignments(std::string_view text)
{
    std::vector<std::pair<std::string, std::string>> pairs;
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
        if (!pairs.empty() && pairs.back().second.ends_with(','))
            pairs.back().second += word;
        else
            pairs.emplace_back(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    }
    return pairs;
}

Family familyOf(const std::string& type, const JsonView& config, const std::string& source)
{
    std::string known;
    for (const auto& group : {gptFamilies(), llamaFamilies(), gemmaFamilies(), expertFamilies(),
                              hybridFamilies(), encoderFamilies()}) {
        for (const Family& family : group) {
            if (family.type == type)
                return family;
            known.append(known.empty() ? "" : ", ").append(family.type);
        }
    }
    if (config["is_encoder_decoder"].flagOr(false))
        fail(
            "{}: this is an encoder-decoder model. Of those, only the encoders of t5 and bart are supported.",
            source);
    fail("{}: the model type \"{}\" is not supported. These are: {}.", source, type.substr(0, 100), known);
}

/// The config under the common key names, with each absent key at the family's default.
json::object completed(json::object config, const Family& family)
{
    for (const auto& [own, common] : assignments(family.aliases)) {
        if (const json::value* value = config.if_contains(own))
            config.emplace(common, json::value(*value));
    }
    if (config["rope_parameters"].is_null())
        config.erase("rope_parameters");
    for (const std::string_view defaults : {family.defaults, family.sharedDefaults, commonDefaults}) {
        for (const auto& [key, value] : assignments(defaults))
            config.emplace(key, parseJson(value, family.type));
    }
    return config;
}

ModelFacts commonSizes(const JsonView& config)
{
    ModelFacts facts;
    facts.layers = config["num_hidden_layers"].integer(1, limits::layers);
    facts.kvHeads = facts.heads = config["num_attention_heads"].integer(1, limits::heads);
    facts.hiddenSize = config["hidden_size"].integer(1, limits::hiddenSize);
    facts.vocabulary = config["vocab_size"].integer(1, limits::vocabulary);
    facts.contextLimit = config["max_position_embeddings"] ? config["max_position_embeddings"].integer() : 0;
    return facts;
}

LayerFacts factsOf(const Layer& layer)
{
    if (!layer.attention)
        return {layer.recurrence ? Mixer::Recurrence : layer.convolution ? Mixer::Convolution : Mixer::None};
    const Attention& attention = *layer.attention;
    const auto& latent = attention.latent;
    return {.heads = attention.heads,
            .kvHeads = attention.keysFrom >= 0 ? 0
                       : latent                ? 1
                                               : attention.kvHeads,
            .headSize = attention.headSize,
            .valueSize = attention.valueSize() == attention.headSize ? 0 : attention.valueSize(),
            .latentSize = latent ? latent->keyValue.storedOutputs : 0,
            .keysFrom = attention.keysFrom,
            .chunked = attention.chunked,
            .learnedSink = !attention.sinks.empty(),
            .window = attention.window};
}

void deriveFacts(Architecture& model)
{
    ModelFacts& facts = model.facts;
    facts.parameters = countParameters(model);
    for (const Layer& layer : model.layers) {
        facts.layerFacts.push_back(factsOf(layer));
        facts.experts = std::max(facts.experts, layer.experts ? layer.experts->count : 0);
    }
    if (model.alibi != Alibi::None) {
        facts.position = PositionScheme::Alibi;
    } else if (!model.rotaries.empty()) {
        const Rotary& rotary = model.rotaries.front();
        facts.position = PositionScheme::Rotary;
        facts.theta = rotary.theta;
        facts.rotaryFraction = rotary.scaling == "proportional"
                                   ? 2.0 * rotary.turningPairs / rotary.dimensions
                                   : 1.0 * rotary.dimensions / facts.headSize;
        facts.rotaryScaling = rotary.scaling == "proportional" && rotary.factor == 1 ? "" : rotary.scaling;
    }
}

} // namespace

Architecture describeModel(const ConfigFile& file)
{
    const std::string source = file.path.string();
    const JsonView whole(file.value, source);
    refuseOtherKinds(whole, source);
    const std::string type = whole["model_type"].text();
    json::object text = textSettings(whole);
    const Family family = familyOf(std::string(text["model_type"].as_string()), whole, source);

    reconcileRotary(text, source);
    const json::value settings = completed(std::move(text), family);
    const JsonView config(settings, source);
    Architecture model;
    model.facts = commonSizes(config);
    model.facts.type = type;
    model.facts.quantisation = file.quantisation;
    model.head.tied = config["tie_word_embeddings"].flagOr(false);
    family.map(config, model);
    refuseUnimplemented(config, model, family.implements);
    checkIsStockModel(whole, model.notes);
    noteIgnoredScaling(config, model.notes);
    deriveFacts(model);
    if (headCount(model.facts) == 0)
        fail("{}: no layer of this model has attention, so it has no A(d) to measure.", source);
    return model;
}

} // namespace ga
