#pragma once

#include "core/experiments/common/experiment.h"
#include "core/io/audience.h"

#include <filesystem>

namespace ga {

constexpr int experimentFormat = 1;
constexpr std::string_view experimentExtension = ".json";

/// The whole result. docs/formats.md lists the keys.
json::object experimentJson(const ExperimentResult& result);
/// What is saved, and what --json prints: the same with a checksum, and for anyone without paths.
json::object savedJson(const ExperimentResult& result, Audience audience);

/// Fails if the name is one that a library would take for a profile's or an import's.
void checkExperimentName(const std::filesystem::path& path);
/// Writes the result's JSON in one step.
void saveExperiment(const ExperimentResult& result, const std::filesystem::path& path,
                    Audience audience = Audience::Anyone);
ExperimentResult loadExperiment(const std::filesystem::path& path);
/// Goes by how the file starts, and so costs next to nothing. It never fails.
bool isExperimentFile(const std::filesystem::path& path);

std::filesystem::path experimentsFolder(const std::filesystem::path& library);
/// Fails unless the library could take a result.
void checkExperimentsFolder(const std::filesystem::path& library);
/// Saves the result under a new name in the library's folder of experiments, and returns its path.
std::filesystem::path addExperiment(const ExperimentResult& result, const std::filesystem::path& library);

struct SavedExperiment {
    std::filesystem::path file;
    ExperimentResult result;
};

struct SavedExperiments {
    std::vector<SavedExperiment> results; ///< the newest first
    std::vector<std::string> problems;    ///< a damaged file is named here, and left alone
};

SavedExperiments readExperiments(const std::filesystem::path& library);

/// Those that come with the program. Their paths, which loadExperiment() takes, are such as
/// "atlas:gpt2-cache".
const std::vector<SavedExperiment>& measuredExperiments();
/// The library's results of these weights, the newest first, and then those that come with the program.
std::vector<ExperimentResult> resultsOf(const ModelIdentity& model, const std::filesystem::path& library);

/// Whether the result is of the model of this profile, with its own θ.
bool isOfModel(const ExperimentResult& result, const Profile& profile);
/// For each experiment that has a number for every head, the library's newest result of the profile's model,
/// or else the one that comes with the program.
std::vector<ExperimentResult> newestHeadResults(const Profile& profile, const std::filesystem::path& library);

} // namespace ga
