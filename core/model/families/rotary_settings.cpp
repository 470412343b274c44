#include "core/model/families/rotary_settings.h"

#include "core/base/format.h"
#include "core/model/families/refusals.h"
#include "core/model/families/settings.h"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

JsonView either(const JsonView& first, const JsonView& second)
{
    return first ? first : second;
}

/// Keys of one family's own. On text, Qwen3.5's three positions are all the same.
bool isOwnKey(std::string_view key, std::string_view type)
{
    if (type == "ministral3")
        return key == "llama_4_scaling_beta" || key == "max_position_embeddings";
    return type.starts_with("qwen3_5") && (key == "mrope_section" || key == "mrope_interleaved");
}

void refuseUnknownKeys(const JsonView& parameters, std::string_view type)
{
    static constexpr auto known = std::to_array<std::string_view>(
        {"rope_type", "type", "rope_theta", "partial_rotary_factor", "factor", "attention_factor", "mscale",
         "mscale_all_dim", "original_max_position_embeddings", "low_freq_factor", "high_freq_factor",
         "beta_fast", "beta_slow", "truncate", "short_factor", "long_factor", "finetuned",
         "frequency_divisors", "attn_factor"});
    for (const auto& entry : parameters.object()) {
        if (std::ranges::find(known, std::string_view(entry.key())) == known.end() &&
            !entry.value().is_null() && !isOwnKey(entry.key(), type))
            refuseSetting(parameters[entry.key()]);
    }
}

std::vector<double> pairFactors(const JsonView& list, int pairs)
{
    if (std::ssize(list.array()) != pairs)
        list.reject(formatted("must have {} numbers, one for each rotated pair", pairs));
    std::vector<double> factors;
    for (const JsonView& item : list.items())
        factors.push_back(positiveNumber(item));
    return factors;
}

void readYarn(Rotary& rotary, const JsonView& parameters)
{
    const auto turns = [&](const char* key, double fallback) {
        return parameters[key].finiteOr(0) == 0 ? fallback : positiveNumber(parameters[key]);
    };
    rotary.fastTurns = turns("beta_fast", 32);
    rotary.slowTurns = turns("beta_slow", 1);
    rotary.truncate = parameters["truncate"].flagOr(true);

    const double above = parameters["mscale"].finiteOr(0);
    const double below = parameters["mscale_all_dim"].finiteOr(0);
    rotary.amplitude =
        above != 0 && below != 0 ? yarnGain(rotary, above) / yarnGain(rotary, below) : yarnGain(rotary, 1);
}

void readScaling(Rotary& rotary, const JsonView& config, const JsonView& parameters, const JsonView& kind)
{
    const std::string& scaling = rotary.scaling;
    const JsonView longest = config["max_position_embeddings"];
    const char* original = "original_max_position_embeddings";
    rotary.originalLength =
        (scaling == "dynamic" ? longest : either(config[original], either(parameters[original], longest)))
            .integer(2);

    if (scaling == "yarn" || scaling == "longrope") {
        rotary.factor = parameters["factor"] ? positiveNumber(parameters["factor"])
                                             : longest.integer(1) / rotary.originalLength;
        if (scaling == "yarn") {
            readYarn(rotary, parameters);
        } else {
            rotary.shortFactors = pairFactors(parameters["short_factor"], rotary.dimensions / 2);
            rotary.longFactors = pairFactors(parameters["long_factor"], rotary.dimensions / 2);
            rotary.amplitude =
                std::sqrt(1 + std::log(std::max(rotary.factor, 1.0)) / std::log(rotary.originalLength));
        }
        rotary.amplitude = parameters["attention_factor"].finiteOr(rotary.amplitude);
        return;
    }
    // GGUF keeps only the outcome of Llama 3's scaling, which this key of our own carries.
    if (const JsonView divisors = parameters["frequency_divisors"]) {
        rotary.shortFactors = rotary.longFactors = pairFactors(divisors, rotary.dimensions / 2);
        return;
    }
    if (scaling == "llama3") {
        rotary.slowTurns = positiveNumber(parameters["low_freq_factor"]);
        rotary.fastTurns = positiveNumber(parameters["high_freq_factor"]);
    } else if (scaling != "linear" && scaling != "dynamic") {
        refuseSetting(kind);
    }
    rotary.factor = positiveNumber(parameters["factor"]);
}

} // namespace

