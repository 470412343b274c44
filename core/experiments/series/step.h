#pragma once

#include "core/compare/snapshots.h"
#include "core/experiments/series/series.h"

namespace ga {

class ModelSource;

/// Measures the checkpoints of one series, each as a series of one point. The first sets the tokens and the
/// fit range for all.
class StepMeasurer {
public:
    explicit StepMeasurer(const SeriesRequest& request)
        : m_request(request.profile), m_profiles(request.profiles)
    {
    }

    SeriesResult measure(const Snapshot& snapshot, const Job& job);
    /// What is to be said of the steps so far.
    std::vector<std::string> notes() const;

private:
    SeriesResult ofProfile(const Profile& profile);
    SeriesResult ofModel(const Snapshot& snapshot, const Job& job);
    std::filesystem::path keptFileOf(ModelSource& source, const Job& job) const;

    ProfileRequest m_request;
    std::filesystem::path m_profiles;
    std::optional<Input> m_input;
    std::optional<Range> m_range;
    std::vector<std::string> m_inputNotes;
    std::string m_keepingFailure;
    bool m_tokensDiffer = false;
    int m_resumed = 0;
};

} // namespace ga
