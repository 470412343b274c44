#include "ui/pages/model/fit_panel.h"

#include "core/profile/light_file.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"
#include "ui/work/workspace.h"

#include <QCheckBox>

namespace ga::ui {

namespace {

/// More curves than there are colours could not be told apart.
constexpr int mostOverlaid = seriesInks;

QString detailOf(const HeadResult& head)
{
    QString sink = formatNumber(head.sinkMass, 2);
    if (head.furtherSinkMass >= 0.005)
        sink += " (further sinks " + formatNumber(head.furtherSinkMass, 2) + ')';
    if (std::isfinite(head.learnedSinkMass))
        sink += ", learned " + formatNumber(head.learnedSinkMass, 2);
    if (std::isfinite(head.lastTokenMass))
        sink += " (last token " + formatNumber(head.lastTokenMass, 2) + ')';
    return QString("Sink mass %1 · tail mass %2%3 · mean distance %4 · entropy %5")
        .arg(sink, formatNumber(head.tailMass, 3), head.thinTail() ? " (thin)" : "",
             formatNumber(head.meanDistance, 1), formatNumber(head.entropy, 2));
}

QString detailOf(const Quartiles& gammas)
{
    return QString("The %1 with R² ≥ 0.85: median %2, quartiles %3")
        .arg(counted(gammas.count, "head"), formatNumber(gammas.median, 2),
             intervalText({gammas.lower, gammas.upper}));
}

QString detailOf(const Decay& decay, bool pending)
{
    const auto [ends, over] = shownInterval(decay.ci, decay.ciFit);
    const QString none = pending ? "Finding the interval…" : "No interval";
    return (ends.valid() ? "95% interval " + intervalText(ends) + " over " + textOf(over) : none) +
           " · ΔR² " + formatNumber(decay.fit.deltaR2, 2) + '\n';
}

} // namespace

FitPanel::FitPanel(Workspace& workspace, ProfileSession& session)
    : m_workspace(workspace), m_session(session), m_kind(new Segmented("Curve", {"γ", "Atlas γ"})),
      m_subject(new ElidedLabel("heading")), m_wholeModel(button("Whole model")), m_plot(plotView("Fit")),
      m_detail(new Prose({}, "caption")), m_low(numberBox("Fit from", 1, 1)),
      m_high(numberBox("Fit to", 1, 1)), m_everyDistance(new QCheckBox("Every distance")),
      m_apart(new QCheckBox("Apart")), m_reset(button("Default")), m_keep(button("Keep"))
{
    m_subject->setAccessibleName("Fitted");
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::None);
    m_everyDistance->setAccessibleName("Every distance");
    m_everyDistance->setToolTip("Fit without bins, which lets the far distances outvote the near ones");
    m_apart->setAccessibleName("Apart");
    m_apart->setToolTip("Also draw windowed and full layers apart, and an encoder's left and right");
    m_apart->setChecked(true);
    m_reset->setToolTip("Go back to the default range");
    m_keep->setToolTip("Save this range in the profile, for Compare and the command line too");
    for (QPushButton* link : {m_wholeModel, m_reset, m_keep})
        setRole(link, "link");
    m_rangeRow = panel(row({plainLabel("Fit range", "muted"), m_low, plainLabel("…", "muted"), m_high,
                            m_reset, m_keep, stretch, m_everyDistance},
                           6));
    setLayout(column({row({m_subject, m_wholeModel, stretch, m_apart, m_kind, plotTools(m_plot)}),
                      {m_plot, 1},
                      m_detail,
                      m_rangeRow},
                     6));

    connect(&session, &ProfileSession::refitted, this, &FitPanel::refresh);
    connect(&session, &ProfileSession::opened, m_plot, &PlotView::resetView);
    connect(m_kind, &Segmented::changed, this, [this] {
        m_plot->resetView();
        refresh();
    });
    connect(m_apart, &QCheckBox::clicked, this, &FitPanel::refresh);
    connect(m_wholeModel, &QPushButton::clicked, this, &FitPanel::modelWanted);
    connect(m_plot, &PlotView::rangeDragged, this, [this](int low, int high) { setRange(Range{low, high}); });
    for (const QSpinBox* box : {m_low, m_high})
        connect(box, &QSpinBox::valueChanged, this,
                [this] { setRange(Range{m_low->value(), m_high->value()}); });
    connect(m_everyDistance, &QCheckBox::clicked, this, [this] { setRange(m_session.options().range); });
    connect(m_reset, &QPushButton::clicked, this,
            [this] { setRange(defaultFitRange(*m_session.profile())); });
    connect(m_keep, &QPushButton::clicked, this, &FitPanel::keepRange);
}

