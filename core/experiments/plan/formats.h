#pragma once

#include "core/checkpoint/checkpoint.h"
#include "core/experiments/plan/planner.h"

/// The forms in which other programs take a plan. docs/formats.md describes each.
namespace ga {

struct PlanFormat {
    std::string_view name;    ///< as --export takes it
    std::string_view runtime; ///< what loads it
    std::vector<std::string_view> families;
    /// Narrows the rules to what the format can say.
    void (*narrow)(PlanRules& rules);
    /// Returns a sentence on how to load what it wrote.
    std::string (*write)(const CachePlan& plan, const ConfigFile& config, const std::filesystem::path& path);
};

const std::vector<PlanFormat>& planFormats();
const PlanFormat& planFormat(std::string_view name);

/// Why no runtime would load such an export of this model as it is checked; empty if one would.
std::string refusalOf(const PlanFormat& format, const ModelFacts& model, int length);
/// Fails for that reason, or if the model is stored in a form that the runtime does not read.
void checkExport(const PlanFormat& format, const ConfigFile& config, const ModelFacts& model, int length);
/// What to guard before an export is written. Fails if it would replace a file that the user did not name.
std::vector<std::filesystem::path> exportFiles(const std::string& format, const std::filesystem::path& path);

} // namespace ga
