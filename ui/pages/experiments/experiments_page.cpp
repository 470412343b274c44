#include "ui/pages/experiments/experiments_page.h"

#include "core/base/format.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_file.h"
#include "ui/figures/words.h"
#include "ui/pages/experiments/experiment_setup.h"
#include "ui/pages/experiments/experiment_view.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/progress_row.h"
#include "ui/work/kept_run.h"
#include "ui/work/workspace.h"

#include <QShortcut>
#include <QStackedWidget>

namespace ga::ui {
namespace {

namespace fs = std::filesystem;

const QString resultFiles = "Saved experiments (*.json)";

QStringList experimentTitles()
{
    QStringList titles;
    for (const Experiment* experiment : tabbedExperiments())
        titles << textOf(experiment->words().title);
    return titles;
}

int placeOf(const ExperimentResult& result)
{
    return static_cast<int>(std::ranges::find(experiments(), &result.experiment()) - experiments().begin());
}

bool hasHeadField(const ExperimentResult& result)
{
    return result.experiment().headField(result).has_value();
}

/// What each result ran on, with different models told apart.
std::vector<std::string> subjectsOf(const std::vector<SavedExperiment>& results)
{
    std::vector<std::string> subjects;
    std::vector<const ModelIdentity*> models;
    for (const SavedExperiment& one : results) {
        subjects.push_back(subjectOf(one.result.provenance()));
        models.push_back(&one.result.provenance().model);
    }
    tellApart(subjects, models);
    return subjects;
}

bool sameRun(const SavedExperiment& one, const SavedExperiment& other)
{
    return one.file == other.file && one.result.provenance().created == other.result.provenance().created;
}

fs::path profileOf(const ExperimentResult& result, const std::vector<LibraryEntry>& entries)
{
    for (const LibraryEntry& entry : entries) {
        if (entry.kind == EntryKind::Profile && sameWeights(entry.identity, result.provenance().model) &&
            isOfModel(result, loadProfileOutline(entry.file)))
            return entry.file;
    }
    return {};
}

} // namespace

ExperimentsPage::ExperimentsPage(Workspace& workspace)
    : Page(workspace), m_kind(new Segmented("Experiment", experimentTitles())), m_setup(new ExperimentSetup),
      m_start(primaryButton("Run the experiment")), m_time(plainLabel({}, "muted")),
      m_findings(plainLabel({}, "caption")), m_problem(new Notice("Experiment problem", Notice::Tone::Error)),
      m_results(new TitleChoice("Results")), m_description(new ElidedLabel("muted")),
      m_toModel(button("Show on the Model page")), m_save(iconButton("Save a copy of the result", "import")),
      m_report(iconButton("Save a report of the result", "note")),
      m_remove(iconButton("Remove the result", "remove")), m_view(new ExperimentView),
      m_empty(new EmptyState("experiments", {}, {})), m_stack(new QStackedWidget), m_run(workspace.engine())
{
    layOut();
    connect(m_kind, &Segmented::changed, this, [this] {
        m_problem->setText({});
        listResults();
    });
    m_settling.setSingleShot(true);
    m_settling.setInterval(300);
    connect(&m_settling, &QTimer::timeout, this, &ExperimentsPage::estimate);
    connect(m_setup, &ExperimentSetup::changed, this, [this] {
        m_timing.cancel();
        m_settling.start();
    });
    connect(&m_timing, &Task::failed, m_time, &QLabel::setText);
    connect(&workspace, &Workspace::setupWanted, this,
            [this](const std::string& name, const ModelReference& model,
                   const std::map<std::string, QString>& texts) {
                const auto nameOf = [](const Experiment* experiment) { return experiment->words().name; };
                m_kind->setCurrent(
                    static_cast<int>(std::ranges::find(experiments(), name, nameOf) - experiments().begin()));
                m_setup->fillIn(model, texts);
                emit wanted();
            });
    connect(m_start, &QPushButton::clicked, this, &ExperimentsPage::run);
    connect(new QShortcut({"Ctrl+Return"}, this), &QShortcut::activated, m_start, &QPushButton::click);
    connect(&m_run, &Task::started, m_start, &QWidget::hide);
    connect(&m_run, &Task::ended, m_start, &QWidget::show);
    connect(&m_run, &Task::found, m_findings, [this](const QString& finding) {
        constexpr int shown = 6;
        m_findings->setText((m_findings->text() + '\n' + finding).trimmed().section('\n', -shown));
        m_findings->show();
    });
    connect(&m_run, &Task::ended, m_findings, &QLabel::clear);
    connect(&m_run, &Task::ended, m_findings, &QLabel::hide);
    for (const Task* task : {&m_run, &m_reading})
        connect(task, &Task::failed, m_problem, &Notice::setText);
    connect(m_results, &QComboBox::activated, this, &ExperimentsPage::showResult);
    connect(m_toModel, &QPushButton::clicked, this, &ExperimentsPage::showOnModelPage);
    connect(m_save, &QToolButton::clicked, this,
            [this] { askToSaveCopy(this, this->workspace(), m_shown->result); });
    connect(m_report, &QToolButton::clicked, this,
            [this] { askToReport(this, this->workspace(), {}, m_shown->result); });
    connect(m_remove, &QToolButton::clicked, this, &ExperimentsPage::remove);
    connect(&workspace, &Workspace::experimentWanted, this, &ExperimentsPage::open);
    connect(&workspace, &Workspace::changed, this, [this] {
        if (isVisible())
            readLibrary();
    });
    listResults();
}

void ExperimentsPage::layOut()
{
    m_start->setToolTip("Ctrl+Enter");
    m_findings->setAccessibleName("Results so far");
    m_findings->setWordWrap(true);
    m_findings->hide();
    m_time->setAccessibleName("Expected time");
    m_time->setWordWrap(true);
    m_time->setAlignment(Qt::AlignHCenter);
    QToolButton* browse = iconButton("Open a saved result", "folder");
    connect(browse, &QToolButton::clicked, this, [this] {
        askForFiles(this, {"Open a saved experiment", QFileDialog::ExistingFile, resultFiles},
                    [this](const QStringList& paths) { open(paths[0].toStdString()); });
    });
    QWidget* settings = panel(column(
        {{scrolled(m_setup), 1}, m_problem, m_findings, m_time, m_start, ProgressRow::cancellable(m_run)},
        gutter));
    settings->setFixedWidth(384);

    QBoxLayout* name = column({row({m_results, stretch}), m_description}, 0);
    m_stack->addWidget(m_empty);
    m_stack->addWidget(
        panel(column({row({{name, 1}, m_toModel, m_report, m_save, m_remove}, 4), {m_view, 1}})));
    setLayout(column(
        {row({{pageHeading("Experiments", "Measure what others only predict from γ."), 1}, m_kind, browse}),
         {row({settings, {card(column({m_stack})), 1}}, gutter), 1}},
        gutter));
}

bool ExperimentsPage::takeDrop(const QStringList& paths)
{
    return m_setup->takeFiles(paths);
}

void ExperimentsPage::showEvent(QShowEvent*)
{
    readLibrary();
    m_settling.start();
}

void ExperimentsPage::estimate()
{
    if (!isVisible())
        return;
    Setup setup;
    m_time->setText(m_setup->isTyping() ? "Press Enter to see how long it will take."
                                        : failureOf([&] { setup = m_setup->filledIn(); }));
    if (!setup.seconds)
        return;
    m_time->setText("Working out how long it will take…");
    workspace().engine().repeatWhenIdle(this, &ExperimentsPage::estimate);
    m_timing.start(setup.seconds, [this](double seconds) {
        m_time->setText(std::isnan(seconds) ? ""
                        : seconds < 1
                            ? "It will take under a second."
                            : "It will take about " + textOf(formatSeconds(seconds)) + ", download aside.");
    });
}

void ExperimentsPage::run()
{
    if (m_run.isRunning())
        return;
    Setup setup;
    m_problem->setText(failureOf([&] { setup = m_setup->filledIn(); }));
    if (!setup.run)
        return;
    emit workspace().failureOutdated();
    m_run.start(
        [setup, library = workspace().folder()](const Job& job) { return runAndKeep(setup, library, job); },
        [this](KeptRun kept) {
            m_problem->setText(kept.failure);
            m_settling.start(); // an estimate that failed may hold now
            if (!kept.delivered.isEmpty())
                emit workspace().message({kept.delivered});
            if (hasHeadField(kept.saved.result))
                emit workspace().headResultAdded();
            present(std::move(kept.saved));
        });
}

void ExperimentsPage::open(const fs::path& file)
{
    const auto loaded = std::make_shared<SavedExperiment>(file);
    workspace().change([loaded] { loaded->result = loadExperiment(loaded->file); },
                       [this, loaded] {
                           if (loaded->result.experiment().words().compares) {
                               emit workspace().answerWanted(
                                   std::make_shared<const ExperimentResult>(loaded -> result));
                               return;
                           }
                           m_problem->setText({});
                           emit workspace().failureOutdated();
                           present(*loaded);
                           emit wanted();
                       });
}

void ExperimentsPage::present(SavedExperiment experiment)
{
    const QSignalBlocker once(m_kind);
    m_kind->setCurrent(placeOf(experiment.result));
    std::vector<SavedExperiment>& home =
        experiment.file.parent_path() == experimentsFolder(workspace().folder()) ? m_saved : m_opened;
    if (!experiment.file.empty())
        std::erase_if(home, [&](const SavedExperiment& one) { return one.file == experiment.file; });
    home.insert(home.begin(), experiment);
    m_shown = std::move(experiment);
    m_view->setResult(m_shown->result);
    listResults();
    readLibrary(); // a reading that began earlier would lack it
}

void ExperimentsPage::readLibrary()
{
    m_reading.start([library = workspace().folder()](const Job&) { return readExperiments(library); },
                    [this](SavedExperiments saved) {
                        if (!saved.problems.empty() && saved.problems != m_problems)
                            emit workspace().message({textOf(saved.problems[0]), true});
                        m_problems = std::move(saved.problems);
                        m_saved = std::move(saved.results);
                        listResults();
                    });
}

void ExperimentsPage::listResults()
{
    const int place = m_kind->current();
    const ExperimentWords& words = experiments()[place]->words();
    m_setup->setExperiment(place);
    m_empty->setText(textOf(words.question), textOf(words.method));
    m_listed.clear();
    for (const auto* results : {&std::as_const(m_opened), &std::as_const(m_saved), &measuredExperiments()})
        std::ranges::copy_if(*results, std::back_inserter(m_listed),
                             [&](const SavedExperiment& one) { return placeOf(one.result) == place; });

    m_results->clear();
    for (const std::string& subject : subjectsOf(m_listed)) {
        const int index = m_results->count();
        const Provenance& provenance = m_listed[index].result.provenance();
        m_results->addItem(textOf(subject) + "  ·  " + dateText(provenance.created) + "  ·  " +
                           textOf(provenance.input));
        m_results->setItemData(index, textOf(subject), TitleChoice::titleRole);
        if (m_shown && sameRun(m_listed[index], *m_shown))
            m_results->setCurrentIndex(index);
    }
    showResult();
}

void ExperimentsPage::showResult()
{
    m_stack->setCurrentIndex(m_listed.empty() ? 0 : 1);
    if (m_listed.empty())
        return;
    const SavedExperiment& chosen = m_listed[m_results->currentIndex()];
    if (!m_shown || !sameRun(chosen, *m_shown))
        m_view->setResult(chosen.result);
    m_shown = chosen;
    const Provenance& provenance = chosen.result.provenance();
    m_description->setText(capitalised(textOf(formatted("{} · seed {}", provenance.input, provenance.seed))));
    m_toModel->setVisible(hasHeadField(chosen.result));
    m_remove->setVisible(!chosen.file.native().starts_with(measuredScheme));
}

/// A file from elsewhere is only closed.
void ExperimentsPage::remove()
{
    const SavedExperiment removed = *m_shown;
    if (std::erase_if(m_opened, [&](const SavedExperiment& one) { return sameRun(one, removed); }) > 0) {
        listResults();
        emit workspace().message(
            {"Closed the result.", false, "Undo", [this, removed] { present(removed); }});
        return;
    }
    const auto removal = std::make_shared<Removal>();
    const auto undo = [this, removal] { workspace().change([removal] { undoRemoval(*removal); }); };
    workspace().change(
        [removal, file = removed.file] { *removal = removeEntry(file); },
        [this, undo] { emit workspace().message({"Removed the result.", false, "Undo", undo}); });
}

void ExperimentsPage::showOnModelPage()
{
    const auto result = std::make_shared<const ExperimentResult>(m_shown->result);
    const auto found = std::make_shared<fs::path>();
    const auto search = [result, found, entries = workspace().contents().entries] {
        *found = profileOf(*result, entries);
    };
    workspace().change(search, [this, result, found] {
        ModelReference model = referenceTo(result->provenance().model);
        model.revision = result->provenance().model.revision;
        if (found->empty())
            emit workspace().message({"The Model page needs a profile of this model.", false, "Profile it",
                                      [this, model] { emit workspace().runWanted(model); }});
        else
            emit workspace().headResultWanted(*found, result);
    });
}

} // namespace ga::ui
