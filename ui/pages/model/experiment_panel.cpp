#include "ui/pages/model/experiment_panel.h"

#include "core/base/format.h"
#include "ui/figures/words.h"
#include "ui/pages/model/download.h"
#include "ui/pages/results/experiment_setup.h"
#include "ui/pages/results/result_view.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/progress_row.h"
#include "ui/work/kept_run.h"
#include "ui/work/workspace.h"

#include <QShortcut>
#include <QStackedWidget>

namespace ga::ui {
namespace {

/// One that comes with the program; null if none does.
const SavedExperiment* exampleOf(const Experiment& experiment)
{
    const auto found = std::ranges::find(measuredExperiments(), &experiment,
                                         [](const SavedExperiment& one) { return &one.result.experiment(); });
    return found == measuredExperiments().end() ? nullptr : &*found;
}

} // namespace

ExperimentPanel::ExperimentPanel(Workspace& workspace, ProfileSession& session, const Experiment& experiment)
    : m_workspace(workspace), m_session(session), m_experiment(experiment),
      m_setup(new ExperimentSetup(experiment)), m_start(primaryButton("Run the experiment")),
      m_time(plainLabel({}, "muted")), m_findings(plainLabel({}, "caption")),
      m_problem(new Notice("Experiment problem", Notice::Tone::Error)), m_results(choice("Results")),
      m_inField(linkButton("Show in the field")), m_again(button("Run it again…")),
      m_example(button("See an example")), m_view(new ResultView(workspace, {m_inField, m_results, m_again})),
      m_stack(new QStackedWidget), m_run(workspace.engine())
{
    layOut();
    connectRun();
    m_settling.setSingleShot(true);
    m_settling.setInterval(300);
    connect(&m_settling, &QTimer::timeout, this, &ExperimentPanel::estimate);
    const auto estimateSoon = [this] {
        m_timing.cancel();
        m_settling.start();
    };
    connect(m_setup, &ExperimentSetup::changed, this, estimateSoon);
    connect(&m_timing, &Task::failed, m_time, &QLabel::setText);
    connect(m_again, &QPushButton::toggled, this, &ExperimentPanel::showState);
    connect(m_results, &QComboBox::activated, this, [this](int index) { showResult(m_listed[index]); });
    connect(m_inField, &QPushButton::clicked, this, [this] { emit fieldWanted(m_view->shown().result); });
    connect(m_example, &QPushButton::clicked, this,
            [this] { m_workspace.showResult(*exampleOf(m_experiment)); });
    connect(&workspace, &Workspace::changed, this, &ExperimentPanel::listResults);
    connect(&session, &ProfileSession::opened, this, [this, estimateSoon](bool another) {
        if (another) {
            m_problem->setText({});
            m_again->setChecked(false);
            estimateSoon();
        }
        listResults();
    });
}

void ExperimentPanel::layOut()
{
    m_start->setToolTip("Ctrl+Enter");
    m_findings->setAccessibleName("Results so far");
    m_findings->setWordWrap(true);
    m_time->setAccessibleName("Expected time");
    m_time->setWordWrap(true);
    m_time->setAlignment(Qt::AlignHCenter);
    m_again->setCheckable(true);
    m_results->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_results->setMinimumContentsLength(14);
    m_progress = panel(column({m_findings, ProgressRow::cancellable(m_run)}));
    m_settings = card(column({{scrolled(m_setup), 1}, m_problem, m_time, m_start, m_progress}));
    m_settings->setFixedWidth(384);

    const ExperimentWords& words = m_experiment.words();
    m_stack->addWidget(
        new EmptyState("experiments", textOf(words.question), textOf(words.method), {m_example}));
    m_stack->addWidget(m_view);
    setLayout(row({{card(column({m_stack})), 1}, m_settings}, gutter));
}

void ExperimentPanel::connectRun()
{
    connect(m_start, &QPushButton::clicked, this, &ExperimentPanel::run);
    connect(new QShortcut({"Ctrl+Return"}, m_start), &QShortcut::activated, m_start, &QPushButton::click);
    connect(&m_run, &Task::started, this, &ExperimentPanel::showState);
    connect(&m_run, &Task::found, m_findings, [this](const QString& finding) {
        constexpr int shown = 6;
        m_findings->setText((m_findings->text() + '\n' + finding).trimmed().section('\n', -shown));
    });
    connect(&m_run, &Task::ended, m_findings, &QLabel::clear);
    connect(&m_run, &Task::ended, this, &ExperimentPanel::showState);
    connect(&m_run, &Task::failed, this, [this](const QString& failure) {
        if (m_progress->isVisible())
            m_problem->setText(failure);
        else
            emit m_workspace.message({textOf(m_experiment.words().title) + " failed: " + failure, true});
    });
}

void ExperimentPanel::showEvent(QShowEvent*)
{
    listResults();
}

ExperimentSetup& ExperimentPanel::setUp()
{
    m_again->setChecked(true);
    return *m_setup;
}

void ExperimentPanel::estimate()
{
    if (!m_settings->isVisible() || m_run.isRunning() || !m_session.profile())
        return;
    if (m_setup->usesModel() && m_session.awaitsDownload()) {
        m_time->setText(m_session.contents().download);
        return;
    }
    Setup setup;
    m_time->setText(m_setup->isTyping() ? "Press Enter to see how long it will take." : failureOf([&] {
        setup = m_setup->filledIn(referenceTo(m_session.profile()->identity));
    }));
    if (!setup.seconds)
        return;
    m_time->setText("Working out how long it will take…");
    m_workspace.engine().repeatWhenIdle(this, &ExperimentPanel::estimate);
    m_timing.start(setup.seconds, [this](double seconds) {
        m_time->setText(std::isnan(seconds) ? ""
                        : seconds < 1       ? "It will take under a second."
                                            : "It will take about " + textOf(formatSeconds(seconds)) + '.');
    });
}

void ExperimentPanel::run()
{
    if (m_run.isRunning())
        return;
    Setup setup;
    m_problem->setText(
        failureOf([&] { setup = m_setup->filledIn(referenceTo(m_session.profile()->identity)); }));
    if (setup.run && m_setup->usesModel())
        withWeights(this, m_session, [this, setup] { start(setup); });
    else if (setup.run)
        start(setup);
}

void ExperimentPanel::start(const Setup& setup)
{
    emit m_workspace.failureOutdated();
    m_runningOn = m_session.profile()->identity;
    m_timing.cancel();
    m_run.start(
        [setup, library = m_workspace.folder()](const Job& job) { return runAndKeep(setup, library, job); },
        [this](const KeptRun& kept) { finish(kept); });
}

void ExperimentPanel::finish(const KeptRun& kept)
{
    const bool watched = m_progress->isVisible();
    if (!kept.failure.isEmpty())
        emit m_workspace.message({kept.failure, true});
    else if (!watched)
        emit m_workspace.message({textOf(m_experiment.answer(kept.saved.result)), false, "Open it",
                                  [this, saved = kept.saved] { m_workspace.showResult(saved); }});
    m_workspace.takeResult(kept.saved, [this, saved = kept.saved] {
        m_again->setChecked(false);
        showResult(saved);
    });
}

void ExperimentPanel::showResult(const SavedExperiment& saved)
{
    m_chosen = saved;
    listResults();
}

void ExperimentPanel::listResults()
{
    if (!isVisible() || !m_session.profile())
        return;
    m_listed = m_workspace.resultsOf(m_experiment, m_session.profile()->identity);
    m_results->clear();
    for (const SavedExperiment& one : m_listed) {
        const Provenance& provenance = one.result.provenance();
        m_results->addItem(dateText(provenance.created) + "  ·  " +
                           textOf(provenance.hasModel() ? provenance.input : subjectOf(provenance)));
        if (m_chosen && sameRun(one, *m_chosen))
            m_results->setCurrentIndex(m_results->count() - 1);
    }
    m_results->view()->setMinimumWidth(std::min(600, m_results->view()->sizeHintForColumn(0) + 2 * gutter));
    m_results->setVisible(m_listed.size() > 1);
    m_example->setVisible(m_listed.empty() && exampleOf(m_experiment));
    m_stack->setCurrentIndex(m_listed.empty() ? 0 : 1);
    if (!m_listed.empty()) {
        const SavedExperiment& shown = m_listed[m_results->currentIndex()];
        m_view->setResult(shown);
        m_inField->setVisible(m_experiment.headField(shown.result) &&
                              isOfModel(shown.result, *m_session.profile()));
    }
    showState();
}

void ExperimentPanel::showState()
{
    const bool running = m_run.isRunning();
    const bool own =
        running && m_session.profile() && sameWeights(m_runningOn, m_session.profile()->identity);
    m_settings->setVisible(m_listed.empty() || m_again->isChecked() || own);
    m_progress->setVisible(own);
    m_start->setVisible(!running);
    m_time->setVisible(!own);
    if (running)
        m_time->setText("This is running on " + textOf(m_runningOn.name) + " first.");
    else
        m_settling.start();
}

} // namespace ga::ui