Rotary readRotary(const JsonView& config, const JsonView& parameters, const JsonView& theta, int headSize)
{
    Rotary rotary;
    const JsonView base = either(parameters["rope_theta"], theta);
    rotary.theta = base.finite();
    if (rotary.theta <= Rotary::leastTheta || rotary.theta > Rotary::greatestTheta)
        base.reject(formatted("must be above {} and at most {}", Rotary::leastTheta, Rotary::greatestTheta));

    // Only a family with a default share rotates part of a head. The others' code takes no account of one.
    const std::string type = config["model_type"].textOr("");
    const JsonView share = either(parameters["partial_rotary_factor"], config["partial_rotary_factor"]);
    const double fraction = share.finiteOr(1);
    const JsonView kind = either(parameters["rope_type"], parameters["type"]);
    const std::string name = kind.textOr("default");
    const bool proportional = name == "proportional";
    constexpr std::array partial{"gpt_neox",        "phi", "phi3", "glm4", "qwen3_next", "qwen3_5_text",
                                 "qwen3_5_moe_text"};
    if (fraction != 1 && !proportional && std::ranges::count(partial, type) == 0)
        refuseSetting(share);
    const auto turning = static_cast<int>(headSize * std::clamp(fraction, 0.0, 1.0));
    rotary.dimensions = proportional ? headSize : turning;
    rotary.turningPairs = turning / 2;
    if (fraction > 1 || rotary.dimensions == 0 || rotary.dimensions % 2 != 0)
        config.reject(formatted("rotates {} of a head's {} dimensions, which is not a whole number of pairs",
                                headSize * fraction, headSize));

    if (proportional) {
        rotary.scaling = name;
        rotary.factor = parameters["factor"] ? positiveNumber(parameters["factor"]) : 1;
    } else if (name != "default") {
        const bool oldName = type == "phi3" && (name == "su" || name == "yarn");
        rotary.scaling = oldName ? "longrope" : name;
        readScaling(rotary, config, parameters, kind);
    }
    if (parameters)
        refuseUnknownKeys(parameters, type);
    return rotary;
}

void reconcileRotary(json::object& settings, const std::string& source)
{
    const json::value before = settings;
    const JsonView config(before, source);
    const JsonView current = config["rope_parameters"];
    const JsonView legacy = config["rope_scaling"];
    if (!current.isOn() || current["full_attention"] || current["sliding_attention"])
        return;
    const auto agree = [&](const JsonView& one, const char* key) {
        const JsonView other = current[key];
        if (one && other &&
            (one.raw().is_number() ? one.number() != other.number() : one.raw() != other.raw()))
            one.reject(formatted("is {:.100}, but \"rope_parameters\" has {:.100}. Keep one of the two",
                                 toJsonText(one.raw()), toJsonText(other.raw())));
    };
    agree(config["rope_theta"], "rope_theta");
    if (!legacy.isOn())
        return;
    if (current["rope_type"].textOr("default") != "default")
        agree(either(legacy["rope_type"], legacy["type"]), "rope_type");
    for (const auto& member : current.object()) {
        const std::string key = member.key();
        if (key != "rope_type" && key != "type") {
            agree(legacy[key], key.c_str());
            settings["rope_scaling"].as_object().emplace(key, member.value());
        }
    }
}

JsonView rotaryParameters(const JsonView& config)
{
    const JsonView legacy = config["rope_scaling"];
    return legacy && !legacy.object().empty() ? legacy : config["rope_parameters"];
}

Rotary readRotary(const JsonView& config, int headSize)
{
    return readRotary(config, rotaryParameters(config), config["rope_theta"], headSize);
}

void readTwoRotaries(const JsonView& config, const JsonView& globalTheta, const JsonView& localTheta,
                     bool scalesBoth, Architecture& model)
{
    const JsonView sets = config["rope_parameters"];
    if (sets && !sets["full_attention"] && !sets["sliding_attention"])
        sets.reject("must have \"full_attention\" and \"sliding_attention\"");
    const auto read = [&](const JsonView& own, const JsonView& theta, bool scaled) {
        return readRotary(config, scaled ? either(config["rope_scaling"], own) : own,
                          either(own["rope_theta"], theta), model.facts.headSize);
    };
    model.rotaries = {read(sets["full_attention"], globalTheta, true),
                      read(sets["sliding_attention"], localTheta, scalesBoth)};
}

double yarnGain(const Rotary& rotary, double weight)
{
    return 1 + 0.1 * weight * std::log(std::max(rotary.factor, 1.0));
}

void noteIgnoredScaling(const JsonView& config, std::vector<std::string>& notes)
{
    for (const char* key : {"rope_scaling", "rope_parameters"}) {
        const json::object* parameters = config[key] ? config[key].raw().if_object() : nullptr;
        if (parameters && config[key]["attn_factor"].finiteOr(1) != 1)
            notes.emplace_back(
                "YaRN's attn_factor was ignored, as transformers ignores it. vLLM multiplies the rotation's "
                "amplitude by it: to do the same, give that product as attention_factor.");
    }
}

} // namespace ga
