#include "ui/pages/add/run_monitor.h"

#include "core/base/format.h"
#include "core/outputs/guard.h"
#include "core/profile/profile_file.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/pages/model/summary_card.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/widgets/progress_row.h"
#include "ui/work/workspace.h"

#include <ranges>

namespace ga::ui {

namespace {

using State = QueuedRun::State;

QString stateText(const QueuedRun& run)
{
    if (run.state == State::Cancelled && run.keptSequences > 0)
        return "Stopped";
    return QStringList{"Waiting", "Running", "Done", "Cancelled", "Failed"}[static_cast<int>(run.state)];
}

QString statusText(const QueuedRun& run)
{
    if (run.state > State::Done && run.keptSequences > 0)
        return stateText(run) + ", with " + counted(run.keptSequences, "sequence") + " kept.";
    if (run.state == State::Cancelled)
        return "Cancelled. Nothing was added to the library.";
    if (run.state != State::Done)
        return stateText(run) + " · " + textOf(nameOf(run.request.input.kind));
    const RunFacts& facts = run.profile->run;
    return "Done in " + textOf(formatSeconds(facts.loadSeconds + facts.measureSeconds));
}

/// The answer of a finished run, and its place among other models, with that of its control.
QString resultText(const std::deque<QueuedRun>& runs, std::size_t index)
{
    const QueuedRun& run = runs[index];
    if (run.state != State::Done)
        return run.soFar;
    const QString text = run.summary.answer + ' ' + run.summary.rank.sentence;
    const bool placed =
        index + 1 < runs.size() && runs[index + 1].control && runs[index + 1].state == State::Done;
    return placed && run.analysis->pairs.graded ? text + ' ' + runs[index + 1].summary.rank.sentence : text;
}

Field fieldSoFar(const QueuedRun& run)
{
    const Analysis nothingYet{.layers = run.plan.model.layers,
                              .headsPerLayer = run.plan.model.heads,
                              .headsByLayer = headsByLayer(run.plan.model)};
    return fieldOf(run.analysis ? *run.analysis : nothingYet, Measure::Gamma);
}

std::vector<TableColumn> queueColumns(const std::deque<QueuedRun>& runs)
{
    using enum TableColumn::Kind;
    return {
        {"Queue", Name, [&](int id) { return TableCell{textOf(shortName(runs[id].plan.name))}; }},
        {"Input", Text, [&](int id) { return TableCell{textOf(nameOf(runs[id].request.input.kind))}; }},
        {"State", Text, [&](int id) { return TableCell{stateText(runs[id])}; }},
    };
}

} // namespace

RunMonitor::RunMonitor(Workspace& workspace, RunQueue& queue)
    : m_workspace(workspace), m_queue(queue), m_table(new DataTable("Queue", queueColumns(queue.runs()))),
      m_queueCard(tableCard(m_table)), m_name(new ElidedLabel("heading")), m_state(new ElidedLabel("muted")),
      m_result(new Prose), m_card(new SummaryCard(workspace, SummaryCard::Look::Strip)),
      m_field(plotView("Heatmap")), m_layers(plotView("γ by layer")),
      m_failure(new Notice("Run failure", Notice::Tone::Error)), m_notes(new Notice("Run notes")),
      m_progress(new ProgressRow(queue.task())), m_cancel(button("Cancel")), m_retry(button("Run it again")),
      m_save(button("Save it elsewhere…")), m_inAtlas(button("Show in the atlas")),
      m_open(primaryButton("Open its page")),
      m_empty(
          new EmptyState("model", "The heatmap fills here, layer by layer",
                         "Each cell is one head's γ. The finished model joins the atlas and stays in your "
                         "library. You can queue more models, or browse, while it runs."))
{
    m_result->setAccessibleName("Run result");
    m_state->setAccessibleName("Run state");
    for (PlotView* plot : {m_field, m_layers}) {
        plot->setTitleShown(false);
        plot->setSelecting(PlotView::Selecting::None);
    }
    m_content =
        panel(column({row({{column({m_name, m_state}, 1), 1}, plotTools(m_field)}),
                      m_failure,
                      m_card,
                      m_result,
                      {m_field, 5},
                      {m_layers, 2},
                      m_notes,
                      row({{m_progress, 100}, stretch, m_cancel, m_save, m_retry, m_inAtlas, m_open})}));
    setLayout(column({m_empty, m_content}));
    m_content->hide();
    m_queueCard->hide();

    const auto shown = [this]() -> const QueuedRun& { return m_queue.runs()[m_shown]; };
    connect(&queue, &RunQueue::changed, this, &RunMonitor::onChanged);
    connect(&queue, &RunQueue::added, this, &RunMonitor::announce);
    connect(&workspace, &Workspace::changed, this, [this] {
        if (m_shown >= 0)
            showRun(m_shown);
    });
    connect(m_table, &DataTable::picked, this, [this] {
        for (const int index : m_table->selected())
            showRun(index);
    });
    connect(m_cancel, &QPushButton::clicked, this, [this] { m_queue.cancel(m_shown); });
    connect(m_retry, &QPushButton::clicked, this, [this, shown] {
        const QueuedRun& run = shown();
        ProfileRequest request = run.request;
        if (!run.file.empty() && request.input.preset != Preset::Atlas)
            request.input.sequences = run.plan.shape.sequences;
        m_queue.add(request, run.plan, false, run.file);
    });
    connect(m_save, &QPushButton::clicked, this, &RunMonitor::saveElsewhere);
    connect(m_open, &QPushButton::clicked, this,
            [this, shown] { emit m_workspace.profileWanted(shown().file); });
    connect(m_inAtlas, &QPushButton::clicked, this, [this, shown] {
        emit m_workspace.measurementWanted(m_workspace.entry(shown().file)->measurements[0].key);
    });
}

void RunMonitor::onChanged(int index)
{
    const QueuedRun& run = m_queue.runs()[index];
    m_table->setRowCount(static_cast<int>(m_queue.runs().size()));
    m_queueCard->show();
    const bool isNext =
        std::ranges::none_of(m_queue.runs() | std::views::take(index),
                             [](const QueuedRun& one) { return one.state <= State::Running; });
    const bool justStarted = isNext && run.state <= State::Running && !run.analysis;
    // A control adds to the result of the run before it, which stays in view.
    if (index == m_shown || (justStarted && !run.control))
        showRun(index);
    else if (run.control && index - 1 == m_shown)
        showRun(m_shown);
    const bool othersWait = std::ranges::count(m_queue.runs(), State::Waiting, &QueuedRun::state) > 0;
    if (run.state == State::Failed && (!isVisible() || index != m_shown || othersWait))
        emit m_workspace.message({textOf(run.plan.name) + " failed: " + run.failure, true});
}

void RunMonitor::announce(int index)
{
    const QueuedRun& run = m_queue.runs()[index];
    if (!isVisible() && !run.control)
        emit m_workspace.message({textOf(run.plan.name) + " is measured, and in your library.", false,
                                  "Open it",
                                  [this, file = run.file] { emit m_workspace.profileWanted(file); }});
}

void RunMonitor::showRun(int index)
{
    m_shown = index;
    const QueuedRun& run = m_queue.runs()[index];
    const LibraryEntry* entry = m_workspace.entry(run.file);
    m_table->select({index});
    m_name->setText(textOf(run.plan.name));
    m_state->setText(statusText(run));
    const QString result = resultText(m_queue.runs(), index);
    m_result->setProse(result);
    m_result->setHidden(result.isEmpty());
    m_card->setModel(run.file, run.summary);
    m_card->setVisible(run.state == State::Done);
    m_layers->setVisible(run.state != State::Done);
    const Field field = fieldSoFar(run);
    m_field->setFigure(run.analysis ? fieldFigure(*run.profile, *run.analysis, Measure::Gamma)
                                    : fieldFigure(field, textOf(run.plan.name), "Not measured yet."));
    m_layers->setFigure(layerChart(field, textOf(run.plan.name)));
    m_failure->setText(run.failure);
    m_notes->setLines(run.profile && (run.soFar.isEmpty() || run.state == State::Done)
                          ? run.profile->notes
                          : std::vector<std::string>());
    m_progress->setVisible(run.state == State::Running);
    m_cancel->setVisible(run.state == State::Waiting || run.state == State::Running);
    m_cancel->setText(run.keptSequences > 0 ? "Stop here" : "Cancel");
    m_retry->setText(run.file.empty() ? "Run it again" : "Go on");
    for (QPushButton* one : {m_cancel, m_retry})
        one->setAccessibleName(one->text());
    m_retry->setVisible(run.state == State::Cancelled || run.state == State::Failed);
    m_save->setVisible(run.unsaved);
    m_inAtlas->setVisible(entry && !entry->measurements.empty() && run.state != State::Running);
    m_open->setVisible(entry != nullptr);
    m_empty->hide();
    m_content->show();
}

void RunMonitor::saveElsewhere()
{
    const FileQuestion question{"Save the profile", QFileDialog::AnyFile, "Profiles (*.safetensors)",
                                "profile.safetensors"};
    askForFiles(this, question, [this, profile = m_queue.runs()[m_shown].profile](const QStringList& paths) {
        m_workspace.change(
            [profile, path = paths[0].toStdString()] {
                checkOutputs({{path}});
                saveProfile(*profile, path, Audience::Owner); // it stands in for the library's
            },
            [this, paths] { m_workspace.open(paths); });
    });
}

} // namespace ga::ui
