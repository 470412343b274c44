#pragma once

#include "core/base/json_fwd.h"
#include "core/profile/profile.h"

namespace ga {

class Model;
class ModelSource;

/// What an experiment ran on, and with what.
struct Provenance {
    ModelIdentity model; ///< without its config; all empty for the ideal reader
    std::string input;   ///< one line
    std::uint64_t seed = 0;
    std::string device;
    std::string precision;
    std::string programVersion;
    std::string created; ///< ISO 8601, UTC
    std::vector<std::string> notes;
    std::string command;             ///< that repeats it; empty in results from before version 1.2
    std::optional<Sinks> sinks = {}; ///< absent if nothing in the result depends on them

    bool hasModel() const { return !model.name.empty(); }
};

/// Of a run that starts now, with no model.
Provenance startProvenance(std::uint64_t seed);
Provenance provenanceOf(const Model& model, const ModelIdentity& identity, std::uint64_t seed);
Provenance provenanceOf(const Profile& profile);

/// The keys that every saved result has.
void addProvenance(json::object& root, const Provenance& provenance);
Provenance provenanceFrom(const JsonView& root);

/// The model's name, or "Ideal reader".
std::string subjectOf(const Provenance& provenance);
/// A caption's sentence on what was run, and with what.
std::string captionOf(const Provenance& provenance);

/// Takes the config alone, so that an encoder is refused before its weights are fetched.
ModelFacts causalModelFacts(const ModelSource& source);

/// A list of settings in rising order, each once. Fails if it is too long, or if a value lies outside
/// `low` … `high`. `noun` names one of them.
template <typename Number>
std::vector<Number> checkedSettings(std::vector<Number> values, std::string_view noun, Number low,
                                    Number high);

} // namespace ga
