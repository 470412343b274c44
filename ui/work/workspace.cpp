#include "ui/work/workspace.h"

#include "core/base/error.h"
#include "core/compare/snapshots.h"
#include "core/experiments/common/result_file.h"
#include "core/library/intake.h"
#include "core/library/measured.h"
#include "core/profile/light_file.h"
#include "core/source/place.h"
#include "ui/figures/words.h"
#include "ui/work/task.h"

#include <QDir>

#include <algorithm>

namespace ga::ui {

namespace fs = std::filesystem;

namespace {

/// One spelling for each file, so that paths can be compared.
fs::path tidy(const QString& path)
{
    if (isMeasuredPath(path.toStdString()))
        return path.toStdString();
    const QFileInfo file(path);
    return QDir::cleanPath(file.exists() ? file.canonicalFilePath() : file.absoluteFilePath()).toStdString();
}

} // namespace

/// What came of taking in several files, some of which may have failed.
struct Workspace::Outcome {
    std::vector<Path> files;
    std::vector<std::string> notes;
    QStringList failures;

    void attempt(const std::function<void()>& step)
    {
        if (const QString failure = failureOf(step); !failure.isEmpty())
            failures << failure;
    }
};

Workspace::Workspace() : m_folder(tidy(textOf(libraryFolder().native()))), m_atlas(wholeAtlas({}))
{
    m_worker.setMaxThreadCount(1);
    // Another program may add to the library, and one save is several events.
    m_settling.setSingleShot(true);
    m_settling.setInterval(500);
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&m_settling, &QTimer::timeout, this, [this] { reload(); });
    reload([this] {
        if (const std::vector<std::string>& problems = m_contents.problems; !problems.empty())
            emit message(
                {textOf(problems[0]) + (problems.size() > 1 ? " The Library page names more." : ""), true});
    });
}

Workspace::~Workspace()
{
    m_worker.waitForDone();
}

const LibraryEntry* Workspace::entry(const Path& file) const
{
    const std::vector<LibraryEntry>& entries = isMeasuredPath(file) ? measuredEntries() : m_contents.entries;
    const auto found = std::ranges::find(entries, file, &LibraryEntry::file);
    return found == entries.end() ? nullptr : &*found;
}

bool Workspace::inLibrary(const Path& file) const
{
    return file.parent_path() == m_folder;
}

LibraryContents Workspace::read()
{
    LibraryContents contents = readLibrary(m_folder);
    for (const Path& file : m_opened) {
        const QString failure = failureOf([&] { contents.entries.push_back(m_openedIndex.entry(file)); });
        if (!failure.isEmpty())
            contents.problems.push_back(failure.toStdString());
    }
    tellApart(contents.entries);
    return contents;
}

void Workspace::change(std::function<void()> edit, std::function<void()> done)
{
    ++m_pending;
    m_worker.start([this, edit = std::move(edit), done = std::move(done)] {
        const QString failure = failureOf(edit);
        LibraryContents contents;
        if (const QString unread = failureOf([&] { contents = read(); }); !unread.isEmpty())
            contents.problems.push_back(unread.toStdString());
        SavedExperiments saved = readExperiments(m_folder);
        std::ranges::copy(saved.problems, std::back_inserter(contents.problems));
        QMetaObject::invokeMethod(
            this, [this, contents = std::move(contents), results = std::move(saved.results), failure, done] {
                --m_pending;
                for (const Path& folder : {m_folder, experimentsFolder(m_folder)}) {
                    if (!m_watcher.directories().contains(textOf(folder.native())) && QDir(folder).exists())
                        m_watcher.addPath(textOf(folder.native()));
                }
                m_savedResults = results;
                m_contents = contents;
                m_atlas = wholeAtlas(m_contents);
                emit changed();
                if (!failure.isEmpty())
                    emit message({failure, true});
                else if (done)
                    done();
            });
    });
}

void Workspace::reload(std::function<void()> done)
{
    change([] {}, std::move(done));
}

