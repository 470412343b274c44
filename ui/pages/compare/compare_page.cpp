#include "ui/pages/compare/compare_page.h"

#include "core/profile/profile_file.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/words.h"
#include "ui/pages/library_actions.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/widgets/progress_row.h"
#include "ui/work/workspace.h"

#include <QFileInfo>
#include <QListWidget>
#include <QShortcut>
#include <QStackedWidget>

namespace ga::ui {

namespace {

using Result = ComparePage::Result;
using Results = ComparePage::Results;

enum class CompareView { Curves, Depth, Difference };

/// Analyses the files, except those that `known` has and that have not changed since.
Results analyseAll(const std::vector<std::filesystem::path>& files, const Results& known, const Job& job)
{
    Results results;
    for (const std::filesystem::path& file : files) {
        const QDateTime modified = QFileInfo(file).lastModified();
        const auto kept = std::ranges::find_if(
            known, [&](const auto& result) { return result->file == file && result->modified == modified; });
        if (kept != known.end()) {
            results.push_back(*kept);
            continue;
        }
        job.report("Fitting " + file.stem().string(), double(results.size()) / double(files.size()));
        auto result = std::make_shared<Result>(file, modified, loadProfile(file));
        result->analysis = analyse(result->profile, {}, Job{job.stop});
        results.push_back(std::move(result));
    }
    return results;
}

std::vector<Compared> comparedOf(const Results& results)
{
    std::vector<Compared> compared;
    for (const auto& result : results)
        compared.push_back({result->profile, result->analysis});
    return compared;
}

std::vector<TableColumn> resultColumns(const Results& results, const std::vector<std::string>& titles)
{
    using enum TableColumn::Kind;
    const auto pairs = [&](int id) -> PowerLaw { return results[id]->analysis.pairs.fit; };
    const auto anchored = [&](int id) -> PowerLaw {
        const std::optional<Decay>& decay = results[id]->analysis.anchored;
        return decay ? PowerLaw(decay->fit) : PowerLaw();
    };
    return {
        {"Profile", Name, [&](int id) { return TableCell{textOf(titles[id])}; }},
        {"Input", Text, [&](int id) { return TableCell{textOf(describeInput(results[id]->profile.input))}; }},
        {"Anchored γ", Number, [anchored](int id) { return numberCell(anchored(id).gamma, 3); }},
        {"Grade", Text, [anchored](int id) { return gradeCell(anchored(id).r2); }},
        {"Pairs γ", Number, [pairs](int id) { return numberCell(pairs(id).gamma, 3); }},
        {"Grade", Text, [pairs](int id) { return gradeCell(pairs(id).r2); }},
        {"Pairs range", Number,
         [&](int id) { return TableCell{rangeText(results[id]->analysis.pairs.fit.range)}; }},
    };
}

} // namespace

ComparePage::ComparePage(Workspace& workspace)
    : Page(workspace), m_list(new QListWidget), m_warnings(new Notice("Warnings", Notice::Tone::Warning)),
      m_view(new Segmented("Comparison view", {"Curves", "Depth", "Difference"})),
      m_kind(new Segmented("Curve", {"Pairs", "Anchored"})), m_measure(choice("Quantity")),
      m_first(choice("First")), m_second(choice("Second")), m_plot(plotView("Comparison")),
      m_table(new DataTable("Compared profiles", resultColumns(m_results, m_titles))),
      m_right(new QStackedWidget), m_stack(new QStackedWidget)
{
    for (const Measure measure : allMeasures())
        m_measure->addItem(textOf(quantityOf(measure).name));
    layOut();

    connect(&workspace, &Workspace::changed, this, &ComparePage::listProfiles);
    connect(&workspace, &Workspace::comparisonWanted, this,
            [this](const std::vector<std::filesystem::path>& files) {
                m_files = files;
                listProfiles();
                emit wanted();
            });
    // The whole row ticks, not only its box, so the items are not checkable by themselves.
    connect(m_list, &QListWidget::itemClicked, this, &ComparePage::tick);
    auto* space = new QShortcut(Qt::Key_Space, m_list, nullptr, nullptr, Qt::WidgetShortcut);
    connect(space, &QShortcut::activated, this, [this] { tick(m_list->currentItem()); });
    const auto switchFigure = [this] {
        m_plot->resetView();
        showFigure();
    };
    for (const Segmented* control : {m_view, m_kind})
        connect(control, &Segmented::changed, this, switchFigure);
    for (const QComboBox* box : {m_measure, m_first, m_second})
        connect(box, &QComboBox::activated, this, switchFigure);
    connect(&m_task, &Task::failed, this, [this](const QString& failure) {
        showResults({});
        emit this->workspace().message({failure, true});
    });
}

void ComparePage::layOut()
{
    m_list->setAccessibleName("Profiles");
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setSelectionMode(QAbstractItemView::SingleSelection);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::None);
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    m_table->fitHeightToRows();
    for (QComboBox* box : {m_first, m_second})
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_operands = panel(row({{m_first, 1}, plainLabel("minus", "muted"), {m_second, 1}}));

