#include "ui/pages/atlas/atlas_page.h"

#include "core/atlas/published.h"
#include "core/source/place.h"
#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/atlas/ranking_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/words.h"
#include "ui/pages/atlas/atlas_card.h"
#include "ui/pages/atlas/atlas_filter_bar.h"
#include "ui/pages/atlas/atlas_guide.h"
#include "ui/pages/atlas/predict_panel.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/work/workspace.h"

#include <QGuiApplication>
#include <QStackedWidget>

namespace ga::ui {

namespace {

enum class AtlasView { Ranking, Scatter, Histogram, Curves, Cloud, Pade, TextRandom };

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

} // namespace

AtlasPage::AtlasPage(Workspace& workspace)
    : Page(workspace), m_filter(new AtlasFilterBar), m_refitNotice(new Notice("Refit")),
      m_view(new Segmented("View", {"Ranking", "Scatter", "Histogram", "Curves", "3D cloud", "Against Padé",
                                    "Text vs random"})),
      m_axis(choice("Horizontal axis", {"By θ", "By size"})), m_plot(plotView("Atlas figure")),
      m_table(new DataTable("Measurements", atlasColumns(m_shown))), m_answer(new Prose({}, "lead")),
      m_guide(new AtlasGuide(workspace)), m_predict(new PredictPanel), m_card(new AtlasCard(workspace)),
      m_side(new QStackedWidget)
{
    layOut();
    connectViews();
    applyFilter();
}

void AtlasPage::layOut()
{
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::Many);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_answer->setAccessibleName("The answer");
    QPushButton* back = linkButton("Back to the published values");
    m_refitNotice->addButton(back);
    connect(back, &QPushButton::clicked, this, [this] { setRefit({}); });

    m_side->addWidget(scrolled(m_guide));
    m_side->addWidget(m_card);
    m_side->addWidget(scrolled(m_predict));
    m_side->setMinimumWidth(300);

    QWidget* figure = card(column({row({{m_answer, 1}, m_axis, plotTools(m_plot)}), {m_plot, 1}}, 2));
    QWidget* views = split("atlas-table", Qt::Vertical, {figure, 7}, {tableCard(m_table), 3});
    setLayout(column({row({plainLabel("Atlas", "title"), stretch, m_view}),
                      m_filter,
                      m_refitNotice,
                      {split("atlas-card", Qt::Horizontal, {views, 7}, {card(column({m_side})), 3}), 1}},
                     10));
}

void AtlasPage::connectViews()
{
    const auto selectAmong = [this](const auto& ids) {
        std::vector<std::string> keys(ids.size());
        std::ranges::transform(ids, keys.begin(), [this](int id) { return m_shown[id].key; });
        select(keys);
    };
    const auto switchFigure = [this] {
        m_plot->resetView();
        showFigure();
        select(m_selected);
    };
    connect(&workspace(), &Workspace::changed, this, &AtlasPage::applyFilter);
    connect(&workspace(), &Workspace::measurementWanted, this, &AtlasPage::reveal);
    connect(&workspace(), &Workspace::predictionWanted, this, [this](const ModelReference& model) {
        emit wanted();
        m_view->setCurrent(static_cast<int>(AtlasView::Pade));
        m_predict->setModel(model);
    });
    connect(m_filter, &AtlasFilterBar::changed, this, [this] {
        m_plot->resetView();
        applyFilter();
    });
    connect(m_filter, &AtlasFilterBar::searchEnded, this, [this] {
        if (m_shown.empty())
            return;
        select({m_shown[m_table->rows().front()].key});
        if (m_table->isVisible())
            m_table->setFocus();
        else
            m_plot->setFocus();
    });
    connect(m_view, &Segmented::changed, this, switchFigure);
    connect(m_axis, &QComboBox::currentIndexChanged, this, switchFigure);
    connect(m_predict, &PredictPanel::changed, this, &AtlasPage::showFigure);
    connect(m_plot, &PlotView::selectionChanged, this, selectAmong);
    connect(m_table, &DataTable::picked, this, [this, selectAmong] { selectAmong(m_table->selected()); });
    connect(m_plot, &PlotView::itemActivated, this, &AtlasPage::open);
    connect(m_table, &DataTable::opened, this, &AtlasPage::open);
    connect(m_card, &AtlasCard::ready, this, &AtlasPage::showSide);
    connect(m_card, &AtlasCard::closed, this, [this] { select({}); });
    connect(m_card, &AtlasCard::curvesWanted, this, [this](const std::vector<std::string>& keys) {
        m_selected = keys;
        m_view->setCurrent(static_cast<int>(AtlasView::Curves));
    });
    connect(m_card, &AtlasCard::refitWanted, this, &AtlasPage::setRefit);
    connect(&m_refitting, &Task::failed, m_refitNotice, &Notice::setText);
}

