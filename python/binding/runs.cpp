#include "python/binding/runs.h"

#include "core/hub/settings.h"
#include "core/outputs/guard.h"
#include "core/profile/extension.h"
#include "python/binding/arguments.h"

namespace ga::python {

Job Watch::job()
{
    return {m_stop.get_token(), [this](const Progress& progress) {
                const std::scoped_lock lock(m_mutex);
                if (!progress.finding)
                    m_progress = progress;
            }};
}

std::pair<std::string, double> Watch::progress()
{
    const std::scoped_lock lock(m_mutex);
    return {m_progress.stage, m_progress.fraction};
}

Analysed analysed(std::shared_ptr<const Profile> profile, const std::string& arguments)
{
    Arguments given("refit", arguments);
    const FitOptions options{given.range("fit_range"), given.take("every_distance").flagOr(false)
                                                           ? Sampling::EveryDistance
                                                           : Sampling::Binned};
    Analysis analysis = Analyzer(profile).fitWithIntervals(options);
    return {std::move(profile), std::move(analysis)};
}

Analysed runProfile(const std::string& arguments, Watch& watch)
{
    Arguments given("profile", arguments);
    ProfileRequest request;
    const JsonView extended = given.take("extend");
    given.fill({&request.model, &request.engine, &request, extended ? "that of the profile" : ""});
    request.thetaScale = given.positive("theta_scale", 1);
    request.until = given.positive("until", 0);
    request.fitRange = given.range("fit_range");
    request.curvesOnly = given.take("curves_only").flagOr(false);
    given.checkAllTaken();
    if (extended)
        request = extensionOf(expandHome(extended.text()), request);

    return analysed(std::make_shared<const Profile>(profileModel(request, watch.job())));
}

ExperimentResult runExperiment(const std::string& name, const std::string& arguments, Watch& watch)
{
    const Setup setup = experimentNamed(name).setUp();
    Arguments given(name, arguments);
    given.fill(setup.settings);
    given.checkAllTaken();
    checkOutputs(filesOf(setup.settings));
    ExperimentResult result = setup.run(watch.job());
    setup.deliver(result);
    return result;
}

std::string helpOf(const std::string& experiment)
{
    const Setup setup = experimentNamed(experiment).setUp();
    std::string help = experimentNamed(experiment).words().summary + ".\n";
    for (const Setting& setting : setup.settings.own)
        help += formatted("\n{}: {}", argumentOf(setting.flag), setting.help);
    return help +
           (setup.settings.profile
                ? "\n\nIt also takes the arguments of profile() for the model, the input and the engine."
                : "");
}

} // namespace ga::python