void Workspace::open(const QStringList& paths)
{
    std::vector<Path> profiles;
    std::vector<Path> tables;
    for (const QString& path : paths) {
        const QFileInfo file(path);
        if (holdsCheckpoints(path.toStdString()))
            emit seriesWanted(tidy(path));
        else if (looksLikeModel(path.toStdString()))
            emit runWanted({file.absoluteFilePath().toStdString()});
        else if (file.fileName() == "config.json")
            emit predictionWanted({file.absoluteFilePath().toStdString()});
        else if (isExperimentFile(tidy(path)))
            openResult(tidy(path));
        else if (file.isFile() && QStringList{"csv", "tsv", "json"}.contains(file.suffix().toLower()))
            tables.push_back(tidy(path));
        else
            profiles.push_back(tidy(path));
    }
    if (!tables.empty())
        add(tables);
    if (!profiles.empty())
        openProfiles(profiles);
}

void Workspace::openProfiles(const std::vector<Path>& paths)
{
    const auto outcome = std::make_shared<Outcome>();
    const auto openAll = [this, paths, outcome] {
        for (const Path& path : paths) {
            outcome->attempt([&] {
                const LibraryContents found =
                    QDir(path).exists() ? readLibrary(path) : LibraryContents{{readEntry(path)}};
                if (found.entries.empty() && found.problems.empty())
                    fail("{}: this folder holds neither profiles nor a model's config.json.", path.string());
                for (const LibraryEntry& entry : found.entries)
                    outcome->files.push_back(entry.file);
                for (const std::string& problem : found.problems)
                    outcome->failures << textOf(problem);
            });
        }
        for (const Path& file : outcome->files) {
            if (!inLibrary(file) && !isMeasuredPath(file) &&
                std::ranges::find(m_opened, file) == m_opened.end())
                m_opened.push_back(file);
        }
    };
    change(openAll, [this, outcome] {
        const LibraryEntry* only = outcome->files.size() == 1 ? entry(outcome->files[0]) : nullptr;
        if (only && only->kind != EntryKind::ImportedTable)
            emit profileWanted(only->file);
        else if (!outcome->files.empty())
            emit entryWanted(outcome->files[0]);
        if (!only || !outcome->failures.empty())
            announce(*outcome, "Opened");
    });
}

void Workspace::add(const std::vector<Path>& files)
{
    const auto outcome = std::make_shared<Outcome>();
    const auto addAll = [this, files, outcome] {
        Intake intake(m_folder);
        for (const Path& file : files) {
            outcome->attempt([&] {
                outcome->files.push_back(intake.add(file, outcome->notes).file);
                std::erase(m_opened, file);
            });
        }
    };
    change(addAll, [this, outcome] {
        if (!outcome->files.empty())
            emit entryWanted(outcome->files[0]);
        announce(*outcome, "Added");
    });
}

void Workspace::announce(const Outcome& outcome, const QString& verb)
{
    QStringList lines;
    if (!outcome.files.empty())
        lines << verb + ' ' + counted(std::ssize(outcome.files), "file") + '.';
    lines << outcome.failures;
    for (const std::string& note : outcome.notes)
        lines << textOf(note);
    emit message({lines.join('\n'), !outcome.failures.empty()});
}

void Workspace::remove(const Path& file)
{
    if (!inLibrary(file)) {
        change([this, file] { std::erase(m_opened, file); });
        return;
    }
    const LibraryEntry* removed = entry(file);
    const QString title = textOf(removed ? removed->title : file.filename().native());
    const auto removal = std::make_shared<Removal>();
    change([file, removal] { *removal = removeEntry(file); },
           [this, removal, title] {
               m_removals.push_back(*removal);
               emit message({"Removed “" + title + "”.", false, "Undo", [this] { undo(); }});
           });
}

void Workspace::undo()
{
    if (!canUndo())
        return;
    const Removal removal = m_removals.back();
    m_removals.pop_back();
    change([removal] { undoRemoval(removal); },
           [this, removal] {
               emit entryWanted(removal.file);
               emit message({"Put it back in the library."});
           });
}

} // namespace ga::ui
