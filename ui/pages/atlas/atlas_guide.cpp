#include "ui/pages/atlas/atlas_guide.h"

#include "core/atlas/card.h"
#include "core/atlas/published.h"
#include "core/library/measured.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

namespace ga::ui {

AtlasGuide::AtlasGuide(Workspace& workspace)
    : m_phases(new Prose), m_figures(new Readouts("Summary")), m_note(new Prose({}, "caption"))
{
    constexpr double leastCoarse = 0.85;
    m_phases->setAccessibleName("The phases");
    auto* trust =
        new Prose(textOf(describeFit(leastCoarse)) + " Above 0.95 it is good, and below 0.85 poor.");
    trust->setAccessibleName("How far to trust a fit");
    QPushButton* sweep = linkButton("See θ change within one model");
    connect(sweep, &QPushButton::clicked, this,
            [&workspace] { emit workspace.experimentWanted(sweptExample, "sweep", false); });
    const auto topic = [](const QString& title, const Part& text) {
        return column({plainLabel(title, "heading"), text}, 2);
    };
    QWidget* more = panel(column({m_figures, m_note}));
    setLayout(column(
        {topic("Far or near", m_phases),
         topic("What was learned", new Prose("An untrained model has the uniform baseline's γ, which is in "
                                             "Phase A too. Only the distance from it was learned.")),
         topic("How far to trust a fit", trust),
         topic("Does θ set γ?",
               column({new Prose("Across models, θ comes with all else that differs."), sweep}, 2)),
         row({unfolder(more, "More figures"), stretch}), more, stretch,
         new Prose(textOf(atlasCredit), "caption")},
        10));
}

void AtlasGuide::setMeasurements(std::span<const Measurement> shown)
{
    constexpr qsizetype mostNamed = 6;
    const std::vector<Measurement> headline = headlineOf(shown);
    QStringList near;
    for (const ModelGammas& model : rankingOf(headline, false)) {
        if (phaseOf(model.mean) != Phase::A)
            near << textOf(model.name);
    }
    m_phases->setProse("Below γ = 1, in Phase A, a model looks far. Above it, in Phase B, it stays near" +
                       (near.empty() || near.size() > mostNamed ? QString() : ": " + near.join(", ")) + '.');

    const AtlasSummary summary = summarise(headline);
    const auto outOf = [](int part, int whole) { return QString("%1 of %2").arg(part).arg(whole); };
    m_figures->setReadouts({
        {"Measurements", QString::number(summary.measurements)},
        {"On text", QString::number(summary.text)},
        {"On random tokens", QString::number(summary.random)},
        {"Good fits", outOf(summary.goodFits, summary.measurements)},
        {"Intervals that span 1", outOf(summary.undecided, summary.intervals)},
    });
    m_note->setProse((mixesTexts(shown) ? textOf(textsDiffer) + ' ' : QString()) + textOf(atlasSummaryNote));
}

} // namespace ga::ui
