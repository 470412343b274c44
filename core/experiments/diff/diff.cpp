#include "core/experiments/diff/diff.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/compare/movement.h"
#include "core/compare/snapshots.h"
#include "core/experiments/common/statistics.h"
#include "core/io/files.h"
#include "core/model/engine.h"
#include "core/model/model.h"
#include "core/profile/command.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"
#include "core/profile/same_input.h"
#include "core/profile/wording.h"

#include <algorithm>

namespace ga {
namespace {

/// A or B. A model is resolved at once, so that neither is measured if the other would be refused.
class Operand {
public:
    Operand(const std::string& name, const ProfileRequest& request, const Job& job, Need need)
    {
        const Snapshot snapshot = snapshotOf(name, request.model);
        if (snapshot.profile.empty()) {
            m_source.emplace(snapshot.model, job, need);
            m_run.emplace(*m_source, request, job);
        } else if (need == Need::Weights) {
            m_profile = loadProfile(snapshot.profile);
        }
    }

    bool isModel() const { return m_run.has_value(); }
    const Profile& profile() const { return m_profile; }
    double seconds() const { return m_run ? m_run->plan().estimate.seconds : 0; }
    const ModelFacts& facts() const { return m_run ? m_run->facts() : m_profile.model; }
    ModelSource& source() { return *m_source; }
    /// Each sequence's, if the model was run here and can predict.
    const std::vector<double>& losses() const { return m_losses; }
    /// Null unless the model was run after record().
    Recording* recording() { return m_recording ? &*m_recording : nullptr; }
    /// The input of that run.
    const Input& input() const { return m_input; }
    /// `other` decides with this model how many sequences there is room for.
    void record(const ModelFacts& other) { m_other = other; }

    /// A saved profile's model, on its tokens. The profile stays as it is.
    void runAgain(ProfileRequest request, const Job& job)
    {
        if (isModel())
            return;
        ModelSource& source = m_source.emplace(referenceTo(m_profile.identity), job);
        if (changeSince(m_profile.identity, m_profile.run.created, source, job) == Change::Certain)
            fail("{}: the model's weights or config have changed since this profile was made. Profile it "
                 "again.",
                 source.name());
        const Input input = readLike(m_profile, requestOf(m_profile, request.input), source, job).input;
        if (!sameTokens(input, m_profile.input))
            fail("{}: its tokens could not be made again, as the text or the tokenizer is another.",
                 m_profile.title());
        request.input = {.kind = InputKind::Random, .length = input.length, .sequences = input.sequences};
        request.thetaScale = m_profile.run.thetaScale;
        ProfileRun again(source, request, job);
        again.useInput(input);
        run(again, request.thetaScale, job);
    }

    /// Null unless it is a model with a chat template.
    std::shared_ptr<const TextFormat> chatFormat(const Job& job)
    {
        const bool chats =
            m_source && m_source->tokenizerIfAny(job) && !m_source->textFormat(job).chatTemplate.empty();
        return chats ? std::make_shared<const TextFormat>(m_source->textFormat(job)) : nullptr;
    }

    void measure(const ProfileRequest& request, const Job& job)
    {
        if (m_run)
            m_profile = run(m_run.emplace(*m_source, request, job), request.thetaScale, job);
    }

