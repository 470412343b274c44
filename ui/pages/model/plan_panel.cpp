#include "ui/pages/model/plan_panel.h"

#include "core/base/format.h"
#include "core/experiments/plan/formats.h"
#include "core/experiments/plan/report.h"
#include "core/source/model_source.h"
#include "ui/figures/plan/plan_figures.h"
#include "ui/figures/words.h"
#include "ui/pages/model/download.h"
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

PlanPanel::PlanPanel(Workspace& workspace, ProfileSession& session)
    : m_workspace(workspace), m_session(session), m_budget(new QSlider(Qt::Horizontal)),
      m_share(plainLabel()), m_by(new Segmented("A window for", {"Each head", "Each layer"})),
      m_runtime(choice("Runtime", {"Any"})), m_size(new Readouts("Planned cache", Readouts::Look::Strip)),
      m_check(primaryButton("Check the plan")), m_time(plainLabel({}, "muted")),
      m_problem(new Notice("Plan problem", Notice::Tone::Error)), m_outcome(new Prose({}, "lead")),
      m_details(new Prose({}, "muted")), m_export(button("Export the plan")), m_open(button("Its tables")),
      m_plot(plotView("Windows")), m_checking(workspace.engine())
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
    connect(m_check, &QPushButton::clicked, this,
            [this] { withWeights(this, m_session, [this] { check(); }); });
    connect(m_export, &QPushButton::clicked, this, &PlanPanel::exportPlan);
    connect(m_open, &QPushButton::clicked, this, [this] { emit m_workspace.resultWanted({}, *m_result); });
    connect(&m_checking, &Task::started, this, &PlanPanel::showChecking);
    connect(&m_checking, &Task::ended, this, &PlanPanel::showChecking);
    connect(&m_checking, &Task::failed, this, [this](const QString& failure) {
        if (m_progress->isVisible())
            m_problem->setText(failure);
        else
            emit m_workspace.message({"The plan's check failed: " + failure, true});
    });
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

    m_details->setAccessibleName("Plan's details");
    m_progress = panel(column({ProgressRow::cancellable(m_checking)}));
    QWidget* controls = card(column(
        {form({{"Cache", row({{m_budget, 1}, m_share})}, {"Window for", m_by}, {"Runtime", m_runtime}}),
         row({m_check, {m_time, 1}}), m_progress, m_problem}));
    QWidget* outcome =
        card(column({m_outcome, row({unfolder(m_details), stretch, m_open, m_export}), m_details, stretch}));
    QWidget* side = scrolled(panel(column({outcome, controls, stretch}, gutter)));
    side->setFixedWidth(384);
    setLayout(
        row({{card(column({row({m_size, stretch, plotTools(m_plot)}), {m_plot, 1}}, 4)), 1}, side}, gutter));
}

void PlanPanel::showEvent(QShowEvent*)
{
    takeProfile();
}

void PlanPanel::forget()
{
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
    if (const auto saved = m_workspace.resultsOf(experimentNamed("plan"), m_profile->identity);
        !saved.empty())
        showResult(saved[0]);
    else
        redraw();
    showChecking();
    estimate();
}

PlanPanel::Choices PlanPanel::choices() const
{
    return {m_budget->value(), m_by->current(), m_runtime->currentIndex()};
}

void PlanPanel::showResult(const SavedExperiment& saved)
{
    const auto& result = saved.result.as<PlanResult>();
    const auto format = std::ranges::find(planFormats(), result.format, &PlanFormat::name);
    m_runtime->setCurrentIndex(
        format == planFormats().end() ? 0 : 1 + static_cast<int>(format - planFormats().begin()));
    m_by->setCurrent(result.byLayer ? 1 : 0);
    m_budget->setValue(static_cast<int>(std::ceil(result.plan.share() * sliderSteps - 1e-9)));
    m_result = saved;
    m_checkedAt = choices();
    redraw();
}

