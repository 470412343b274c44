#pragma once

#include "core/experiments/series/series.h"

namespace ga {

/// The folder in which a series keeps its profiles. If that has another run's, these go into a folder inside
/// it.
class ProfileShelf {
public:
    ProfileShelf(const SeriesRequest& request, std::string name);

    /// Whether a step's profile is there already, or is not wanted. `profile` needs no curves.
    bool has(std::int64_t step, const Profile& profile);
    void keep(std::int64_t step, Profile& profile);
    /// Where they went, if not where they were asked for.
    std::string note() const;

private:
    std::filesystem::path placeOf(std::int64_t step, const Profile& profile);

    std::filesystem::path m_asked;
    std::filesystem::path m_folder;
    Audience m_audience;
    std::string m_name;
    std::string m_origin; ///< where the checkpoints lie
    std::string m_mark;   ///< a hash of that, and of how the first was measured
};

} // namespace ga
