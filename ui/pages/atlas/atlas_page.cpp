#include "ui/pages/atlas/atlas_page.h"

#include "core/atlas/published.h"
#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/atlas/atlas_marks.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/pages/atlas/atlas_card.h"
#include "ui/pages/atlas/atlas_filter_bar.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/work/workspace.h"

#include <QStackedWidget>

namespace ga::ui {

namespace {

enum class AtlasView { Scatter, Histogram, Cloud, Pade, TextRandom };

std::vector<TableColumn> atlasColumns(const std::vector<Measurement>& shown)
{
    using enum TableColumn::Kind;
    return {
        {"Model", Name, [&](int id) { return TableCell{textOf(shown[id].name)}; }},
        {"Corpus", Text,
         [&](int id) {
             const QString corpus = textOf(nameOf(shown[id].corpus));
             if (shown[id].source == Source::Measured)
                 return TableCell{corpus + ", measured"};
             return shown[id].source == Source::Mine ? TableCell{corpus + ", yours", {}, currentTheme().mine}
                                                     : TableCell{corpus};
         }},
        {"Atlas γ", Number, [&](int id) { return numberCell(shown[id].gamma, 3); }},
        {"Interval", Number,
         [&](int id) {
             const Interval ends = shown[id].interval().ends;
             return TableCell{intervalText(ends) + (shown[id].ci.valid() ? " seq." : ""), ends.width()};
         }},
        {"R²", Number, [&](int id) { return numberCell(shown[id].r2, 3); }},
        {"Grade", Text, [&](int id) { return gradeCell(shown[id].graded ? shown[id].r2 : noValue); }},
        {"Phase", Text, [&](int id) { return TableCell{phaseText(shown[id].phase())}; }},
        {"θ", Number,
         [&](int id) { return TableCell{wholeText(shown[id].model.theta), shown[id].model.theta}; }},
        {"Range", Number,
         [&](int id) {
             const std::optional<Range>& range = shown[id].range;
             return range ? TableCell{rangeText(*range), range->high} : numberCell(noValue, 0);
         }},
    };
}

QString outOf(int part, int whole)
{
    return QString("%1 of %2").arg(part).arg(whole);
}

} // namespace

AtlasPage::AtlasPage(Workspace& workspace)
    : Page(workspace), m_filter(new AtlasFilterBar),
      m_summary(new Readouts("Summary", Readouts::Look::Strip)), m_refitNotice(new Notice("Refit")),
      m_view(new Segmented("View", {"Scatter", "Histogram", "3D cloud", "Against Padé", "Text vs random"})),
      m_axis(choice("Horizontal axis", {"By θ", "By size"})), m_plot(plotView("Atlas figure")),
      m_table(new DataTable("Measurements", atlasColumns(m_shown))), m_details(new Readouts("In view")),
      m_summaryNote(new Prose), m_card(new AtlasCard(workspace)), m_side(new QStackedWidget)
{
    layOut();
    connectViews();
    applyFilter();
}

void AtlasPage::layOut()
{
    m_plot->setTitleShown(false);
    m_plot->setPlaceholder("No measurement passes this filter. Clear it to see them all.");
    QPushButton* back = button("Back to the published values");
    setRole(back, "link");
    m_refitNotice->addButton(back);
    connect(back, &QPushButton::clicked, this, [this] { setRefit({}); });

    m_side->addWidget(scrolled(panel(column(
        {plainLabel("In view", "heading"),
         m_details,
         m_summaryNote,
         new Prose(textOf(atlasSummaryNote), "caption"),
         {new EmptyState("atlas", "Pick a model",
                         "Click a point or a row for its curves, its facts and its nearest neighbours."),
          1},
         new Prose(textOf(atlasCredit), "caption")},
        10))));
    m_side->addWidget(m_card);
    m_side->setMinimumWidth(290);

    QWidget* figure = card(column({row({m_view, stretch, m_axis, plotTools(m_plot)}), {m_plot, 1}}, 4));
    QWidget* views = split("atlas-table", Qt::Vertical, {figure, 7}, {tableCard(m_table), 3});
    setLayout(column({row({{pageHeading("Atlas", "How fast attention falls off with distance: the atlas γ of "
                                                 "each model."),
                            1},
                           m_summary}),
                      m_filter,
                      m_refitNotice,
                      {split("atlas-card", Qt::Horizontal, {views, 7}, {card(column({m_side})), 3}), 1}},
                     10));
}

void AtlasPage::connectViews()
{
    const auto selectAmong = [this](const auto& ids) { select(ids.empty() ? "" : m_shown[ids.back()].key); };
    const auto switchFigure = [this] {
        m_plot->resetView();
        showFigure();
    };
    connect(&workspace(), &Workspace::changed, this, &AtlasPage::applyFilter);
    connect(&workspace(), &Workspace::measurementWanted, this, &AtlasPage::reveal);
    connect(m_filter, &AtlasFilterBar::changed, this, &AtlasPage::applyFilter);
    connect(m_filter, &AtlasFilterBar::searchEnded, this, [this] {
        if (m_shown.empty())
            return;
        select(m_shown[m_table->rows().front()].key);
        m_table->setFocus();
    });
    connect(m_view, &Segmented::changed, this, switchFigure);
    connect(m_axis, &QComboBox::currentIndexChanged, this, switchFigure);
    connect(m_plot, &PlotView::selectionChanged, this, selectAmong);
    connect(m_table, &DataTable::picked, this, [this, selectAmong] { selectAmong(m_table->selected()); });
    connect(m_plot, &PlotView::itemActivated, this, &AtlasPage::open);
    connect(m_table, &DataTable::opened, this, &AtlasPage::open);
    connect(m_card, &AtlasCard::ready, this,
            [this] { m_side->setCurrentIndex(m_plot->selection().empty() ? 0 : 1); });
    connect(m_card, &AtlasCard::refitWanted, this, &AtlasPage::setRefit);
    connect(&m_refitting, &Task::failed, m_refitNotice, &Notice::setText);
}

void AtlasPage::setRefit(std::optional<Range> range)
{
    m_refitting.start(
        [range](const Job&) {
            return range ? refittedOn(publishedMeasurements(), *range) : std::vector<Measurement>();
        },
        [this, range](std::vector<Measurement> refitted) {
            m_refitRange = range;
            m_refitted = std::move(refitted);
            m_refitNotice->setText(range ? QString("The %1 published curves that cover distances %2 are "
                                                   "refitted on them. Only yours stand beside them.")
                                               .arg(m_refitted.size())
                                               .arg(rangeText(*range))
                                         : QString());
            applyFilter();
        });
}

void AtlasPage::applyFilter()
{
    std::vector<Measurement> all = workspace().atlas();
    m_filter->setFamilies(familiesOf(all));
    if (m_refitRange) {
        all = filtered(all, {.source = Source::Mine});
        all.insert(all.begin(), m_refitted.begin(), m_refitted.end());
    }
    m_table->setRowCount(0);
    m_shown = filtered(all, m_filter->filter());
    m_table->setRowCount(static_cast<int>(m_shown.size()));
    showSummary();
    showFigure();
    select(m_selected);
}

void AtlasPage::showFigure()
{
    const auto view = static_cast<AtlasView>(m_view->current());
    m_axis->setVisible(view == AtlasView::Scatter);
    if (m_shown.empty()) {
        m_plot->setFigure({});
        return;
    }
    switch (view) {
    case AtlasView::Scatter:
        return m_plot->setFigure(scatterFigure(m_shown, static_cast<ScatterAxis>(m_axis->currentIndex())));
    case AtlasView::Histogram:
        return m_plot->setFigure(histogramFigure(m_shown));
    case AtlasView::Cloud:
        return m_plot->setFigure(cloudFigure(m_shown));
    case AtlasView::Pade:
        return m_plot->setFigure(padeFigure(m_shown));
    case AtlasView::TextRandom:
        return m_plot->setFigure(textRandomFigure(m_shown));
    }
}

void AtlasPage::showSummary()
{
    const std::vector<Measurement> headline = headlineOf(m_shown);
    const AtlasSummary summary = summarise(headline);
    const bool apart = headline.size() < m_shown.size();
    const QString source = apart ? sourceText(headline[0].source) : QString();
    m_summaryNote->setProse(
        (mixesTexts(m_shown) ? textOf(textsDiffer) + ' ' : QString()) +
        (apart ? "The figures here and above are of the " + source + " rows alone." : QString()));
    m_summaryNote->setHidden(m_summaryNote->prose().isEmpty());
    m_summary->setReadouts({
        {"Models", QString::number(summary.models)},
        {"Measurements", QString::number(summary.measurements)},
        {"Median γ", formatNumber(summary.modelGamma.median, 3)},
        {"In Phase A", outOf(summary.modelsInPhaseA, summary.models)},
        {"Good fits", outOf(summary.goodFits, summary.measurements)},
    });
    m_details->setReadouts({
        {"On text", QString::number(summary.text)},
        {"On random tokens", QString::number(summary.random)},
        {"Models with both", QString::number(summary.modelsWithBoth)},
        {"Models' mean γ", intervalText({summary.modelGamma.lowest, summary.modelGamma.highest})},
        {"Median R²", formatNumber(summary.r2.median, 3)},
        {"Intervals that span 1", outOf(summary.undecided, summary.intervals)},
    });
}

void AtlasPage::select(std::string key)
{
    m_selected = std::move(key);
    const Measurement* shown = findMeasurement(m_shown, m_selected);
    const int index = shown ? static_cast<int>(shown - m_shown.data()) : 0;
    m_plot->setSelection(shown ? QList{index} : QList<int>());
    m_table->select(shown ? std::vector{index} : std::vector<int>());
    // The card keeps to the published values while the views show refits.
    if (const Measurement* original = shown ? findMeasurement(workspace().atlas(), m_selected) : nullptr)
        m_card->setMeasurement(*original);
    else
        m_side->setCurrentIndex(0);
}

void AtlasPage::reveal(const std::string& key)
{
    m_selected = key;
    if (!findMeasurement(m_shown, m_selected)) {
        m_filter->clear();
        if (!findMeasurement(m_shown, m_selected))
            setRefit({});
    }
    emit wanted();
    select(m_selected);
}

void AtlasPage::open(int index)
{
    const LibraryEntry* entry = workspace().entry(m_shown[index].file);
    if (entry && entry->kind != EntryKind::ImportedTable)
        emit workspace().profileWanted(entry -> file);
}

} // namespace ga::ui