    /// On the other's tokens, or else on the same text.
    void measureLike(const Operand& other, ProfileRequest request, const Job& job)
    {
        const Profile& first = other.profile();
        const std::optional<InputRequest> text =
            other.isModel() ? request.input : requestOf(first, request.input);
        Reading reading = readLike(first, text, *m_source, job);
        request.anchorWidth = first.run.anchorWidth;
        m_run.emplace(*m_source, request, job).useInput(std::move(reading.input));
        m_profile = run(*m_run, request.thetaScale, job);
        m_profile.run.inputFlags = first.run.inputFlags;
        std::ranges::copy(reading.shared && other.isModel() ? other.m_run->inputNotes() : reading.notes,
                          std::back_inserter(m_profile.notes));
        if (!sameTokens(m_profile.input, first.input))
            m_profile.notes.emplace_back(
                first.input.ids.empty()
                    ? "The profile's tokens could not be made again: the text or the tokenizer is another."
                    : "One model cannot read the other's tokens, so each read an input of its own.");
    }

private:
    Profile run(ProfileRun& measurement, double thetaScale, const Job& job)
    {
        measurement.checkTokenizer(job);
        m_input = measurement.input(job);
        if (m_other) {
            const InputShape shape{m_input.length, m_input.sequences};
            m_recording.emplace(std::min(Recording::sequencesFor(measurement.facts(), shape),
                                         Recording::sequencesFor(*m_other, shape)));
            measurement.watchScores([this](int layer, int sequence, const AttentionTask& task) {
                m_recording->add(layer, sequence, task);
            });
        }
        measurement.takeLossOfEach();
        auto [profile, nextTokens] = measurement.measure(thetaScale, {}, job);
        if (profile.loss)
            m_losses = sequenceLosses(nextTokens);
        return std::move(profile);
    }

