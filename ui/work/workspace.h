#pragma once

#include "core/experiments/common/result_file.h"
#include "core/hub/hub.h"
#include "core/library/index.h"
#include "ui/work/job_queue.h"

#include <QFileSystemWatcher>
#include <QThreadPool>
#include <QTimer>

#include <functional>

namespace ga::ui {

/// Something to tell the user, whichever page is in front.
struct Message {
    QString text;
    bool failure = false;
    QString actionName; ///< of a button beside it
    std::function<void()> action;
};

bool sameRun(const SavedExperiment& one, const SavedExperiment& other);

/// What the pages share: the library, the files opened beside it, and the requests that one page makes of
/// another. Files are read and written on a thread of its own, in the order asked; `changed` follows.
class Workspace : public QObject {
    Q_OBJECT

public:
    using Path = std::filesystem::path;

    Workspace();
    /// Waits for the changes that were asked for.
    ~Workspace() override;

    /// The library's entries and problems, then those of the opened files.
    const LibraryContents& contents() const { return m_contents; }
    /// Null if the file is not in the library, opened, or one of the measured profiles.
    const LibraryEntry* entry(const Path& file) const;
    const Path& folder() const { return m_folder; }
    bool inLibrary(const Path& file) const;
    /// The published measurements, the measured ones, and then the user's.
    const std::vector<Measurement>& atlas() const { return m_atlas; }
    /// The opened results, and then the library's, the newest first.
    std::vector<SavedExperiment> results() const;
    /// Those of one experiment on this model or on none, and then those that come with the program.
    std::vector<SavedExperiment> resultsOf(const Experiment& experiment, const ModelIdentity& model) const;
    /// Lists a new result, which has no file if the library could not take it, and then calls `done`.
    void takeResult(const SavedExperiment& saved, std::function<void()> done = {});
    /// Under its model if that has a profile, on Compare if it compares, and otherwise in the library.
    void showResult(const SavedExperiment& saved);
    /// One from elsewhere is only closed.
    void removeResult(const SavedExperiment& saved);
    /// Whatever runs a model takes its turn here.
    JobQueue& engine() { return m_engine; }
    bool isBusy() const { return m_pending > 0; }

    /// Runs `edit` on the worker and reads everything again. Then it calls `done`, or reports the failure.
    void change(std::function<void()> edit, std::function<void()> done = {});
    void reload(std::function<void()> done = {});

    /// Takes whatever was dropped or given as an argument: a profile or a folder of them is opened where it
    /// is, a table or result file is imported, and a model, its config or a saved experiment goes to its
    /// page.
    void open(const QStringList& paths);
    /// Copies profiles, tables or result files into the library.
    void add(const std::vector<Path>& files);
    /// Takes a file out of the library, or closes one that was only opened.
    void remove(const Path& file);
    bool canUndo() const { return !m_removals.empty(); }
    void undo();

signals:
    void changed();
    /// The library has a new result with a number for every head.
    void headResultAdded();
    void message(const ga::ui::Message& message);
    /// A new attempt has begun, so a failure that is still on show should go.
    void failureOutdated();

    // Any page may emit these. The page that answers comes to the front.
    void profileWanted(const std::filesystem::path& file);
    /// The same on its heads, with the one in this cell of the field selected, if it is not −1.
    void headWanted(const std::filesystem::path& file, int cell);
    void measurementWanted(const std::string& key);
    void comparisonWanted(const std::vector<std::filesystem::path>& files);
    /// A diff or a series.
    void answerWanted(const std::shared_ptr<const ga::ExperimentResult>& result);
    void seriesWanted(const std::filesystem::path& folder);
    void entryWanted(const std::filesystem::path& file);
    void runWanted(const ga::ModelReference& model);
    /// More sequences for this profile.
    void extensionWanted(const std::filesystem::path& file);
    void predictionWanted(const ga::ModelReference& model);
    /// The tab of an experiment on a profile's page. With `run` it starts at once.
    void experimentWanted(const std::filesystem::path& profile, const std::string& name, bool run);
    /// Without a profile, the library shows it.
    void resultWanted(const std::filesystem::path& profile, const ga::SavedExperiment& saved);

private:
    struct Outcome;

    void openProfiles(const std::vector<Path>& paths);
    void openResult(const Path& file);
    void announce(const Outcome& outcome, const QString& verb);
    LibraryContents read();

    const Path m_folder;
    LibraryContents m_contents;
    std::vector<Measurement> m_atlas;
    std::vector<SavedExperiment> m_savedResults;
    std::vector<SavedExperiment> m_openedResults;
    std::vector<Removal> m_removals;
    int m_pending = 0;
    QFileSystemWatcher m_watcher;
    QTimer m_settling;

    JobQueue m_engine;

    // Only the worker touches these two.
    std::vector<Path> m_opened;
    LibraryIndex m_openedIndex;
    QThreadPool m_worker;
};

} // namespace ga::ui