void PlanPanel::showChecking()
{
    const bool own = m_checking.isRunning() && m_checkingOn == m_profile;
    m_progress->setVisible(own);
    m_check->setVisible(!own);
    m_check->setEnabled(!m_checking.isRunning());
    m_time->setVisible(!own);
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
    const PlanResult* checked =
        m_result && choices() == m_checkedAt ? &m_result->result.as<PlanResult>() : nullptr;
    const CachePlan plan =
        checked ? checked->plan : choosePlan(*m_evidence, rulesOf(wanted, m_evidence.get()), wanted.cache);
    m_by->setEnabled(wanted.format != "layers");
    m_share->setText(textOf(percentText(wanted.cache)));
    m_size->setReadouts(
        {{"Cache", textOf(formatBytes(plan.bytes)), "of " + textOf(formatBytes(plan.fullBytes))},
         {"Length", QString::number(plan.length), "tokens, and no more"},
         {"Perplexity", checked ? textOf(cells::change(checked->planned.excess).text) : "–",
          checked ? "on other text" : "not checked"},
         {"Recall", checked ? textOf(percentText(checked->planned.recall)) : "–",
          checked ? textOf(percentText(checked->full.recall)) + " in full" : "not checked"}});
    m_plot->setFigure(checked ? planFigure(*checked)
                              : windowsFigure(plan, m_session.contents().title, "The plan is not checked."));
    m_outcome->setProse(checked ? textOf(judgePlan(*checked))
                                : "This is a draft. Check it to see what it costs in perplexity and recall.");
    m_details->setProse(
        checked ? textOf(explainPlan(*checked)) + ' ' + joined(checked->provenance.notes, " ")
        : m_knowsRecall
            ? "These windows keep the heads that recall needs, as far as the budget holds them, and "
              "otherwise lose the least attention."
            : "The windows lose the least attention on the profile's text, but may leave the model unable to "
              "recall anything far back. The check first finds the heads that recall needs, on half of the "
              "profile's sequences, and then runs the plan on the other half.");
    m_export->setVisible(checked && !checked->format.empty());
    m_open->setVisible(checked);
}

/// A check that cannot be run says why when it is tried.
void PlanPanel::estimate()
{
    m_time->clear();
    if (!m_profile || m_session.awaitsDownload())
        return;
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
    m_checkingOn = m_profile;
    m_checking.start(work, [this, at = choices()](const KeptRun& kept) {
        if (m_checkingOn == m_profile) {
            m_result = kept.saved;
            m_checkedAt = at;
            m_evidence = kept.saved.result.as<PlanResult>().evidence;
            m_knowsRecall = true;
            redraw();
            estimate();
        }
        finish(kept);
    });
}

void PlanPanel::finish(const KeptRun& kept)
{
    if (!kept.failure.isEmpty())
        emit m_workspace.message({kept.failure, true});
    else if (!m_progress->isVisible())
        emit m_workspace.message({textOf(judgePlan(kept.saved.result.as<PlanResult>())), false, "Open it",
                                  [this, saved = kept.saved] { m_workspace.showResult(saved); }});
    m_workspace.takeResult(kept.saved);
}

void PlanPanel::exportPlan()
{
    const auto& result = m_result->result.as<PlanResult>();
    const FileQuestion question =
        result.format == "duo"
            ? FileQuestion{"Choose a folder for the plan", QFileDialog::Directory}
            : FileQuestion{"Export the plan", QFileDialog::AnyFile, "JSON (*.json)", "plan.json"};
    askForFiles(this, question, [this, result](const QStringList& paths) {
        const auto done = std::make_shared<std::string>();
        const auto write = [result, done, path = std::filesystem::path(paths[0].toStdString())] {
            const ModelReference model = referenceTo(result.provenance.model);
            checkOutputs({exportFiles(result.format, path), {}, modelsOf(model)});
            // A saved result has no config.
            *done = planFormat(result.format)
                        .write(result.plan,
                               result.config ? *result.config : ModelSource(model, {}, Need::Config).config(),
                               path);
        };
        m_workspace.change(write, [this, done] { emit m_workspace.message({textOf(*done)}); });
    });
}

} // namespace ga::ui