    std::optional<ModelFacts> m_other;
    std::optional<Recording> m_recording;
    Input m_input;
    std::vector<double> m_losses;
    std::optional<ModelSource> m_source;
    std::optional<ProfileRun> m_run;
    Profile m_profile;
};

void checkNames(const DiffRequest& request)
{
    if (request.names.size() != 2)
        fail("a diff takes two profiles or models.");
}

DiffResult resultOf(const Profile& a, const Profile& b, std::optional<Range> range, const Job& job)
{
    const Analysis none;
    const std::vector<std::string> names = distinctNames({{a, none}, {b, none}});
    DiffResult result{provenanceOf(b),
                      {names[0], a.identity.fingerprint, provenanceOf(a).input},
                      {names[1], b.identity.fingerprint, provenanceOf(b).input},
                      diffProfiles(a, b, range, job)};
    result.provenance.created = timestamp();
    std::vector<std::string>& notes = result.provenance.notes;
    notes = std::exchange(result.diff.notes, {});
    for (const std::string& note : a.notes)
        notes.push_back(std::ranges::count(b.notes, note) > 0 ? note : "A: " + note);
    for (const std::string& note : b.notes) {
        if (std::ranges::count(a.notes, note) == 0)
            notes.push_back("B: " + note);
    }
    return result;
}

bool haveSameHeads(const ModelFacts& a, const ModelFacts& b)
{
    return a.encoder == b.encoder &&
           std::ranges::equal(a.layerFacts, b.layerFacts, {}, &LayerFacts::heads, &LayerFacts::heads);
}

/// From every sequence if both models were run here, and otherwise from the profiles' own checks.
Shift lossShift(const Operand& a, const Operand& b)
{
    if (!a.losses().empty() && !b.losses().empty())
        return {.a = meanOf(a.losses()), .b = meanOf(b.losses()), .ci = effectOf(a.losses(), b.losses()).ci};
    return a.profile().loss && b.profile().loss ? Shift{a.profile().loss->nats, b.profile().loss->nats}
                                                : Shift();
}

void explainMovement(DiffResult& result, Operand& a, Operand& b, const DiffRequest& request, const Job& job)
{
    std::vector<std::string>& notes = result.provenance.notes;
    for (const Recording* recording : {a.recording(), b.recording()}) {
        if (!recording->failure().empty()) {
            notes.push_back(
                formatted("What moved was not measured, as the cache could not hold the queries and keys: {}",
                          recording->failure()));
            return;
        }
    }
    const Input& input = a.input();
    const ThreadCount threads(request.profile.engine.threads);
    result.explained = addMovement(result.diff, *a.recording(), *b.recording(), input,
                                   job.step(0, request.control ? 0.15 : 1));
    if (const int sequences = a.recording()->sequences(); sequences < input.sequences)
        notes.push_back(formatted("What moved is measured on the first {} of the {} sequences.", sequences,
                                  input.sequences));
    constexpr int draws = 2;
    for (int draw = 0; request.control && draw < draws; ++draw) {
        const Checkpoint tensors = randomlyChanged(a.source().tensors(job), b.source().tensors(job),
                                                   Random(input.seed + draw).next());
        Model changed(a.source().config(), tensors, request.profile.engine, a.profile().run.thetaScale);
        addControl(result.diff, *a.recording(), changed, input,
                   job.step(0.15 + 0.85 * draw / draws, 0.15 + 0.85 * (draw + 1) / draws, "Control: "));
    }
    std::vector<const HeadExamples*> examples;
    for (const MovedHead& head : result.explained)
        examples.insert(examples.end(), {&head.gained, &head.lost});
    // A map's first token, and an encoder's last.
    HeadExamples ends;
    for (const MovedHead& head : result.explained) {
        for (const int position : head.positions)
            ends.at.push_back({head.sequence, position, position});
    }
    examples.push_back(&ends);
    if (const Tokenizer* tokenizer = a.source().tokenizerIfAny(job))
        result.excerpts = excerptsOf(examples, input, *tokenizer);
    result.privateText = isPrivate(input);
}

} // namespace

double diffSeconds(const DiffRequest& request, const Job& job)
{
    checkNames(request);
    double seconds = 0;
    for (const std::string& name : request.names)
        seconds += Operand(name, request.profile, job, Need::Config).seconds();
    // The loss and what moved add about a third, and a control as much as the two models.
    return seconds * (request.control ? 2.6 : 1.35);
}

DiffResult runDiff(const DiffRequest& request, const Job& job)
{
    checkNames(request);
    Operand a(request.names[0], request.profile, job, Need::Weights);
    Operand b(request.names[1], request.profile, job, Need::Weights);
    // A saved profile sets the tokens, whichever side it is on.
    const bool bLeads = a.isModel() && !b.isModel();
    Operand& leader = bLeads ? b : a;
    Operand& follower = bLeads ? a : b;
    const bool asked = request.rerun || request.control;
    const bool moves = haveSameHeads(a.facts(), b.facts()) && (asked || leader.isModel());
    if (asked && !moves)
        fail("the two models differ in their heads, so how far each moved cannot be measured.");
    if (moves) {
        a.record(b.facts());
        b.record(a.facts());
    }
    const double share = request.control ? 0.22 : moves ? 0.42 : 0.49;
    const double half = leader.isModel() || asked ? share : 0;
    const double whole = follower.isModel() || asked ? 2 * share : 0;
    ProfileRequest settings = request.profile;
    settings.curvesOnly = true;
    if (leader.isModel() && settings.input.kind == InputKind::Text && !settings.input.files.empty()) {
        const auto first = a.chatFormat(job);
        settings.input.chatLender = first ? first : b.chatFormat(job);
    }
    leader.measure(settings, job.step(0, half, "A: "));
    if (follower.isModel())
        follower.measureLike(leader, settings, job.step(half, whole, bLeads ? "A: " : "B: "));

    DiffResult result =
        resultOf(a.profile(), b.profile(), request.profile.fitRange, job.step(whole, whole + 0.02));
    if (asked && !result.diff.paired)
        fail("the two did not read the same tokens, so how far each head moved cannot be measured.");
    if (asked) {
        leader.runAgain(settings, job.step(0, half, "Running again: "));
        follower.runAgain(settings, job.step(half, whole, "Running again: "));
    }
    if (result.diff.paired)
        result.diff.loss = lossShift(a, b);
    if (moves && result.diff.paired)
        explainMovement(result, a, b, request, job.step(whole + 0.02, 1));
    if (!leader.isModel() &&
        (!follower.isModel() || (result.diff.paired && !leader.profile().input.ids.empty())) &&
        !inputFlags(request.profile.input).empty())
        result.provenance.notes.emplace_back(
            "A saved profile has its own tokens, so the input flags were not used.");
    return result;
}

} // namespace ga
