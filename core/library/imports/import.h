#pragma once

#include "core/atlas/measurement.h"
#include "core/io/audience.h"
#include "core/profile/field.h"

namespace ga {

/// Measurements that were made elsewhere.
struct Import {
    std::string origin; ///< the name of the file that they came from
    std::string label;  ///< the user's name for it; may be empty
    std::string annotation;
    std::string created; ///< ISO 8601, UTC
    std::vector<Measurement> measurements;
    std::optional<Field> field;     ///< each head's anchored γ, from a γ-field file
    std::vector<std::string> notes; ///< what had to be assumed or left out
    std::string originPath;         ///< where that file was, by which a corrected version of it is known

    /// The label, or else a lone measurement's model, or else the origin.
    const std::string& title() const;
};

/// Sets a measurement's model and name: the atlas's facts if it knows the id, under the θ and the position
/// scheme that the import gives.
void identify(Measurement& measurement, const std::string& id, double theta,
              std::optional<PositionScheme> position = {});

/// Reads a result or γ-field file of the atlas author's tool, or a CSV table. Fails if it holds no γ.
Import readImport(const std::filesystem::path& path);

/// Of every number and name that was imported, and not of when, from where, or under what label.
std::string digestOf(const Import& import);

constexpr int importFormat = 1;
constexpr std::string_view importExtension = ".gamma-import";

/// The form in which the library keeps an import; docs/formats.md describes it.
void saveImport(const Import& import, const std::filesystem::path& path,
                Audience audience = Audience::Anyone);
Import loadImport(const std::filesystem::path& path);

} // namespace ga
