#pragma once

#include "core/atlas/measurement.h"

namespace ga {

/// One line for the About box and for every exported atlas figure or table.
constexpr std::string_view atlasCredit =
    "Published γ: Carles Marín (2026), Predicting How Transformers Attend, Zenodo 20314038, CC BY 4.0";

/// Why the summary differs from the publication's.
constexpr std::string_view atlasSummaryNote =
    "The publication gives a median of 0.885 and a top of 1.34. It counts 17 repeated rows, which are left "
    "out here.";

/// For wherever another γ on text meets the published ones. docs/development/validation.md has the
/// measurements.
extern const std::string_view textsDiffer;

const std::vector<AtlasModel>& publishedModels();
const std::vector<Measurement>& publishedMeasurements();

/// The published model with this id or Hugging Face id, in any letter case; null if there is none.
const AtlasModel* findPublishedModel(std::string_view id);

/// The id under which a model is downloaded: "gpt2" is "openai-community/gpt2", and OLMo-7B is its -hf twin.
std::string huggingFaceId(const AtlasModel& model);

} // namespace ga
