#include "ui/pages/compare/compare_page.h"

#include "core/experiments/diff/diff.h"
#include "core/experiments/series/series.h"
#include "core/library/measured.h"
#include "core/profile/light_file.h"
#include "core/profile/profile_file.h"
#include "core/profile/wording.h"
#include "ui/figures/words.h"
#include "ui/pages/compare/answer_view.h"
#include "ui/pages/compare/overlay_view.h"
#include "ui/pages/compare/profile_list.h"
#include "ui/pages/compare/series_dialog.h"
#include "ui/pages/compare/side_by_side_view.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/progress_row.h"
#include "ui/work/kept_run.h"
#include "ui/work/workspace.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QStackedWidget>

namespace ga::ui {
namespace {

enum class CompareView { Changes, Series, Curves, Depth };

bool isDiff(const ExperimentResult& result)
{
    return result.experiment().resultType() == typeid(DiffResult);
}

QString titleOf(const ExperimentResult& result)
{
    const std::string name = isDiff(result)
                                 ? result.as<DiffResult>().a.name + " to " + result.as<DiffResult>().b.name
                                 : result.as<SeriesResult>().name;
    return textOf(result.experiment().words().title + ": " + name) + "  ·  " +
           dateText(result.provenance().created);
}

} // namespace

ComparePage::ComparePage(Workspace& workspace)
    : Page(workspace), m_list(new ProfileList), m_measured(new QCheckBox("Measured models too")),
      m_saved(choice("Saved answers")), m_follow(button("Follow a training run…")),
      m_view(new Segmented("Comparison view", {"Changes", "Series", "Curves", "Depth"})), m_a(choice("A")),
      m_b(choice("B")), m_report(button("Save a report…")),
      m_save(iconButton("Save a copy of the result", "import")), m_empty(new EmptyState("compare", {}, {})),
      m_answer(new AnswerView(workspace)), m_overlay(new OverlayView), m_sideBySide(new SideBySideView),
      m_stack(new QStackedWidget), m_dialog(new SeriesDialog(workspace.engine(), this)),
      m_run(workspace.engine())
{
    layOut();
    connectControls();
    connect(&workspace, &Workspace::changed, this, [this] {
        listProfiles();
        const auto same = [](const LibraryEntry& one, const LibraryEntry& other) {
            return one.file == other.file && one.title == other.title;
        };
        if (!std::ranges::equal(m_list->ticked(), m_ticked, same))
            takeTicks();
        else if (m_stack->currentWidget() == m_overlay)
            compare(); // a fit range may have been kept
        listAnswers();
    });
    connect(&workspace, &Workspace::comparisonWanted, this,
            [this](const std::vector<std::filesystem::path>& files) {
                if (std::ranges::any_of(files, isMeasuredPath))
                    m_measured->setChecked(true);
                m_list->setTicked(files);
                emit wanted();
            });
    connect(&workspace, &Workspace::answerWanted, this,
            [this](const std::shared_ptr<const ExperimentResult>& result) {
                present(*result);
                emit wanted();
            });
    connect(&workspace, &Workspace::seriesWanted, this, [this](const std::filesystem::path& folder) {
        emit wanted();
        m_dialog->ask(textOf(folder.native()));
    });
    compare();
}

void ComparePage::layOut()
{
    for (QComboBox* box : {m_a, m_b, m_saved})
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_measured->setAccessibleName("Measured models too");
    m_measured->setToolTip("Also list the profiles that come with the program");
    m_saved->setPlaceholderText("Saved answers");
    m_saved->hide();
    QPushButton* swap = linkButton("Swap");
    connect(swap, &QPushButton::clicked, this, [this] {
        const int first = m_a->currentIndex();
        m_a->setCurrentIndex(m_b->currentIndex());
        m_b->setCurrentIndex(first);
        compare();
    });
    m_moved = button("What moved?");
    m_moved->setToolTip("Runs both models again, and a control, to show where each head's attention went");
    connect(m_moved, &QPushButton::clicked, this, &ComparePage::measureMovement);
    m_operands = panel(
        row({plainLabel("From A", "muted"), {m_a, 1}, plainLabel("to B", "muted"), {m_b, 1}, swap, m_moved}));
    m_stack->addWidget(card(column({m_empty})));
    m_stack->addWidget(m_answer);
    m_stack->addWidget(m_overlay);
    m_stack->addWidget(m_sideBySide);
    QWidget* list = card(column({{m_list, 1},
                                 m_measured,
                                 new ProgressRow(m_task),
                                 m_saved,
                                 m_follow,
                                 ProgressRow::cancellable(m_run)}));
    list->setMinimumWidth(250);
    setLayout(column(
        {row({{pageHeading("Compare", "What did my training change, and which model looks farther?"), 1},
              m_view,
              m_report,
              m_save}),
         {split("compare-list", Qt::Horizontal, {list, 2}, {panel(column({m_operands, {m_stack, 1}})), 8}),
          1}},
        gutter));
}

void ComparePage::connectControls()
{
    connect(m_list, &ProfileList::changed, this, &ComparePage::takeTicks);
    connect(m_measured, &QCheckBox::toggled, this, [this] {
        listProfiles();
        takeTicks();
    });
    connect(m_view, &Segmented::changed, this, &ComparePage::compare);
    for (const QComboBox* box : {m_a, m_b})
        connect(box, &QComboBox::activated, this, &ComparePage::compare);
    connect(m_saved, &QComboBox::activated, this, [this](int index) { present(m_answers[index].result); });
    connect(m_follow, &QPushButton::clicked, this, [this] { m_dialog->ask({}); });
    connect(m_dialog, &QDialog::accepted, this, [this] { runAndShow(m_dialog->setup(), false); });
    connect(&m_run, &Task::started, m_follow, &QWidget::hide);
    connect(&m_run, &Task::ended, m_follow, &QWidget::show);
    connect(&m_run, &Task::failed, this,
            [this](const QString& failure) { emit workspace().message({failure, true}); });
    connect(&m_task, &Task::failed, this,
            [this](const QString& failure) { showEmpty("These cannot be compared", failure); });
    connect(m_save, &QToolButton::clicked, this,
            [this] { askToSaveCopy(this, workspace(), m_answer->result()); });
    connect(m_report, &QPushButton::clicked, this, &ComparePage::saveReport);
}

bool ComparePage::saveReport()
{
    if (m_stack->currentWidget() == m_answer)
        askToReport(this, workspace(), {}, m_answer->result());
    else if (m_report->isEnabled())
        askToReport(this, workspace(), tickedFiles());
    return m_report->isEnabled();
}

void ComparePage::listProfiles()
{
    std::vector<LibraryEntry> entries = workspace().contents().entries;
    if (m_measured->isChecked())
        std::ranges::copy(measuredEntries(), std::back_inserter(entries));
    m_list->setEntries(entries);
}

void ComparePage::listAnswers()
{
    m_answers = workspace().results();
    std::erase_if(m_answers,
                  [](const SavedExperiment& one) { return !one.result.experiment().words().compares(); });
    m_saved->clear();
    for (const SavedExperiment& one : m_answers)
        m_saved->addItem(titleOf(one.result));
    m_saved->view()->setMinimumWidth(std::min(600, m_saved->view()->sizeHintForColumn(0) + 24));
    m_saved->setVisible(!m_answers.empty());
}

std::vector<std::filesystem::path> ComparePage::tickedFiles() const
{
    std::vector<std::filesystem::path> files(m_ticked.size());
    std::ranges::transform(m_ticked, files.begin(), &LibraryEntry::file);
    return files;
}

void ComparePage::takeTicks()
{
    m_ticked = m_list->ticked();
    const QStringList titles = briefTitles(m_ticked);
    for (QComboBox* box : {m_a, m_b}) {
        box->clear();
        for (const LibraryEntry& entry : m_ticked)
            box->addItem(titles[box->count()] + "  ·  " + textOf(entry.input).remove(" tokens"));
    }
    m_b->setCurrentIndex(m_b->count() - 1);
    compare();
}

void ComparePage::compare()
{
    const auto view = static_cast<CompareView>(m_view->current());
    m_saved->setCurrentIndex(-1);
    m_operands->setVisible(view == CompareView::Changes && m_ticked.size() >= 2);
    if (m_ticked.size() < 2) {
        m_task.cancel();
        showEmpty("Tick two or more profiles",
                  "A base model against its tuned one, text against random tokens, or a row of checkpoints. "
                  "Profile them "
                  "on the same text under “Add your model”, or follow a whole training run.");
    } else if (view == CompareView::Curves || view == CompareView::Depth) {
        m_task.start([files = tickedFiles(), known = m_overlay->outlines()](
                         const Job& job) { return outlinesOf(files, known, job); },
                     [this, view](Outlines outlines) {
                         m_overlay->setOutlines(std::move(outlines), view == CompareView::Depth);
                         showPart(m_overlay);
                     });
    } else {
        const Setup setup = experimentNamed(view == CompareView::Changes ? "diff" : "series").setUp();
        std::vector<std::filesystem::path> files = tickedFiles();
        if (view == CompareView::Changes)
            files = {files[m_a->currentIndex()], files[m_b->currentIndex()]};
        setup.settings.operands.names->assign(files.begin(), files.end());
        showChanges(setup);
    }
}

void ComparePage::showChanges(const Setup& setup)
{
    using Found = std::variant<ExperimentResult, Outlines>;
    const auto work = [setup](const Job& job) -> Found {
        const std::vector<std::string>& names = *setup.settings.operands.names;
        if (names.size() == 2 &&
            !sameDesign(loadProfileOutline(names[0]).model, loadProfileOutline(names[1]).model))
            return outlinesOf({names.begin(), names.end()}, {}, job);
        return setup.run(job);
    };
    m_task.start(work, [this](const Found& found) {
        const Outlines* two = std::get_if<Outlines>(&found);
        if (two)
            m_sideBySide->setOutlines(*two->front(), *two->back());
        else
            m_answer->setResult(std::get<ExperimentResult>(found));
        m_moved->setVisible(!two);
        showPart(two ? static_cast<QWidget*>(m_sideBySide) : m_answer);
    });
}

void ComparePage::measureMovement()
{
    const Setup setup = experimentNamed("diff").setUp();
    *setup.settings.operands.names = {m_ticked[m_a->currentIndex()].file, m_ticked[m_b->currentIndex()].file};
    *std::get<FlagValue>(std::ranges::find(setup.settings.own, "--control", &Setting::flag)->value).on = true;
    runAndShow(setup, true);
}

void ComparePage::runAndShow(const Setup& setup, bool ofTicked)
{
    emit workspace().failureOutdated();
    m_run.start(
        [setup, library = workspace().folder()](const Job& job) { return runAndKeep(setup, library, job); },
        [this, ofTicked, ticked = tickedFiles(),
         operands = std::pair(m_a->currentIndex(), m_b->currentIndex())](const KeptRun& kept) {
            if (!kept.failure.isEmpty())
                emit workspace().message({kept.failure, true});
            if (ofTicked && ticked == tickedFiles() &&
                operands == std::pair(m_a->currentIndex(), m_b->currentIndex()) &&
                m_stack->currentWidget() == m_answer)
                m_answer->setResult(kept.saved.result);
            else if (!ofTicked)
                present(kept.saved.result);
            else
                emit workspace().message({textOf(kept.saved.result.experiment().answer(kept.saved.result)),
                                          false, "Open it",
                                          [this, saved = kept.saved] { workspace().showResult(saved); }});
            workspace().takeResult(kept.saved);
        });
}

void ComparePage::present(const ExperimentResult& result)
{
    m_task.cancel();
    const QSignalBlocker noTicks(m_list);
    const QSignalBlocker noView(m_view);
    m_list->setTicked({});
    m_ticked.clear();
    m_view->setCurrent(static_cast<int>(isDiff(result) ? CompareView::Changes : CompareView::Series));
    m_operands->hide();
    m_answer->setResult(result);
    showPart(m_answer);
}

void ComparePage::showPart(QWidget* part)
{
    m_stack->setCurrentWidget(part);
    m_report->setEnabled(part != m_empty->parentWidget());
    m_save->setEnabled(part == m_answer);
}

void ComparePage::showEmpty(const QString& title, const QString& advice)
{
    m_empty->setText(title, advice);
    showPart(m_empty->parentWidget());
}

} // namespace ga::ui
