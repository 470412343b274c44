#include "ui/pages/model/map_panel.h"

#include "core/base/limits.h"
#include "ui/figures/map/map_figure.h"
#include "ui/figures/words.h"
#include "ui/pages/model/download.h"
#include "ui/pages/model/token_text.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/widgets/progress_row.h"

#include <QCheckBox>
#include <QPlainTextEdit>
#include <QShortcut>

namespace ga::ui {

namespace {

/// It repeats a name, which is what sets an induction head off. It is model-written, and long enough for its
/// first sentence's sinks to be found.
constexpr auto firstText =
    "The keeper of Skerry Vane lit the lamp at dusk. Ships that passed Skerry Vane never "
    "saw the keeper, but they steered by the lamp. Each morning she climbed the stairs, trimmed the wick and "
    "wrote the weather in a book that nobody read. "
    "In winter the supply boat came late or not at all, and she lived on oats, salt fish and what the garden "
    "had left. "
    "When the harbour board wrote that the lamp would be replaced by a machine, she put the letter under the "
    "teapot, "
    "climbed the stairs, and lit the lamp of Skerry Vane at dusk.";

} // namespace

MapPanel::MapPanel(ProfileSession& session, JobQueue& engine)
    : m_session(session), m_text(new QPlainTextEdit(firstText)), m_layer(numberBox("Layer", 0, 0)),
      m_head(numberBox("Head", 0, 0)), m_sink(new QCheckBox("Show the sinks")),
      m_notice(new Notice("Map notice")), m_tokens(new TokenText),
      m_title(new ElidedLabel("heading", "Attention map")), m_plot(plotView("Attention map")),
      m_view(new Segmented("Map view", {"One head", "All heads"})), m_all(plotView("All maps")),
      m_task(engine)
{
    m_title->setAccessibleName("Mapped head");
    m_text->setAccessibleName("Text to map");
    m_text->setPlaceholderText(QString("Type or paste up to %1 tokens of text").arg(limits::mapTokens));
    m_text->setTabChangesFocus(true);
    m_text->setAcceptDrops(false);
    m_sink->setAccessibleName("Show the sinks");
    m_sink->setToolTip(termsTip("sink"));
    m_tokens->setPlaceholderText("The map's tokens appear here."); // Qt does not wrap it
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::None);
    m_plot->setPlaceholder("Choose a head and compute its map. This runs the model on your text.");
    m_all->setTitleShown(false);
    m_all->setPlaceholder("Compute the map to see every head on your text.");
    m_all->hide();
    QPushButton* run = primaryButton("Compute the map");
    run->setToolTip("Ctrl+Enter");
    auto* looks = new ElidedLabel("muted", "Hover a token to see where it looks.");
    looks->setAccessibleName("Where it looks");

    // What comes and goes is beside the map, and keeps its room, so that no control moves under the pointer.
    ProgressRow* progress = ProgressRow::cancellable(m_task);
    QSizePolicy policy = progress->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    progress->setSizePolicy(policy);
    QWidget* input = card(column({
        {m_text, 1},
        row({plainLabel("Layer", "muted"), m_layer, plainLabel("Head", "muted"), m_head, stretch, run}),
    }));
    QWidget* lit = card(column({plainLabel("Where a token looks", "heading"), {m_tokens, 1}, looks}, 4));
    QWidget* tools = plotTools(m_plot);
    QWidget* map = card(
        column({row({m_view, {m_title, 1}, m_sink, tools}), m_notice, {m_plot, 1}, {m_all, 1}, progress}, 4));
    QWidget* texts = split("map-text", Qt::Vertical, {input, 2}, {lit, 3});
    setLayout(column({split("map", Qt::Horizontal, {texts, 2}, {map, 3})}));

    connect(&session, &ProfileSession::opened, this, &MapPanel::showFile);
    connect(run, &QPushButton::clicked, this, &MapPanel::compute);
    connect(new QShortcut({"Ctrl+Return"}, this), &QShortcut::activated, run, &QPushButton::click);
    for (const QSpinBox* box : {m_layer, m_head})
        connect(box, &QSpinBox::valueChanged, this,
                [this] { emit headChosen(m_layer->value() * m_session.headsPerLayer() + m_head->value()); });
    connect(m_text, &QPlainTextEdit::textChanged, this, [this] {
        m_passage.reset();
        m_all->setFigure(nullptr);
    });
    connect(m_view, &Segmented::changed, this, [this, tools](int all) {
        for (QWidget* ofOne : std::initializer_list<QWidget*>{m_plot, m_sink, tools})
            ofOne->setVisible(all == 0);
        m_all->setVisible(all == 1);
        showView();
    });
    connect(m_all, &PlotView::itemClicked, this, [this](int id) {
        emit headChosen(id);
        m_view->setCurrent(0);
        compute();
    });
    connect(m_sink, &QCheckBox::toggled, this, [this] { showResult(m_result); });
    connect(m_tokens, &TokenText::described, looks, &QLabel::setText);
    connect(m_plot, &PlotView::itemHovered, this, [this](int cell) {
        if (cell == noItem || !m_result.map)
            return;
        m_tokens->setQuery(cell / static_cast<int>(m_result.map->tokens.size()));
        m_tokens->scrollToQuery();
    });
    connect(&m_task, &Task::failed, this, [this](const QString& failure) {
        showResult({});
        m_notice->setTone(Notice::Tone::Error);
        m_notice->setText(failure);
    });
}

