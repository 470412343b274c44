#pragma once

#include "core/experiments/common/experiment.h"
#include "core/profile/analysis.h"
#include "core/profile/pipeline.h"

#include <mutex>

/// What the module's functions do, without any Python. `arguments` are JSON text.
namespace ga::python {

/// Lets one thread watch and stop the work of another.
class Watch {
public:
    Job job();
    void stop() { m_stop.request_stop(); }
    std::pair<std::string, double> progress();

private:
    std::stop_source m_stop;
    std::mutex m_mutex;
    Progress m_progress;
};

struct Analysed {
    std::shared_ptr<const Profile> profile;
    Analysis analysis;
};

Analysed analysed(std::shared_ptr<const Profile> profile, const std::string& arguments = "{}");
Analysed runProfile(const std::string& arguments, Watch& watch);
ExperimentResult runExperiment(const std::string& name, const std::string& arguments, Watch& watch);

/// An experiment's summary, and a line for each of its own arguments.
std::string helpOf(const std::string& experiment);

} // namespace ga::python
