#include "ui/pages/model/plan_panel.h"

#include "core/base/format.h"
#include "core/experiments/plan/formats.h"
#include "core/experiments/plan/report.h"
#include "ui/figures/plan/plan_figures.h"
#include "ui/figures/words.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/widgets/progress_row.h"
#include "ui/work/kept_run.h"
#include "ui/work/workspace.h"

#include <QSlider>
#include <QStandardItemModel>

namespace ga::ui {
namespace {

constexpr int sliderSteps = 200;

} // namespace

PlanPanel::PlanPanel(Workspace& workspace, const ProfileSession& session)
    : m_workspace(workspace), m_session(session), m_budget(new QSlider(Qt::Horizontal)),
      m_share(plainLabel()), m_by(new Segmented("A window for", {"Each head", "Each layer"})),
      m_runtime(choice("Runtime", {"Any"})), m_size(new Readouts("Planned cache", Readouts::Look::Strip)),
      m_check(primaryButton("Check the plan")), m_time(plainLabel({}, "muted")),
      m_problem(new Notice("Plan problem", Notice::Tone::Error)), m_outcome(new Prose),
      m_export(button("Export the plan")), m_open(button("Open the result")), m_plot(plotView("Windows")),
      m_checking(workspace.engine())
{
    layOut();
    connect(&session, &ProfileSession::opened, this, [this] {
        // A new result of the same model opens the same profile again.
        const Profile* profile = m_session.profile();
        if (!m_profile || !profile || profile->run.created != m_profile->run.created ||
            profile->input.digest != m_profile->input.digest ||
            !sameWeights(profile->identity, m_profile->identity))
            forget();
    });
    connect(m_budget, &QSlider::valueChanged, this, &PlanPanel::redraw);
    connect(m_by, &Segmented::changed, this, &PlanPanel::redraw);
    connect(m_runtime, &QComboBox::activated, this, &PlanPanel::redraw);
    connect(m_check, &QPushButton::clicked, this, &PlanPanel::check);
    connect(m_export, &QPushButton::clicked, this, &PlanPanel::exportPlan);
    connect(m_open, &QPushButton::clicked, this, [this] { emit m_workspace.experimentWanted(m_resultFile); });
    for (QWidget* idle : std::initializer_list<QWidget*>{m_check, m_time}) {
        connect(&m_checking, &Task::started, idle, &QWidget::hide);
        connect(&m_checking, &Task::ended, idle, &QWidget::show);
    }
    connect(&m_checking, &Task::failed, m_problem, &Notice::setText);
}

void PlanPanel::layOut()
{
    m_budget->setAccessibleName("Cache budget");
    m_budget->setRange(1, sliderSteps);
    m_budget->setPageStep(sliderSteps / 20);
    m_budget->setValue(sliderSteps / 4);
    m_share->setFixedWidth(m_share->fontMetrics().horizontalAdvance("100.0%") + 4);
    m_share->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_time->setAccessibleName("Expected time");
    m_outcome->setAccessibleName("Plan's outcome");
    m_runtime->setToolTip("Plans within what that program can load, so that the check is of what you export");
    for (const PlanFormat& format : planFormats())
        m_runtime->addItem(textOf(format.runtime));
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::None);

    QWidget* controls = card(column(
        {form({{"Cache", row({{m_budget, 1}, m_share})}, {"Window for", m_by}, {"Runtime", m_runtime}}),
         row({m_check, {m_time, 1}}), ProgressRow::cancellable(m_checking), m_problem}));
    QWidget* outcome = card(column({m_outcome, row({m_export, m_open, stretch}), stretch}));
    QWidget* side = scrolled(panel(column({controls, {outcome, 1}}, gutter)));
    side->setFixedWidth(380);
    setLayout(
        row({side, {card(column({row({m_size, stretch, plotTools(m_plot)}), {m_plot, 1}}, 4)), 1}}, gutter));
}

void PlanPanel::showEvent(QShowEvent*)
{
    takeProfile();
}

void PlanPanel::forget()
{
    m_checking.cancel();
    m_timing.cancel();
    m_profile.reset();
    m_evidence.reset();
    m_knowsRecall = false;
    m_result.reset();
    if (isVisible())
        takeProfile();
}

void PlanPanel::takeProfile()
{
    if (m_profile || !m_session.profile() || m_session.profile()->model.encoder)
        return;
    m_profile = m_session.contents().profile;
    m_evidence = std::make_shared<const Evidence>(evidenceOf(*m_profile));
    for (int index = 1; const PlanFormat& format : planFormats()) {
        const std::string refusal = refusalOf(format, m_profile->model, m_profile->input.length);
        QStandardItem* item = static_cast<QStandardItemModel*>(m_runtime->model())->item(index++);
        item->setEnabled(refusal.empty());
        item->setToolTip(refusal.empty() ? "" : plainTip(textOf(refusal)));
    }
    m_runtime->setCurrentIndex(0);
    m_problem->setText({});
    m_plot->resetView();
    redraw();
    estimate();
}

