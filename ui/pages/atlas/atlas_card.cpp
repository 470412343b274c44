#include "ui/pages/atlas/atlas_card.h"

#include "core/atlas/published.h"
#include "core/library/standing.h"
#include "core/profile/profile_file.h"
#include "ui/figures/atlas/atlas_marks.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

namespace ga::ui {

namespace {

std::vector<TableColumn> neighbourColumns(const std::vector<Measurement>& nearest)
{
    return {
        {"Nearest neighbours", TableColumn::Kind::Name,
         [&](int id) { return TableCell{textOf(nearest[id].name)}; }},
        {"Atlas γ", TableColumn::Kind::Number, [&](int id) { return numberCell(nearest[id].gamma, 3); }},
        {"Grade", TableColumn::Kind::Text, [&](int id) { return gradeCell(nearest[id].r2); }},
    };
}

/// The model's γ's by source, which `rows` has in the order of the table.
std::vector<TableColumn> sourceColumns(const std::vector<ModelGammas>& rows)
{
    return {
        {"Source", TableColumn::Kind::Name,
         [&](int id) { return TableCell{capitalised(sourceText(rows[id].source))}; }},
        {"Text", TableColumn::Kind::Number, [&](int id) { return numberCell(rows[id].text, 3); }},
        {"Random", TableColumn::Kind::Number, [&](int id) { return numberCell(rows[id].random, 3); }},
    };
}

/// Where the two curves end at different distances, Δγ is not the difference of the γ's above it.
Readout deltaOf(const ModelGammas& gammas)
{
    if (!std::isfinite(gammas.delta()))
        return {"Δγ", std::isfinite(gammas.text - gammas.random) ? "needs runs of one length and range"
                                                                 : "needs both text and random"};
    if (!gammas.range)
        return {"Δγ", formatNumber(gammas.delta(), 3)};
    return {"Δγ", QString("%1 − %2 = %3, with both fitted on d %4")
                      .arg(formatNumber(gammas.text, 3), formatNumber(gammas.random, 3),
                           formatNumber(gammas.delta(), 3), rangeText(*gammas.range))};
}

} // namespace

AtlasCard::AtlasCard(Workspace& workspace)
    : m_workspace(workspace), m_name(new ElidedLabel("heading")), m_origin(new ElidedLabel("caption")),
      m_headline(new Readouts("Selected measurement", Readouts::Look::Strip)), m_trust(new Prose),
      m_curves(linkButton("Show its curves")), m_doubts(new Notice("Doubts", Notice::Tone::Warning)),
      m_standing(new Prose), m_refit(button("Refit the atlas on its distances")),
      m_sources(new DataTable("Side by side", sourceColumns(m_card.bySource))),
      m_gammas(new Readouts("Measurements of the model")),
      m_neighbours(new DataTable("Nearest neighbours", neighbourColumns(m_card.placement.nearest))),
      m_facts(new Readouts("Architecture")), m_open(primaryButton("Open its page")),
      m_measure(primaryButton("Measure it here"))
{
    m_name->setAccessibleName("Selected model");
    m_standing->setAccessibleName("Standing");
    m_trust->setAccessibleName("Trust");
    setRole(m_refit, "link");
    m_neighbours->fitHeightToRows();
    m_sources->fitHeightToRows();

    QWidget* more =
        panel(column({m_gammas, panel(column({m_sources, new Prose(textOf(textsDiffer), "caption")}, 0)),
                      m_neighbours, m_refit, plainLabel("Architecture", "heading"), m_facts},
                     gutter));
    QWidget* body = panel(column(
        {m_headline, m_standing, m_trust, m_doubts, row({unfolder(more), stretch, m_curves}), more, stretch},
        gutter));
    QToolButton* close = iconButton("Close the card", "close");
    setLayout(column(
        {row({{column({m_name, m_origin}, 1), 1}, close}), {scrolled(body), 1}, m_open, m_measure}, 10));

    connect(close, &QToolButton::clicked, this, &AtlasCard::closed);
    connect(m_curves, &QPushButton::clicked, this,
            [this] { emit curvesWanted(m_row ? m_row->model.keys : std::vector{m_measurement.key}); });
    connect(m_open, &QPushButton::clicked, this, [this] { emit m_workspace.profileWanted(profileToOpen()); });
    connect(m_measure, &QPushButton::clicked, this, [this] { emit m_workspace.runWanted({m_card.hubId}); });
    connect(m_refit, &QPushButton::clicked, this, [this] { emit refitWanted(*m_measurement.range); });
    connect(m_neighbours, &DataTable::picked, this, [this] {
        for (const int id : m_neighbours->selected())
            emit m_workspace.measurementWanted(m_card.placement.nearest[id].key);
    });
    connect(m_sources, &DataTable::picked, this, [this] {
        for (const int id : m_sources->selected())
            emit m_workspace.measurementWanted(m_card.bySource[id].keys.at(0));
    });
    connect(&m_task, &Task::failed, m_doubts, &Notice::setText);
}

void AtlasCard::setMeasurement(const Measurement& measurement, const std::optional<Row>& row)
{
    m_task.start(
        [measurement, atlas = m_workspace.atlas()](const Job&) {
            ModelCard card = cardOf(measurement, atlas);
            if (measurement.corpus == Corpus::Text && measurement.length > 0)
                card.unranked = standingOf(loadProfileOutline(measurement.file)).sentence;
            return card;
        },
        [this, measurement, row](ModelCard card) {
            m_row = row;
            showCard(measurement, std::move(card));
        });
}

void AtlasCard::showCard(const Measurement& measurement, ModelCard card)
{

    m_neighbours->setRowCount(0);
    m_sources->setRowCount(0);
    m_measurement = measurement;
    m_card = std::move(card);
    m_neighbours->setRowCount(static_cast<int>(m_card.placement.nearest.size()));
    m_neighbours->setHidden(m_card.placement.nearest.empty());
    m_sources->setRowCount(static_cast<int>(m_card.bySource.size()));
    m_sources->parentWidget()->setVisible(m_card.bySource.size() > 1);

    m_name->setText(textOf(measurement.name));
    m_origin->setText(capitalised(sourceText(measurement.source)) + " · " + textOf(measurement.model.id));
    showHeadline();
    m_doubts->setLines(m_card.doubts);
    showStanding();

    std::vector<Readout> lines;
    lines.reserve(m_card.measurements.size() + 1);
    for (const Measurement& own : m_card.measurements)
        lines.push_back({"Atlas γ on " + textOf(nameOf(own.corpus)),
                         formatNumber(own.gamma, 3) + " (" + gradeText(own.r2) + ')',
                         own.range ? "on d " + rangeText(*own.range) : QString()});
    lines.push_back(deltaOf(m_card.gammas));
    if (const auto [ends, over] = measurement.interval(); ends.valid())
        lines.push_back({"Interval", intervalText(ends),
                         "95% over " + textOf(over) + ", on " + textOf(nameOf(measurement.corpus))});
    m_gammas->setReadouts(lines);
    lines.clear();
    for (const Fact& fact : m_card.facts)
        lines.push_back({textOf(fact.name), textOf(fact.value)});
    m_facts->setReadouts(lines);

    m_open->setVisible(!profileToOpen().empty());
    m_measure->setVisible(m_open->isHidden() && !m_card.hubId.empty());
    emit ready();
}

std::filesystem::path AtlasCard::profileToOpen() const
{
    const LibraryEntry* entry = m_workspace.entry(m_measurement.file);
    if (entry && entry->kind != EntryKind::ImportedTable)
        return entry->file;
    const auto measured = std::ranges::find_if(m_card.elsewhere, [&](const Measurement& one) {
        return one.source == Source::Measured && one.corpus == m_measurement.corpus;
    });
    return m_measurement.source == Source::Published && measured != m_card.elsewhere.end() ? measured->file
                                                                                           : "";
}

void AtlasCard::showHeadline()
{
    const bool mean = m_row && m_row->model.keys.size() > 1;
    double r2 = m_measurement.r2;
    bool anyCurve = !m_measurement.curve.empty();
    for (const Measurement& own : m_card.measurements) {
        if (mean && std::ranges::count(m_row->model.keys, own.key) > 0) {
            r2 = std::fmin(r2, own.r2);
            anyCurve |= !own.curve.empty();
        }
    }
    m_headline->setReadouts({
        mean ? Readout{"Atlas γ", formatNumber(m_row->model.mean, 3),
                       "mean of " + QString::number(m_row->model.keys.size())}
             : Readout{"Atlas γ on " + textOf(nameOf(m_measurement.corpus)),
                       formatNumber(m_measurement.gamma, 3), intervalText(m_measurement.interval().ends)},
        {"Phase", capitalised(phaseText(m_row ? phaseOf(m_row->model.mean) : m_measurement.phase()))},
        {"Grade", capitalised(textOf(gradeName(r2, m_measurement.graded))), mean ? "of the worst" : ""},
    });
    m_trust->setProse(m_measurement.graded ? textOf(describeFit(r2)) : QString());
    m_curves->setVisible(anyCurve);
}

void AtlasCard::showStanding()
{
    m_refit->setVisible(m_measurement.shortRange());
    if (m_row && m_measurement.source == Source::Published) {
        m_standing->setProse(textOf(describeRank(m_row->model, m_row->corpus)));
        return;
    }
    const Placement& placement = m_card.placement;
    const QString corpus = m_measurement.corpus == Corpus::Text ? " on text" : " on random tokens";
    QString standing = textOf(m_card.unranked);
    if (standing.isEmpty())
        standing = percentileText(placement.percentile, placement.count) + corpus + '.';
    if (const auto& own = m_card.placementOnOwnRange)
        standing += QString(" Its range is shorter than the atlas's. Of the %1 curves refitted on %2, it is "
                            "above %3%.")
                        .arg(own->count)
                        .arg(rangeText(*m_measurement.range), formatNumber(own->percentile, 0));
    m_standing->setProse(standing);
}

} // namespace ga::ui
