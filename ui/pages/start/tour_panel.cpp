#include "ui/pages/start/tour_panel.h"

#include "core/library/measured.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/map/map_figure.h"
#include "ui/pages/model/token_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

namespace ga::ui {

namespace {

QWidget* litSentence()
{
    const auto map = std::make_shared<const AttentionMap>(exampleMap());
    auto* text = new TokenText;
    auto* looks = new ElidedLabel("heading");
    looks->setContentsMargins(14, 18, 0, 0);
    setRole(text, "large");
    looks->setAccessibleName("Where it looks");
    QObject::connect(text, &TokenText::described, looks, &QLabel::setText);
    text->setMap(map);
    text->setQuery(map->query);
    PlotView* plot = plotView("Tour map");
    plot->setTitleShown(false);
    plot->setSelecting(PlotView::Selecting::None);
    plot->setFigure(mapFigure(*map, false));
    QObject::connect(plot, &PlotView::itemHovered, text, [text, map](int cell) {
        if (cell != noItem)
            text->setQuery(cell / static_cast<int>(map->tokens.size()));
    });
    return panel(row({{column({looks, {text, 1}}), 1}, {plot, 1}}, gutter));
}

} // namespace

TourPanel::TourPanel()
    : m_title(plainLabel({}, "heading")), m_count(plainLabel({}, "muted")), m_text(new Prose),
      m_skip(linkButton("Skip the tour")), m_back(button("Back")), m_next(primaryButton("Next")),
      m_field(plotView("Tour field")), m_fit(plotView("Tour fit"))
{
    m_title->setAccessibleName("Tour stop");
    m_text->setAccessibleName("Tour");
    for (PlotView* plot : {m_field, m_fit}) {
        plot->setTitleShown(false);
        plot->setCaptionShown(false);
    }
    m_fit->setSelecting(PlotView::Selecting::None);
    m_sentence = litSentence();
    m_plots = panel(row({{m_field, 1}, {m_fit, 1}}, gutter));
    m_plots->hide();
    setLayout(column(
        {row({m_title, m_count, stretch, m_skip, m_back, m_next}), m_text, {m_sentence, 1}, {m_plots, 1}},
        6));
    setEnabled(false);

    connect(&m_session, &ProfileSession::opened, this, [this] {
        m_stops = tourOf(*m_session.contents().analyzer, m_session.analysis());
        setEnabled(true);
        showStop(0);
    });
    connect(&m_session, &ProfileSession::refitted, this, [this] { showHead(m_cell); });
    connect(&m_session, &ProfileSession::failed, m_text, &Prose::setProse);
    connect(m_field, &PlotView::selectionChanged, this,
            [this](const QList<int>& cells) { showHead(cells.value(0, m_cell)); });
    connect(m_field, &PlotView::itemActivated, this, &TourPanel::left);
    connect(m_fit, &PlotView::rangeDragged, this,
            [this](int low, int high) { m_session.setOptions({Range{low, high}}); });
    connect(m_skip, &QPushButton::clicked, this, [this] { emit left(m_cell); });
    connect(m_back, &QPushButton::clicked, this, [this] { showStop(m_index - 1); });
    connect(m_next, &QPushButton::clicked, this, [this] {
        if (m_index + 1 < std::ssize(m_stops))
            showStop(m_index + 1);
        else
            emit left(m_cell);
    });
}

void TourPanel::showEvent(QShowEvent*)
{
    if (!m_session.profile())
        m_session.open(firstExample);
}

void TourPanel::showStop(int index)
{
    m_index = index;
    const TourStop& stop = m_stops[index];
    const bool last = index + 1 == std::ssize(m_stops);
    m_title->setText(stop.title);
    m_count->setText(QString("A tour of GPT-2, %1 of %2").arg(index + 1).arg(m_stops.size()));
    m_text->setProse(stop.text);
    m_back->setEnabled(index > 0);
    m_next->setText(last ? "Explore it yourself" : "Next");
    m_skip->setHidden(last);
    m_sentence->setVisible(index == 0);
    m_plots->setVisible(index > 0);
    m_session.setOptions({}); // the words are of the default range
    showHead(stop.cell);
}

void TourPanel::showHead(int cell)
{
    m_cell = cell;
    const Analysis& analysis = m_session.analysis();
    m_field->setFigure(fieldFigure(*m_session.profile(), analysis, m_stops[m_index].measure));
    m_field->setSelection({cell});
    m_fit->setFigure(
        fitFigure(*m_session.contents().analyzer, analysis, CurveKind::Pairs, {cell}, m_session.options()));
}

} // namespace ga::ui
