#include "core/experiments/series/step.h"

#include "core/base/error.h"
#include "core/compare/estimates.h"
#include "core/corpus/sequences.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/common/stored.h"
#include "core/io/files.h"
#include "core/io/memo.h"
#include "core/io/version.h"
#include "core/model/backend.h"
#include "core/model/families/families.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"
#include "core/profile/role_scorer.h"
#include "core/profile/sinks.h"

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

/// What a γ depends on beside the model, in words. The precision is the one that was really used.
std::array<std::pair<std::string_view, std::string>, 6> conditionsOf(const Profile& profile)
{
    const RunFacts& run = profile.run;
    return {{{"sinks", profile.firstSinkOnly() ? "the first token only" : "all"},
             {"θ scales", formatted("{:g}", run.thetaScale)},
             {"anchor widths", std::to_string(run.anchorWidth)},
             {"precisions", run.precision},
             {"kinds of input", std::string(nameOf(profile.input.kind))},
             {"lengths", std::to_string(profile.input.length)}}};
}

} // namespace

void StepMeasurer::compare(const Profile& profile)
{
    if (!m_first)
        m_first = {
            .identity = profile.identity, .input = profile.input, .run = profile.run, .label = profile.label};
    const auto first = conditionsOf(*m_first);
    const auto own = conditionsOf(profile);
    const bool sameInput = sameTokens(profile.input, m_first->input);
    if (const auto [one, other] = std::ranges::mismatch(first, own); one != first.end())
        m_clash = formatted("their {} differ ({} and {})", one->first, one->second, other->second);
    else if (!sameInput && profile.input.description != m_first->input.description)
        m_clash = formatted("their texts differ ({} and {})", m_first->input.description,
                            profile.input.description);
    m_tokensDiffer |= !sameInput;
}

SeriesResult StepMeasurer::measure(const Snapshot& snapshot, const Job& job)
{
    SeriesResult step;
    if (snapshot.profile.empty()) {
        step = ofModel(snapshot, job);
    } else {
        const Profile profile = loadProfile(snapshot.profile);
        if (!m_first) {
            m_text = requestOf(profile, m_request.input);
            m_request.anchorWidth = profile.run.anchorWidth;
            m_range = profile.fitRange;
        }
        step = ofProfile(profile);
        compare(profile);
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
                               stored::rounded(head.pairs.r2, 3), head.thinTail(),
                               stored::rounded(head.roleScores.back(), 3)});
    }
    const std::optional<Range> anchored = point.anchored && point.anchored->fit.valid()
                                              ? std::optional(point.anchored->fit.range)
                                              : std::nullopt;
    const Estimates estimates = estimateModel(profile, {analysis.pairs.fit.range, anchored}).numbers;
    for (const auto& [refits, estimate] :
         {std::pair(&point.refits, estimates[0]), {&point.anchoredRefits, estimates[1]}}) {
        if (std::ranges::all_of(estimate.refits, [](double gamma) { return std::isfinite(gamma); }))
            *refits = estimate.refits;
    }
    step.points = {std::move(point)};
    return step;
}

Input StepMeasurer::inputFor(ModelSource& source, const Job& job)
{
    if (m_first)
        return readLike(*m_first, m_text, source, job).input;
    ProfileRun run(source, m_request, job);
    Input input = run.input(job);
    input.spelling = spellingOf(input, source.tokenizerIfAny(job));
    m_inputNotes = run.inputNotes();
    return input;
}

/// All that decides the result. A commit stands for its weights, which then need not be downloaded.
std::string StepMeasurer::keyOf(ModelSource& source, const Input& input, const Job& job) const
{
    const bool pinned = !source.commit().empty() && source.identitySoFar().base.empty();
    std::string key = pinned ? source.name() + '@' + source.commit() : source.identity(job).fingerprint;
    for (const std::string& note : source.config().notes)
        key += note;
    const std::vector<std::int32_t> repeats =
        repeatedTokens(describeModel(source.config()).facts, mostRoleSequences, source, m_request.input.seed,
                       job)
            .ids;
    key.append(reinterpret_cast<const char*>(repeats.data()), repeats.size() * sizeof(std::int32_t));
    std::vector<std::string> notes;
    const std::unique_ptr<Backend> backend = makeBackend(m_request.engine, notes);
    const Range range = m_request.fitRange.value_or(m_range.value_or(Range()));
    return formatted("{} refits\n{}\n{}\n{} {} {} {} {} {}:{} {}\n{} {} {}", programVersion(), key,
                     source.identitySoFar().config, input.digest, input.length, input.seed,
                     m_request.anchorWidth, m_request.thetaScale, range.low, range.high,
                     nameOf(m_request.sinks), static_cast<int>(m_request.engine.device), backend->name(),
                     nameOf(backend->precision()));
}

SeriesResult StepMeasurer::ofModel(const Snapshot& snapshot, const Job& job)
{
    ModelSource source(snapshot.model, job);
    const Input input = inputFor(source, job);
    const fs::path kept = memoFile("series", keyOf(source, input, job));
    // Weights in the cache can be edited, so those that are there have the last word.
    if (std::optional<SeriesResult> step = keptStep(kept);
        step && (!source.hasWeights() || source.identity(job).fingerprint == step->points[0].fingerprint)) {
        Provenance& made = step->provenance;
        Profile outline{.identity = source.identitySoFar(),
                        .input = input,
                        .run = {.anchorWidth = m_request.anchorWidth,
                                .thetaScale = m_request.thetaScale,
                                .device = made.device,
                                .precision = made.precision,
                                .programVersion = made.programVersion,
                                .created = made.created,
                                .sinks = m_request.sinks},
                        .notes = made.notes};
        outline.identity.fingerprint = made.model.fingerprint;
        outline.identity.sampledFingerprint = made.model.sampledFingerprint;
        if (m_shelf.has(*snapshot.step, outline)) {
            ++m_resumed;
            made = provenanceOf(outline); // the model and the text may now go by other names
            compare(outline);
            return *step;
        }
    }

    ProfileRun run(source, m_request, job);
    run.useInput(input);
    Profile profile = run.profile(job);
    if (m_first && !m_first->run.inputFlags.empty()) {
        profile.run.inputFlags = m_first->run.inputFlags;
        profile.run.protocol = m_first->run.protocol;
    }
    m_shelf.keep(*snapshot.step, profile);
    SeriesResult step = ofProfile(profile);
    try {
        makePrivateFolder(kept.parent_path());
        saveExperiment(step, kept, Audience::Owner);
    } catch (const Error& failure) {
        m_keepingFailure = failure.what();
    }
    compare(profile);
    return step;
}

std::vector<std::string> StepMeasurer::notes() const
{
    std::vector<std::string> notes = m_inputNotes;
    if (m_tokensDiffer)
        notes.emplace_back(
            "The steps did not all read the same tokens, so the sample may be the cause of a small change.");
    if (const std::string moved = m_shelf.note(); !moved.empty())
        notes.push_back(moved);
    if (m_resumed > 0)
        notes.push_back(
            formatted("{} of the checkpoints had been measured before, and were not run again.", m_resumed));
    if (!m_keepingFailure.empty())
        notes.push_back("This run could not have been resumed. " + m_keepingFailure);
    return notes;
}

} // namespace ga
