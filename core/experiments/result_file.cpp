#include "core/experiments/result_file.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/experiments/result_json.h"
#include "core/io/files.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_metadata.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view experimentExtension = ".json";

} // namespace

void checkExperimentName(const fs::path& path)
{
    if (path.extension() == profileExtension || path.extension() == importExtension)
        fail("{}: this ending is for a library's own files, and an experiment is saved as JSON. End the name "
             "in {}.",
             path.string(), experimentExtension);
}

void saveExperiment(const ExperimentResult& result, const fs::path& path)
{
    checkExperimentName(path);
    writeAtomically(path, storedJsonText(experimentJson(result)) + '\n');
}

ExperimentResult loadExperiment(const fs::path& path)
{
    const auto refuse = [&] {
        fail("{}: this is not a saved experiment. Save one with --out of sweep, reach, window-cost or probe.",
             path.string());
    };
    if (path.extension() == profileExtension)
        refuse();
    const json::value root = parseJson(readText(path, limits::experimentBytes), path.string());
    if (!root.is_object() || !root.get_object().contains("experiment"))
        refuse();
    return experimentFrom(JsonView(root, path.string()));
}

bool isExperimentFile(const fs::path& path)
{
    try {
        const File file(path);
        std::string start(std::min<std::uint64_t>(file.size(), 32), ' ');
        file.read(0, start.size(), start.data());
        return start.find("\"experiment\":") != std::string::npos;
    } catch (const Error&) {
        return false;
    }
}

fs::path experimentsFolder(const fs::path& library)
{
    return library / "experiments";
}

fs::path addExperiment(const ExperimentResult& result, const fs::path& library)
{
    const std::string title =
        formatted("{} {}", experimentNames[result.index()], provenanceOf(result).model.name);
    const fs::path path = freshPath(experimentsFolder(library), title, experimentExtension);
    saveExperiment(result, path);
    return path;
}

SavedExperiments readExperiments(const fs::path& library)
{
    SavedExperiments saved;
    std::error_code none; // until the first result is added, there is no folder
    for (fs::directory_iterator item(experimentsFolder(library), none), end; item != end;
         item.increment(none)) {
        if (item->path().extension() != experimentExtension)
            continue;
        try {
            saved.results.push_back({item->path(), loadExperiment(item->path())});
        } catch (const Error& error) {
            saved.problems.emplace_back(error.what());
        }
    }
    std::ranges::sort(saved.problems);
    std::ranges::sort(saved.results, [](const SavedExperiment& one, const SavedExperiment& other) {
        return std::tie(provenanceOf(other.result).created, one.file) <
               std::tie(provenanceOf(one.result).created, other.file);
    });
    return saved;
}

bool probesModelOf(const ProbeResult& probe, const Profile& profile)
{
    const ModelIdentity& model = probe.provenance.model;
    return model.source == profile.identity.source && model.commit == profile.identity.commit &&
           probe.layers == profile.model.layers && probe.headsPerLayer == profile.model.heads &&
           profile.run.thetaScale == 1;
}

std::optional<ProbeResult> newestProbeOf(const Profile& profile, const fs::path& library)
{
    for (const SavedExperiment& saved : readExperiments(library).results) {
        if (const auto* probe = std::get_if<ProbeResult>(&saved.result);
            probe && probesModelOf(*probe, profile))
            return *probe;
    }
    return {};
}

} // namespace ga
