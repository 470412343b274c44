#pragma once

#include "core/compare/snapshots.h"
#include "core/experiments/series/series.h"
#include "core/experiments/series/shelf.h"
#include "core/profile/same_input.h"

namespace ga {

/// Measures the checkpoints of one series, each as a series of one point. The first sets the input and the
/// fit range for all.
class StepMeasurer {
public:
    StepMeasurer(const SeriesRequest& request, const std::string& name)
        : m_request(request.profile), m_text(request.profile.input), m_shelf(request, name)
    {
    }

    SeriesResult measure(const Snapshot& snapshot, const Job& job);
    /// How the last step was measured otherwise than the first, such that they cannot be joined; or empty.
    const std::string& clash() const { return m_clash; }
    bool tokensDiffer() const { return m_tokensDiffer; }
    /// What is to be said of the steps so far.
    std::vector<std::string> notes() const;

private:
    SeriesResult ofProfile(const Profile& profile);
    SeriesResult ofModel(const Snapshot& snapshot, const Job& job);
    Input inputFor(ModelSource& source, const Job& job);
    std::string keyOf(ModelSource& source, const Input& input, const Job& job) const;
    /// The first becomes the one to compare with.
    void compare(const Profile& profile);

    ProfileRequest m_request;
    std::optional<InputRequest> m_text; ///< what makes the first step's input
    ProfileShelf m_shelf;
    std::optional<Profile> m_first; ///< without its curves
    std::optional<Range> m_range;
    std::vector<std::string> m_inputNotes;
    std::string m_keepingFailure;
    std::string m_clash;
    bool m_tokensDiffer = false;
    int m_resumed = 0;
};

} // namespace ga
