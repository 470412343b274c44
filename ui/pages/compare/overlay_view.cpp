#include "ui/pages/compare/overlay_view.h"

#include "core/profile/profile_file.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/words.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/plot_tools.h"

#include <QFileInfo>

namespace ga::ui {
namespace {

std::vector<Compared> comparedOf(const Outlines& results)
{
    std::vector<Compared> compared;
    for (const auto& result : results)
        compared.push_back({result->profile, result->analysis});
    return compared;
}

std::vector<TableColumn> resultColumns(const Outlines& results, const std::vector<std::string>& titles)
{
    using enum TableColumn::Kind;
    const auto pairs = [&](int id) -> PowerLaw { return results[id]->analysis.pairs.fit; };
    return {
        {"Profile", Name, [&](int id) { return TableCell{textOf(titles[id])}; }},
        {"Input", Text, [&](int id) { return TableCell{textOf(describeInput(results[id]->profile.input))}; }},
        {"γ", Number, [pairs](int id) { return numberCell(pairs(id).gamma, 3); }},
        {"Interval", Number, [&](int id) { return TableCell{intervalText(results[id]->analysis.pairs.ci)}; }},
        {"Grade", Text,
         [&, pairs](int id) {
             return gradeCell(results[id]->analysis.pairs.graded ? pairs(id).r2 : noValue);
         }},
        {"Range", Number,
         [&](int id) { return TableCell{rangeText(results[id]->analysis.pairs.fit.range)}; }},
    };
}

} // namespace

Outlines outlinesOf(const std::vector<std::filesystem::path>& files, const Outlines& known, const Job& job)
{
    Outlines outlines;
    for (const std::filesystem::path& file : files) {
        const QDateTime modified = QFileInfo(file).lastModified();
        const auto kept = std::ranges::find_if(known, [&](const auto& outline) {
            return outline->file == file && outline->modified == modified;
        });
        if (kept != known.end()) {
            outlines.push_back(*kept);
            continue;
        }
        job.report("Fitting " + file.stem().string(), double(outlines.size()) / double(files.size()));
        auto outline = std::make_shared<Outline>(file, modified, loadProfile(file));
        Profile& profile = outline->profile;
        outline->analysis = analyseBriefly(profile);
        profile.layers.clear();
        profile.sequencePairs = std::vector<float>();
        profile.input.ids = std::vector<std::int32_t>();
        outlines.push_back(std::move(outline));
    }
    return outlines;
}

OverlayView::OverlayView()
    : m_warnings(new Notice("Warnings", Notice::Tone::Warning)),
      m_kind(new Segmented("Curve", {"γ", "Atlas γ"})), m_measure(choice("Quantity")),
      m_plot(plotView("Comparison")),
      m_table(new DataTable("Compared profiles", resultColumns(m_outlines, m_titles)))
{
    for (const Measure measure : allMeasures()) {
        if (measure <= Measure::Entropy && measure != Measure::IntervalWidth &&
            measure != Measure::AnchoredIntervalWidth)
            m_measure->addItem(textOf(quantityOf(measure).name), static_cast<int>(measure));
    }
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::None);
    m_plot->setPlaceholder("None of these profiles has such a curve.");
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    m_table->fitHeightToRows();
    QWidget* figure = card(column({row({m_kind, m_measure, stretch, plotTools(m_plot)}), {m_plot, 1}}, 6));
    setLayout(column({m_warnings, {figure, 1}, tableCard(m_table)}, gutter));
    connect(m_kind, &Segmented::changed, this, &OverlayView::showFigure);
    connect(m_measure, &QComboBox::activated, this, &OverlayView::showFigure);
}

void OverlayView::setOutlines(Outlines outlines, bool byDepth)
{
    if (outlines == m_outlines && byDepth == m_byDepth)
        return;
    m_table->setRowCount(0);
    m_outlines = std::move(outlines);
    m_byDepth = byDepth;
    m_titles = toldApart(comparedOf(m_outlines), [](const Profile& profile) { return profile.title(); });
    m_table->setRowCount(static_cast<int>(m_outlines.size()));
    showFigure();
}

void OverlayView::showFigure()
{
    m_kind->setVisible(!m_byDepth);
    m_measure->setVisible(m_byDepth);
    const std::vector<Compared> compared = comparedOf(m_outlines);
    const auto measure = static_cast<Measure>(m_measure->currentData().toInt());
    const CurveKind kind = m_byDepth ? quantityOf(measure).curve.value_or(CurveKind::Pairs)
                                     : static_cast<CurveKind>(m_kind->current());
    m_warnings->setLines(comparisonWarnings(compared, kind));
    m_plot->setFigure(m_byDepth ? depthFigure(compared, measure) : compareFigure(compared, kind));
    m_plot->resetView();
}

} // namespace ga::ui
