#include "ui/report/report.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/experiments/common/result_file.h"
#include "core/io/files.h"
#include "core/profile/profile_file.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/phrases.h"
#include "ui/report/html.h"

#include <deque>

namespace ga::ui {
namespace {

namespace fs = std::filesystem;

Section overlayOf(const std::vector<Compared>& profiles)
{
    PrintedTable table{.rows = {{"Profile", "Input", "γ", "Interval", "Atlas γ", "Interval"}}};
    for (const QStringList names = distinctTitles(profiles); const auto& [profile, analysis] : profiles) {
        const Decay anchored = analysis.anchored.value_or(Decay());
        table.rows.push_back({names[std::ssize(table.rows) - 1].toStdString(), describeInput(profile.input),
                              printedNumber(analysis.pairs.fit.gamma, 3),
                              printedRange(analysis.pairs.ci.low, analysis.pairs.ci.high, 2),
                              printedNumber(anchored.fit.gamma, 3),
                              printedRange(anchored.ci.low, anchored.ci.high, 2)});
    }
    Section section{
        .kind = "Overview",
        .title = counted(std::ssize(profiles), "profile") + " side by side",
        .summary = "The higher γ is, the faster attention falls off with distance. Each profile has a "
                   "section of its own below.",
        .notes = comparisonWarnings(profiles, CurveKind::Pairs),
        .figures = {compareFigure(profiles, CurveKind::Pairs), depthFigure(profiles, Measure::Gamma)},
        .tables = {sortable("Profiles", table)}};
    std::erase(section.figures, nullptr);
    return section;
}

} // namespace

std::vector<Section> sectionsOf(const std::vector<fs::path>& files, const Job& job, bool withOwnText)
{
    if (files.size() > limits::reportFiles)
        fail(
            "{} files are past the limit of {} for one report. For many checkpoints, report on their series.",
            files.size(), limits::reportFiles);
    std::vector<Section> sections;
    std::deque<std::pair<Profile, Analysis>> outlines;
    std::vector<Compared> profiles;
    for (const fs::path& file : files) {
        job.report(file.filename().string(),
                   static_cast<double>(sections.size()) / static_cast<double>(files.size()));
        if (isExperimentFile(file) || (file.extension() != profileExtension && !isProfile(file))) {
            sections.push_back(shareableSection(loadExperiment(file), withOwnText));
            continue;
        }
        Profile loaded = loadProfile(file);
        const bool quotes = withOwnText || (loaded.input.kind == InputKind::Text && !isPrivate(loaded.input));
        Excerpts excerpts = quotes ? std::move(loaded.excerpts) : Excerpts();
        auto& [profile, analysis] = outlines.emplace_back(shareable(std::move(loaded)), Analysis());
        profile.excerpts = std::move(excerpts);
        sections.push_back(sectionOf(profile, {job.stop}));
        analysis = analyseBriefly(profile);
        profile.layers.clear();
        profiles.push_back({profile, analysis});
    }
    if (profiles.size() > 1)
        sections.insert(sections.begin(), overlayOf(profiles));
    return sections;
}

Section shareableSection(const ExperimentResult& result, bool withOwnText)
{
    json::value root = savedJson(result, Audience::Anyone);
    if (const json::object whole = experimentJson(result); withOwnText && whole.contains("excerpts"))
        root.get_object()["excerpts"] = whole.at("excerpts");
    return sectionOf(result.experiment().read(JsonView(root, "the result")));
}

void checkReportName(const fs::path& path)
{
    const QString extension = textOf(path.extension().string()).toLower();
    if (extension != ".html" && extension != ".htm")
        fail("{}: a report is a web page. End the name in .html.", path.string());
}

void writeReport(const std::vector<Section>& sections, const QString& title, const fs::path& path)
{
    checkReportName(path);
    writeAtomically(path, reportHtml(sections, title).toStdString());
}

} // namespace ga::ui