void FitPanel::setSelection(const QList<int>& heads)
{
    m_heads = heads;
    // A layer with fewer heads than the others, or none, leaves cells that hold no head.
    m_heads.removeIf(
        [this](int cell) { return !m_session.profile() || !m_session.analysis().headInCell(cell); });
    refresh();
}

void FitPanel::setRange(std::optional<Range> range)
{
    m_session.setOptions({range, m_everyDistance->isChecked() ? Sampling::EveryDistance : Sampling::Binned});
}

void FitPanel::keepRange()
{
    const std::filesystem::path file = m_session.contents().file;
    m_workspace.change([file, range = m_session.analysis().pairs.fit.range] { keepFitRange(file, range); },
                       [this, file] {
                           if (m_session.contents().file == file)
                               m_session.open(file);
                       });
}

void FitPanel::refresh()
{
    if (!m_session.profile())
        return;
    const Analysis& analysis = m_session.analysis();
    m_kind->option(static_cast<int>(CurveKind::Anchored))->setEnabled(analysis.anchored.has_value());
    if (!analysis.anchored)
        m_kind->setCurrent(static_cast<int>(CurveKind::Pairs));
    const auto kind = static_cast<CurveKind>(m_kind->current());
    const QList<int> drawn = m_heads.last(std::min<qsizetype>(m_heads.size(), mostOverlaid));
    m_plot->setFigure(fitFigure(*m_session.contents().analyzer, analysis, kind, drawn, m_session.options(),
                                m_apart->isChecked()));
    m_apart->setVisible(
        !analysis.parts.empty() &&
        (m_heads.empty() || (m_heads.size() == 1 && analysis.parts.back().part == ga::Part::Right)));

    if (m_heads.empty()) {
        m_subject->setText("Mean of all heads");
        m_detail->setProse(detailOf(kind == CurveKind::Pairs ? analysis.pairs : *analysis.anchored,
                                    m_session.awaitsIntervals()) +
                           detailOf(analysis.headGammas));
    } else if (m_heads.size() == 1) {
        const HeadResult& head = *analysis.headInCell(m_heads[0]);
        m_subject->setText("Head " + headText(head.layer, head.head));
        const Decay decay =
            m_session.contents().analyzer->headDecay(head.layer, head.head, kind, m_session.options());
        m_detail->setProse(detailOf(decay, false) + detailOf(head));
    } else {
        m_subject->setText(counted(m_heads.size(), "head"));
        m_detail->setProse(drawn == m_heads ? "Ctrl and a click adds a head, or takes it away."
                                            : QString("Only the last %1 are drawn.").arg(mostOverlaid));
    }
    m_wholeModel->setVisible(!m_heads.empty());
    m_rangeRow->setEnabled(kind == CurveKind::Pairs);
    showRange();
}

void FitPanel::showRange()
{
    const Profile& profile = *m_session.profile();
    const Range range = m_session.analysis().pairs.fit.range;
    const Range widest = widestFitRange(profile);
    const QSignalBlocker lowSilent(m_low);
    const QSignalBlocker highSilent(m_high);
    m_low->setRange(widest.low, widest.high);
    m_high->setRange(widest.low, widest.high);
    m_low->setMaximum(std::max(widest.low, range.high - 1));
    m_high->setMinimum(std::min(widest.high, range.low + 1));
    m_low->setValue(range.low);
    m_high->setValue(range.high);
    m_everyDistance->setChecked(m_session.options().sampling == Sampling::EveryDistance);
    m_reset->setVisible(range != defaultFitRange(profile));
    m_keep->setVisible(m_session.options().range && !isMeasuredPath(m_session.contents().file) &&
                       range != profile.fitRange.value_or(defaultFitRange(profile)));
}

} // namespace ga::ui