void MapPanel::showFile(bool another)
{
    m_passage.reset();
    if (!another)
        return;
    m_task.cancel();
    m_all->setFigure(nullptr);
    showResult({});
    const QSignalBlocker silent(this);
    m_layer->setMaximum(std::max(0, m_session.analysis().layers - 1));
    m_head->setMaximum(std::max(0, m_session.analysis().headsPerLayer - 1));
}

void MapPanel::setHead(int id)
{
    {
        const QSignalBlocker silent(this);
        m_layer->setValue(id / m_session.headsPerLayer());
        m_head->setValue(id % m_session.headsPerLayer());
    }
    m_all->setSelection({id});
    follow();
}

void MapPanel::showPassage(const Example& example)
{
    const Excerpt key = m_session.profile()->excerpts.at(example.sequence, example.key);
    const Excerpt query = m_session.profile()->excerpts.at(example.sequence, example.query);
    const auto whole = [](const Excerpt& one) { return textOf(one.before + one.token + one.after); };
    constexpr int overlapping = 8;
    m_view->setCurrent(0);
    m_text->setPlainText(std::abs(example.query - example.key) < overlapping
                             ? whole(query)
                             : whole(key) + " …" + whole(query));
    m_passage = example;
    compute();
}

/// The weights are at hand if there is a map, so the thumbnails then follow by themselves.
void MapPanel::showView()
{
    if (m_view->current() == 0)
        showResult(m_result);
    else
        m_title->setText("Click a head to open it");
    if (m_view->current() == 1 && !m_all->figure() && m_result.map)
        compute();
}

void MapPanel::computeAll(const MapRequest& request)
{
    m_task.start([request](const Job& job) { return computeThumbnails(request, job); },
                 [this](const MapThumbnails& all) {
                     m_all->setFigure(thumbnailsFigure(all, m_session.contents().title));
                     m_notice->setTone(Notice::Tone::Note);
                     m_notice->setLines(all.notes);
                 });
}

void MapPanel::showEvent(QShowEvent*)
{
    follow();
}

void MapPanel::follow()
{
    const AttentionMap* map = m_result.map.get();
    const bool stale = map && (map->layer != m_layer->value() || map->head != m_head->value());
    if (isVisible() && m_view->current() == 0 && (stale || m_task.isRunning()))
        compute();
}

void MapPanel::compute()
{
    withWeights(this, m_session, [this] { start(); });
}

void MapPanel::start()
{
    m_layer->interpretText();
    m_head->interpretText();
    MapRequest request = mapRequestFor(*m_session.profile());
    request.text = m_text->toPlainText().toStdString();
    request.layer = m_layer->value();
    request.head = m_head->value();
    if (m_view->current() == 1) {
        computeAll(request);
        return;
    }
    if (const Input& input = m_session.profile()->input; m_passage && !input.ids.empty()) {
        const auto first = input.ids.begin() + std::ptrdiff_t{m_passage->sequence} * input.length;
        request.sequence.assign(first, first + input.length);
        request.example = *m_passage;
    }
    m_task.start(
        [request](const Job& job) {
            const auto map = std::make_shared<const AttentionMap>(computeAttentionMap(request, job));
            return Result{map, mapFigure(*map, true), mapFigure(*map, false)};
        },
        [this](Result result) { showResult(std::move(result)); });
}

void MapPanel::showResult(Result result)
{
    if (!result.map || !m_result.map || result.map->tokens != m_result.map->tokens)
        m_plot->resetView();
    m_result = std::move(result);
    m_plot->setFigure(m_sink->isChecked() ? m_result.withSink : m_result.withoutSink);
    m_title->setText(m_result.map ? "Head " + headText(m_result.map->layer, m_result.map->head)
                                  : "Attention map");
    m_tokens->setMap(m_result.map);
    if (m_result.map)
        m_tokens->setQuery(m_result.map->query);
    m_tokens->setSinkShown(m_sink->isChecked());
    m_notice->setTone(Notice::Tone::Note);
    m_notice->setLines(m_result.map ? m_result.map->notes : std::vector<std::string>());
}

} // namespace ga::ui
