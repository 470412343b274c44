#pragma once

#include "ui/report/section.h"

/// One web page that needs no network, and holds no token ids and no local paths.
namespace ga::ui {

/// Each file is a profile or a saved result. Several profiles get one more section, which overlays them.
/// Passages are only of the built-in text, unless `withOwnText`.
std::vector<Section> sectionsOf(const std::vector<std::filesystem::path>& files, const Job& job,
                                bool withOwnText = false);
/// Of a result that need not have been saved.
Section shareableSection(const ExperimentResult& result, bool withOwnText = false);

/// Fails unless it ends in .html.
void checkReportName(const std::filesystem::path& path);
/// It paints the figures, and so belongs on the main thread. The title may be empty.
void writeReport(const std::vector<Section>& sections, const QString& title,
                 const std::filesystem::path& path);

} // namespace ga::ui