    QWidget* figure = card(
        column({row({m_view, stretch, m_kind, m_measure, plotTools(m_plot)}), m_operands, {m_plot, 1}}, 6));
    m_right->addWidget(
        card(column({new EmptyState("compare", "Tick two or more profiles",
                                    "Text against random tokens, a base model against its tuned "
                                    "one, or one training step against another.")})));
    m_right->addWidget(panel(column({m_warnings, {figure, 1}, tableCard(m_table)}, gutter)));
    QWidget* list = card(column({plainLabel("Profiles", "heading"), {m_list, 1}, new ProgressRow(m_task)}));

    m_stack->addWidget(
        nothingToShow(workspace(), "compare", "Comparing takes two profiles",
                      "Profile one model on text and on random tokens, or two models on the same "
                      "text."));
    m_stack->addWidget(split("compare", Qt::Horizontal, {list, 2}, {m_right, 7}));
    setLayout(
        column({pageHeading("Compare", "Curves overlaid, depth plots, and the difference of two fields."),
                {m_stack, 1}},
               gutter));
}

void ComparePage::listProfiles()
{
    std::erase_if(m_files, [this](const auto& file) { return !workspace().entry(file); });
    m_list->clear();
    for (const LibraryEntry& entry : workspace().contents().entries) {
        if (entry.kind != EntryKind::Profile)
            continue;
        auto* item = new QListWidgetItem(textOf(entry.title + '\n' + entry.input), m_list);
        item->setData(Qt::UserRole, textOf(entry.file.native()));
        item->setToolTip(plainTip(item->text() + '\n' + pathText(entry.file)));
        item->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable);
        item->setCheckState(std::ranges::count(m_files, entry.file) > 0 ? Qt::Checked : Qt::Unchecked);
    }
    m_stack->setCurrentIndex(m_list->count() >= 2 ? 1 : 0);
    load();
}

void ComparePage::tick(QListWidgetItem* item)
{
    if (!item)
        return;
    const std::filesystem::path file = item->data(Qt::UserRole).toString().toStdString();
    const bool wasTicked = std::erase(m_files, file) > 0;
    if (!wasTicked)
        m_files.push_back(file);
    item->setCheckState(wasTicked ? Qt::Unchecked : Qt::Checked);
    load();
}

void ComparePage::load()
{
    m_task.start(
        [files = m_files, known = m_results](const Job& job) { return analyseAll(files, known, job); },
        [this](Results results) {
            if (results != m_results)
                showResults(std::move(results));
        });
}

void ComparePage::showResults(Results results)
{
    m_table->setRowCount(0);
    m_results = std::move(results);
    m_titles = toldApart(comparedOf(m_results), [](const Profile& profile) { return profile.title(); });
    m_table->setRowCount(static_cast<int>(m_results.size()));
    m_right->setCurrentIndex(m_results.size() >= 2 ? 1 : 0);
    for (QComboBox* box : {m_first, m_second}) {
        box->clear();
        for (std::size_t index = 0; index < m_results.size(); ++index)
            box->addItem(textOf(m_titles[index] + "  ·  " + describeInput(m_results[index]->profile.input)));
    }
    m_second->setCurrentIndex(1);
    showFigure();
}

void ComparePage::showFigure()
{
    m_plot->setFigure({});
    if (m_results.size() < 2)
        return;
    const auto view = static_cast<CompareView>(m_view->current());
    m_kind->setVisible(view == CompareView::Curves);
    m_measure->setVisible(view != CompareView::Curves);
    m_operands->setVisible(view == CompareView::Difference);

    const std::vector<Compared> compared =
        comparedOf(view == CompareView::Difference
                       ? Results{m_results[m_first->currentIndex()], m_results[m_second->currentIndex()]}
                       : m_results);
    const Measure measure = allMeasures()[m_measure->currentIndex()];
    const CurveKind kind = view == CompareView::Curves ? static_cast<CurveKind>(m_kind->current())
                                                       : quantityOf(measure).curve.value_or(CurveKind::Pairs);
    m_warnings->setLines(comparisonWarnings(compared, kind));
    const QString failure = failureOf([&] {
        m_plot->setFigure(view == CompareView::Curves  ? compareFigure(compared, kind)
                          : view == CompareView::Depth ? depthFigure(compared, measure)
                                                       : differenceFigure(compared[0], compared[1], measure));
    });
    m_plot->setPlaceholder(failure.isEmpty() ? "None of these profiles has such a curve."
                                             : capitalised(failure));
}

} // namespace ga::ui
