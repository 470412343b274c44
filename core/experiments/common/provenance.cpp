#include "core/experiments/common/provenance.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/io/version.h"
#include "core/model/families/families.h"
#include "core/model/model.h"
#include "core/profile/profile_metadata.h"
#include "core/profile/sinks.h"
#include "core/profile/wording.h"
#include "core/source/model_source.h"

#include <algorithm>

namespace ga {

Provenance startProvenance(std::uint64_t seed)
{
    return {.seed = seed, .programVersion = std::string(programVersion()), .created = timestamp()};
}

Provenance provenanceOf(const Model& model, const ModelIdentity& identity, std::uint64_t seed)
{
    Provenance provenance = startProvenance(seed);
    provenance.model = withoutConfig(identity);
    provenance.device = model.device();
    provenance.precision = model.precision();
    provenance.notes = model.notes();
    return provenance;
}

Provenance provenanceOf(const Profile& profile)
{
    return {.model = withoutConfig(profile.identity),
            .input = formatted("{}: {}", describeInput(profile.input), profile.input.description),
            .seed = profile.input.seed,
            .device = profile.run.device,
            .precision = profile.run.precision,
            .programVersion = profile.run.programVersion,
            .created = profile.run.created,
            .notes = profile.notes,
            .sinks = profile.run.sinks};
}

void addProvenance(json::object& root, const Provenance& provenance)
{
    const ModelIdentity& model = provenance.model;
    root["model"] = nullptr;
    if (provenance.hasModel())
        root["model"] = {{"name", model.name},
                         {"source", model.source},
                         {"revision", model.revision},
                         {"commit", model.commit}};
    if (!model.fingerprint.empty())
        root["model"].get_object()["fingerprint"] = model.fingerprint;
    if (!model.sampledFingerprint.empty())
        root["model"].get_object()["sampled_fingerprint"] = model.sampledFingerprint;
    if (!model.base.empty())
        root["model"].get_object()["base"] = model.base;
    if (!model.tokenizer.empty())
        root["model"].get_object()["tokenizer"] = model.tokenizer;
    if (model.streamed)
        root["model"].get_object()["streamed"] = true;
    root["input"] = provenance.input;
    root["seed"] = provenance.seed;
    root["run"] = {{"device", textOrNull(provenance.device)},
                   {"precision", textOrNull(provenance.precision)},
                   {"program_version", provenance.programVersion},
                   {"created", provenance.created},
                   {"sinks", provenance.sinks ? json::value(nameOf(*provenance.sinks)) : json::value()}};
    root["notes"] = json::array(provenance.notes.begin(), provenance.notes.end());
    if (!provenance.command.empty())
        root["command"] = provenance.command;
}

Provenance provenanceFrom(const JsonView& root)
{
    const JsonView run = root["run"];
    Provenance provenance{.input = root["input"].text(),
                          .seed = exactly<std::uint64_t>(root["seed"]),
                          .device = run["device"].textOr(""),
                          .precision = run["precision"].textOr(""),
                          .programVersion = run["program_version"].text(),
                          .created = run["created"].text(),
                          .notes = textsOf(root["notes"]),
                          .command = root["command"].textOr("")};
    if (const JsonView sinks = run["sinks"]; sinks || (!sinks.exists() && root["model"]))
        provenance.sinks = sinksFrom(sinks);
    if (const JsonView model = root["model"])
        provenance.model = identityFrom(model);
    return provenance;
}

std::string subjectOf(const Provenance& provenance)
{
    return provenance.hasModel() ? provenance.model.name : "Ideal reader";
}

std::string captionOf(const Provenance& provenance)
{
    const ModelIdentity& model = provenance.model;
    const std::string subject =
        provenance.hasModel() ? formatted("{}{}{} ({}, {})", model.name, model.revision.empty() ? "" : " at ",
                                          model.revision, provenance.device, provenance.precision)
                              : "an ideal reader";
    return formatted("Measured with Gamma Atlas {}: {} on {}; seed {}{}.", provenance.programVersion, subject,
                     provenance.input, provenance.seed,
                     provenance.sinks == Sinks::First ? "; the first token as the only sink" : "");
}

ModelFacts causalModelFacts(const ModelSource& source)
{
    ModelFacts facts = describeModel(source.config()).facts;
    if (facts.encoder)
        fail("{}: this is an encoder, and the experiment needs the next token. Use a causal model.",
             source.name());
    return facts;
}

template <typename Number>
std::vector<Number> checkedSettings(std::vector<Number> values, std::string_view noun, Number low,
                                    Number high)
{
    for (const Number value : values) {
        if (!(value >= low && value <= high))
            fail("a {} of {} cannot be used. Choose from {} to {}.", noun, value, low, high);
    }
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (values.size() > limits::experimentSettings)
        fail("{} {}s are past the limit of {}. Use fewer.", values.size(), noun, limits::experimentSettings);
    return values;
}

template std::vector<int> checkedSettings(std::vector<int>, std::string_view, int, int);
template std::vector<double> checkedSettings(std::vector<double>, std::string_view, double, double);

} // namespace ga