PlanRequest PlanPanel::request() const
{
    PlanRequest request{.profile = {referenceTo(m_profile->identity)},
                        .by = m_by->current() == 0 ? "head" : "layer",
                        .profiled = m_profile,
                        .evidence = m_knowsRecall ? m_evidence : nullptr};
    if (m_runtime->currentIndex() > 0)
        request.format = planFormats()[m_runtime->currentIndex() - 1].name;
    request.cache =
        std::max(1.0 * m_budget->value() / sliderSteps, smallestShare(*m_evidence, rulesOf(request)));
    return request;
}

void PlanPanel::redraw()
{
    if (!m_evidence)
        return;
    const PlanRequest wanted = request();
    const CachePlan plan = choosePlan(*m_evidence, rulesOf(wanted, m_evidence.get()), wanted.cache);
    const bool checked =
        m_result && m_result->plan.windows == plan.windows && m_result->format == wanted.format;
    m_by->setEnabled(wanted.format != "layers");
    m_share->setText(textOf(percentText(wanted.cache)));
    m_size->setReadouts(
        {{"Cache", textOf(formatBytes(plan.bytes)), "of " + textOf(formatBytes(plan.fullBytes))},
         {"Length", QString::number(plan.length), "tokens, and no more"},
         {"Perplexity", checked ? textOf(cells::change(m_result->planned.excess).text) : "–",
          checked ? "on other text" : "not checked"},
         {"Recall", checked ? textOf(percentText(m_result->planned.recall)) : "–",
          checked ? textOf(percentText(m_result->full.recall)) + " in full" : "not checked"}});
    m_plot->setFigure(checked ? planFigure(*m_result)
                              : windowsFigure(plan, m_session.contents().title, "The plan is not checked."));
    m_outcome->setProse(
        checked         ? textOf(judgePlan(*m_result) + ' ' + explainPlan(*m_result)) + ' ' +
                              joined(m_result->provenance.notes, " ")
        : m_knowsRecall ? "These windows are not checked. They keep the heads that recall needs, as far as "
                          "the budget holds "
                          "them, and otherwise lose the least attention."
                        : "This is a draft: the windows lose the least attention on the profile's text, but "
                          "may leave the "
                          "model unable to recall anything far back. The check first finds the heads that "
                          "recall needs, on "
                          "half of the profile's sequences, and then runs the plan on the other half.");
    m_export->setVisible(checked && !wanted.format.empty());
    m_open->setVisible(checked && !m_resultFile.empty());
}

/// A check that cannot be run says why when it is tried.
void PlanPanel::estimate()
{
    m_time->clear();
    PlanRequest whole = request();
    whole.cache = 1;
    m_workspace.engine().repeatWhenIdle(this, &PlanPanel::estimate);
    m_timing.start([whole](const Job& job) { return planSeconds(whole, job); },
                   [this](double seconds) { m_time->setText("about " + textOf(formatSeconds(seconds))); });
}

void PlanPanel::check()
{
    m_problem->setText({});
    const Setup setup{.run = [wanted = request()](const Job& job) { return runPlan(wanted, job); }};
    const auto work = [setup, library = m_workspace.folder()](const Job& job) {
        return runAndKeep(setup, library, job);
    };
    m_checking.start(work, [this](const KeptRun& kept) {
        m_result = kept.saved.result.as<PlanResult>();
        m_resultFile = kept.saved.file;
        m_evidence = m_result->evidence;
        m_knowsRecall = true;
        m_problem->setText(kept.failure);
        redraw();
        estimate();
    });
}

void PlanPanel::exportPlan()
{
    const FileQuestion question =
        m_result->format == "duo"
            ? FileQuestion{"Choose a folder for the plan", QFileDialog::Directory}
            : FileQuestion{"Export the plan", QFileDialog::AnyFile, "JSON (*.json)", "plan.json"};
    askForFiles(this, question, [this, result = *m_result](const QStringList& paths) {
        const auto done = std::make_shared<std::string>();
        const auto write = [result, done, path = std::filesystem::path(paths[0].toStdString())] {
            checkOutputs(
                {exportFiles(result.format, path), {}, modelsOf(referenceTo(result.provenance.model))});
            *done = planFormat(result.format).write(result.plan, *result.config, path);
        };
        m_workspace.change(write, [this, done] { emit m_workspace.message({textOf(*done)}); });
    });
}

} // namespace ga::ui
