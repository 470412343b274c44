#include "core/experiments/series/step.h"

#include "core/base/error.h"
#include "core/experiments/common/repeats.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/common/stored.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/version.h"
#include "core/outputs/guard.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"
#include "core/profile/sinks.h"

#include <QStandardPaths>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr int keptDigits = 5;

Decay withoutCurve(const Decay& decay)
{
    Decay brief{
        .kind = decay.kind, .uniformGamma = decay.uniformGamma, .ci = decay.ci, .graded = decay.graded};
    brief.fit = {PowerLaw(decay.fit), decay.fit.range, {}, {}, decay.fit.deltaR2};
    return brief;
}

/// A damaged file only costs the time to measure again.
std::optional<SeriesResult> keptStep(const fs::path& file)
try {
    const ExperimentResult kept = loadExperiment(file);
    return kept.experiment().words().name == "series" ? std::optional(kept.as<SeriesResult>()) : std::nullopt;
} catch (const Error&) {
    return {};
}

bool isProfileOf(const fs::path& file, const SeriesResult& step, const Input& input)
{
    if (!isProfile(file))
        return false;
    const Profile saved = loadProfileOutline(file);
    return saved.identity.fingerprint == step.points[0].fingerprint && saved.input.digest == input.digest &&
           saved.run.sinks == step.provenance.sinks;
}

} // namespace

SeriesResult StepMeasurer::measure(const Snapshot& snapshot, const Job& job)
{
    SeriesResult step;
    if (snapshot.profile.empty()) {
        step = ofModel(snapshot, job);
    } else {
        const Profile profile = loadProfile(snapshot.profile);
        if (!m_input) {
            m_input = profile.input;
            m_range = profile.fitRange;
        }
        m_tokensDiffer |= profile.input.ids != m_input->ids;
        step = ofProfile(profile);
    }
    step.points.resize(1);
    step.points[0].step = *snapshot.step;
    step.points[0].name = snapshot.name;
    m_range = m_range.value_or(step.points[0].pairs.fit.range);
    return step;
}

SeriesResult StepMeasurer::ofProfile(const Profile& profile)
{
    const Analysis analysis = analyseBriefly(profile, m_request.fitRange ? m_request.fitRange : m_range);
    SeriesResult step{.provenance = provenanceOf(profile), .layers = profile.model.layers};
    SeriesPoint point{.fingerprint = profile.identity.fingerprint, .pairs = withoutCurve(analysis.pairs)};
    if (analysis.anchored)
        point.anchored = withoutCurve(*analysis.anchored);
    for (const HeadResult& head : analysis.heads) {
        step.heads.push_back({head.layer, head.head});
        point.heads.push_back({stored::rounded(head.pairs.gamma, keptDigits),
                               stored::rounded(head.pairs.r2, 3), head.thinTail()});
    }
    step.points = {std::move(point)};
    return step;
}

/// Named after all that decides the result. A commit stands for its weights, which then need not be
/// downloaded.
fs::path StepMeasurer::keptFileOf(ModelSource& source, const Job& job) const
{
    const bool pinned = !source.commit().empty() && source.identitySoFar().base.empty();
    const Range range = m_request.fitRange.value_or(m_range.value_or(Range()));
    const std::string key =
        formatted("{}\n{}\n{} {} {} {} {} {}:{} {}", programVersion(),
                  pinned ? source.name() + '@' + source.commit() : source.identity(job).fingerprint,
                  m_input->digest, m_input->length, m_request.input.seed, m_request.anchorWidth,
                  nameOf(m_request.engine.precision), range.low, range.high, nameOf(m_request.sinks));
    return fs::path(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString()) /
           "gamma-atlas" / "series" / (Hash().add(key).hex() + ".json");
}

SeriesResult StepMeasurer::ofModel(const Snapshot& snapshot, const Job& job)
{
    ModelSource source(snapshot.model, job);
    if (!m_input) {
        ProfileRun run(source, m_request, job);
        m_input = run.input(job);
        m_inputNotes = run.inputNotes();
    }
    ProfileRun shared(source, m_request, job);
    shared.useInput(*m_input);
    const fs::path kept = keptFileOf(source, job);
    const fs::path file = m_profiles / formatted("step-{}{}", *snapshot.step, profileExtension);
    if (std::optional<SeriesResult> step = keptStep(kept);
        step && (m_profiles.empty() || isProfileOf(file, *step, *m_input))) {
        ++m_resumed;
        step->provenance.model = withoutConfig(source.identitySoFar());
        step->provenance.model.fingerprint = step->points[0].fingerprint;
        return *step;
    }
    if (!m_profiles.empty())
        checkOutputs({{file}});

    const Profile profile = shared.profile(job.step(0, 0.85));
    if (!m_profiles.empty())
        saveProfile(profile, file);
    SeriesResult step = ofProfile(profile);
    if (!profile.model.encoder) {
        const std::vector<RepeatScores> scores =
            scoreRepeats(source, m_request, job.step(0.85, 1, "Repeats: "));
        for (std::size_t head = 0; head < scores.size(); ++head)
            step.points[0].heads[head].induction = stored::rounded(std::min(scores[head].back(), 1.0), 3);
    }
    try {
        makeFolder(kept.parent_path());
        saveExperiment(step, kept);
    } catch (const Error& failure) {
        m_keepingFailure = failure.what();
    }
    return step;
}

std::vector<std::string> StepMeasurer::notes() const
{
    std::vector<std::string> notes = m_inputNotes;
    if (m_tokensDiffer)
        notes.emplace_back(
            "The profiles are not all of the same tokens, so the input may be the cause of a change.");
    if (m_resumed > 0)
        notes.push_back(
            formatted("{} of the checkpoints had been measured before, and were not run again.", m_resumed));
    if (!m_keepingFailure.empty())
        notes.push_back("This run could not have been resumed. " + m_keepingFailure);
    return notes;
}

} // namespace ga
