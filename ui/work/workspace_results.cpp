// The workspace's results of experiments.
#include "core/library/measured.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_file.h"
#include "ui/work/workspace.h"

#include <algorithm>

namespace ga::ui {
namespace {

/// One on text if there is one, as that has more to show.
std::filesystem::path profileOf(const ExperimentResult& result, std::vector<LibraryEntry> entries)
{
    std::ranges::stable_partition(
        entries, [](const LibraryEntry& entry) { return entry.input.starts_with(nameOf(InputKind::Text)); });
    std::ranges::copy(measuredEntries(), std::back_inserter(entries));
    for (const LibraryEntry& entry : entries) {
        if (result.provenance().hasModel() && entry.kind == EntryKind::Profile &&
            sameWeights(entry.identity, result.provenance().model) &&
            isOfModel(result, loadProfileOutline(entry.file)))
            return entry.file;
    }
    return {};
}

} // namespace

bool sameRun(const SavedExperiment& one, const SavedExperiment& other)
{
    return one.file == other.file && one.result.provenance().created == other.result.provenance().created;
}

std::vector<SavedExperiment> Workspace::results() const
{
    std::vector<SavedExperiment> all = m_openedResults;
    std::ranges::copy(m_savedResults, std::back_inserter(all));
    return all;
}

std::vector<SavedExperiment> Workspace::resultsOf(const Experiment& experiment,
                                                  const ModelIdentity& model) const
{
    std::vector<SavedExperiment> found = results();
    std::ranges::copy(measuredExperiments(), std::back_inserter(found));
    std::erase_if(found, [&](const SavedExperiment& one) {
        const Provenance& provenance = one.result.provenance();
        return &one.result.experiment() != &experiment ||
               (provenance.hasModel() && !sameWeights(provenance.model, model));
    });
    return found;
}

void Workspace::takeResult(const SavedExperiment& saved, std::function<void()> done)
{
    if (saved.file.parent_path() != experimentsFolder(m_folder) &&
        !saved.file.native().starts_with(measuredScheme)) {
        std::erase_if(m_openedResults, [&](const SavedExperiment& one) {
            return !saved.file.empty() && one.file == saved.file;
        });
        m_openedResults.insert(m_openedResults.begin(), saved);
    }
    if (saved.result.experiment().headField(saved.result))
        emit headResultAdded();
    reload(std::move(done));
}

void Workspace::openResult(const Path& file)
{
    const auto loaded = std::make_shared<SavedExperiment>(file);
    change([loaded] { loaded->result = loadExperiment(loaded->file); },
           [this, loaded] {
               emit failureOutdated();
               takeResult(*loaded, [this, loaded] { showResult(*loaded); });
           });
}

void Workspace::showResult(const SavedExperiment& saved)
{
    if (saved.result.experiment().words().compares()) {
        emit answerWanted(std::make_shared<const ExperimentResult>(saved.result));
        return;
    }
    const auto found = std::make_shared<Path>();
    change([found, saved, entries = m_contents.entries] { *found = profileOf(saved.result, entries); },
           [this, found, saved] { emit resultWanted(*found, saved); });
}

void Workspace::removeResult(const SavedExperiment& saved)
{
    if (std::erase_if(m_openedResults, [&](const SavedExperiment& one) { return sameRun(one, saved); }) > 0) {
        emit changed();
        emit message({"Closed the result.", false, "Undo", [this, saved] { takeResult(saved); }});
        return;
    }
    const auto removal = std::make_shared<Removal>();
    const auto undo = [this, removal] { change([removal] { undoRemoval(*removal); }); };
    change([removal, file = saved.file] { *removal = removeEntry(file); },
           [this, undo] { emit message({"Removed the result.", false, "Undo", undo}); });
}

} // namespace ga::ui