bool AtlasPage::takeDrop(const QStringList& paths)
{
    const QString path = paths.value(0);
    if (!m_predict->isVisible() ||
        (!path.endsWith(".json", Qt::CaseInsensitive) && !looksLikeModel(path.toStdString())))
        return false;
    m_predict->setModel({path.toStdString()});
    return true;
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
    m_guide->setMeasurements(m_shown);
    showFigure();
    select(m_selected);
}

FigurePtr AtlasPage::figure() const
{
    switch (static_cast<AtlasView>(m_view->current())) {
    case AtlasView::Ranking:
        return rankingFigure(m_shown, !m_filter->filter().search.empty());
    case AtlasView::Scatter:
        return scatterFigure(m_shown, m_axis->isVisibleTo(this)
                                          ? static_cast<ScatterAxis>(m_axis->currentIndex())
                                          : ScatterAxis::Parameters);
    case AtlasView::Histogram:
        return histogramFigure(m_shown);
    case AtlasView::Cloud:
        return cloudFigure(m_shown);
    case AtlasView::Pade:
        return markedPadeFigure(m_shown, m_predict->predicted());
    case AtlasView::TextRandom:
        return textRandomFigure(m_shown);
    case AtlasView::Curves:
        break;
    }
    // A search may have hidden the first by the time that the second is picked.
    std::vector<Measurement> picked;
    for (const std::string& key : m_selected) {
        const Measurement* shown = findMeasurement(m_shown, key);
        if (const Measurement* one = shown ? shown : findMeasurement(workspace().atlas(), key))
            picked.push_back(*one);
    }
    return fitFigure(picked);
}

void AtlasPage::showFigure()
{
    const auto view = static_cast<AtlasView>(m_view->current());
    m_axis->setVisible(view == AtlasView::Scatter && std::ranges::any_of(m_shown, [](const Measurement& one) {
                           return one.model.theta > 0;
                       }));
    m_table->parentWidget()->setVisible(view != AtlasView::Ranking);
    m_plot->setFigure(m_shown.empty() ? nullptr : figure());
    m_plot->setPlaceholder(m_shown.empty() ? "No measurement passes this filter. Clear it to see them all."
                           : m_selected.empty() ? "Pick a row below."
                                                : "No curve is published for this measurement.");
    m_answer->setProse(view == AtlasView::Curves
                           ? "Attention against distance. Ctrl and a click on another row overlays its curve."
                       : m_plot->figure() ? m_plot->figure()->info().subtitle
                                          : QString());
}

void AtlasPage::showSide()
{
    m_side->setCurrentIndex(m_view->current() == static_cast<int>(AtlasView::Pade) ? 2
                            : m_plot->selection().empty()                          ? 0
                                                                                   : 1);
}

void AtlasPage::select(std::vector<std::string> keys)
{
    const auto view = static_cast<AtlasView>(m_view->current());
    if (view == AtlasView::Curves && (QGuiApplication::keyboardModifiers() & Qt::ControlModifier) != 0) {
        for (const std::string& hidden : m_selected) {
            if (!findMeasurement(m_shown, hidden) && std::ranges::count(keys, hidden) == 0)
                keys.insert(keys.begin(), hidden);
        }
    }
    m_selected = std::move(keys);
    std::vector<int> ids;
    for (const std::string& key : m_selected) {
        if (const Measurement* shown = findMeasurement(m_shown, key))
            ids.push_back(static_cast<int>(shown - m_shown.data()));
    }
    m_plot->setSelection({ids.begin(), ids.end()});
    m_table->select(ids);
    if (view == AtlasView::Curves)
        showFigure();
    // The card keeps to the published values while the views show refits.
    const Measurement* original =
        ids.empty() ? nullptr : findMeasurement(workspace().atlas(), m_shown[ids.back()].key);
    if (!original || view == AtlasView::Pade) {
        showSide();
        return;
    }
    std::optional<AtlasCard::Row> row;
    for (const ModelGammas& model :
         view == AtlasView::Ranking && !m_refitRange ? gammasByModel(m_shown) : std::vector<ModelGammas>()) {
        if (std::ranges::count(model.keys, original->key) > 0)
            row = {model, m_filter->filter().corpus};
    }
    m_card->setMeasurement(*original, row);
}

void AtlasPage::reveal(const std::string& key)
{
    m_selected = {key};
    if (!findMeasurement(m_shown, key)) {
        m_filter->clear();
        if (!findMeasurement(m_shown, key))
            setRefit({});
    }
    if (m_view->current() == static_cast<int>(AtlasView::Pade))
        m_view->setCurrent(static_cast<int>(AtlasView::Ranking));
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
