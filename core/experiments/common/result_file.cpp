#include "core/experiments/common/result_file.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/io/built_in.h"
#include "core/io/files.h"
#include "core/io/paths.h"
#include "core/io/seal.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_metadata.h"

#include <algorithm>
#include <utility>

namespace ga {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void refuseAsExperiment(const std::string& origin)
{
    fail("{}: this is not a saved experiment. Run an experiment such as probe, and save its result.", origin);
}

ExperimentResult parseExperiment(const std::string& text, const std::string& origin)
{
    const json::value root = parseJson(text, origin);
    if (!root.is_object() || !root.get_object().contains("experiment"))
        refuseAsExperiment(origin);
    const JsonView view(root, origin);
    checkFormat(view, experimentFormat);
    for (const Experiment* experiment : experiments()) {
        if (experiment->words().name != view["experiment"].text())
            continue;
        ExperimentResult result = experiment->read(view);
        checkSeal(view);
        return result;
    }
    view["experiment"].reject("is not one that this version knows. Upgrade Gamma Atlas to open the file");
}

} // namespace

json::object experimentJson(const ExperimentResult& result)
{
    const Experiment& experiment = result.experiment();
    json::object root{{"experiment", experiment.words().name}, {"format", experimentFormat}};
    addProvenance(root, result.provenance());
    root["meaning"] = experiment.explain(result);
    experiment.write(root, result);
    return root;
}

json::object savedJson(const ExperimentResult& result, Audience audience)
{
    json::value root = experimentJson(result);
    if (audience == Audience::Anyone) {
        Provenance provenance = result.provenance();
        provenance.model = withoutPaths(std::move(provenance.model));
        addProvenance(root.get_object(), provenance);
        // A result keeps any words of its input under this one key, which paths are not cut from.
        json::value excerpts = std::exchange(root.get_object()["excerpts"], nullptr);
        cutPaths(root);
        if (excerpts.is_null() || JsonView(root, "the result")["private_text"].flagOr(true))
            root.get_object().erase("excerpts");
        else
            root.get_object()["excerpts"] = std::move(excerpts);
    }
    return sealed(root.get_object());
}

void checkExperimentName(const fs::path& path)
{
    if (path.extension() == profileExtension || path.extension() == importExtension)
        fail("{}: this ending is for a library's own files, and an experiment is saved as JSON. End the name "
             "in {}.",
             path.string(), experimentExtension);
}

void saveExperiment(const ExperimentResult& result, const fs::path& path, Audience audience)
{
    checkExperimentName(path);
    writeAtomically(path, toJsonText(savedJson(result, audience)) + '\n', audience);
}

ExperimentResult loadExperiment(const fs::path& path)
{
    if (path.native().starts_with(measuredScheme)) {
        const auto found = std::ranges::find(measuredExperiments(), path, &SavedExperiment::file);
        if (found == measuredExperiments().end())
            fail("{}: no such result comes with the program. Their names are such as atlas:gpt2-context.",
                 path.string());
        return found->result;
    }
    if (path.extension() == profileExtension)
        refuseAsExperiment(path.string());
    return parseExperiment(readText(path, limits::experimentBytes), path.string());
}

bool isExperimentFile(const fs::path& path)
{
    if (path.native().starts_with(measuredScheme))
        return std::ranges::count(measuredExperiments(), path, &SavedExperiment::file) > 0;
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

void checkExperimentsFolder(const fs::path& library)
{
    constexpr std::uint64_t usualBytes = 50'000;
    makeLibrary(library);
    checkLibrary(usualBytes, experimentsFolder(library));
}

fs::path addExperiment(const ExperimentResult& result, const fs::path& library)
{
    const std::string title =
        formatted("{} {}", result.experiment().words().name, result.provenance().model.name);
    makeLibrary(library);
    const fs::path path = freshPath(experimentsFolder(library), title, experimentExtension);
    saveExperiment(result, path, Audience::Owner);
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
        return std::tie(other.result.provenance().created, one.file) <
               std::tie(one.result.provenance().created, other.file);
    });
    return saved;
}

const std::vector<SavedExperiment>& measuredExperiments()
{
    static const std::vector<SavedExperiment> results = [] {
        std::vector<SavedExperiment> all;
        for (const fs::path name : builtInNames("measured")) {
            if (name.extension() == experimentExtension)
                all.push_back({formatted("{}{}", measuredScheme, name.stem().string()),
                               parseExperiment(builtInData("measured/" + name.string()), name)});
        }
        return all;
    }();
    return results;
}

std::vector<ExperimentResult> resultsOf(const ModelIdentity& model, const fs::path& library)
{
    std::vector<SavedExperiment> saved = readExperiments(library).results;
    std::ranges::copy(measuredExperiments(), std::back_inserter(saved));
    std::vector<ExperimentResult> results;
    for (const auto& [file, result] : saved) {
        if (sameWeights(result.provenance().model, model))
            results.push_back(result);
    }
    return results;
}

bool isOfModel(const ExperimentResult& result, const Profile& profile)
{
    // Results without a fingerprint go by their folder, which may since have held a model of another shape.
    const std::optional<Field> field = result.experiment().headField(result);
    return sameWeights(result.provenance().model, profile.identity) && profile.run.thetaScale == 1 &&
           (!field || (field->layers == profile.model.layers && field->heads == profile.model.heads));
}

std::vector<ExperimentResult> newestHeadResults(const Profile& profile, const fs::path& library)
{
    std::vector<ExperimentResult> newest;
    for (const ExperimentResult& result : resultsOf(profile.identity, library)) {
        const auto same = [&](const ExperimentResult& other) {
            return &other.experiment() == &result.experiment();
        };
        if (result.experiment().headField(result) && isOfModel(result, profile) &&
            std::ranges::none_of(newest, same))
            newest.push_back(result);
    }
    return newest;
}

} // namespace ga
