#include "core/experiments/diff/diff.h"

#include "core/base/error.h"
#include "core/compare/snapshots.h"
#include "core/io/files.h"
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
            m_profile = m_run.emplace(*m_source, request, job).profile(job);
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
        m_profile = m_run->profile(job);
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

} // namespace

double diffSeconds(const DiffRequest& request, const Job& job)
{
    checkNames(request);
    double seconds = 0;
    for (const std::string& name : request.names)
        seconds += Operand(name, request.profile, job, Need::Config).seconds();
    return seconds;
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
    const double half = leader.isModel() ? 0.49 : 0;
    const double whole = follower.isModel() ? 0.98 : 0;
    ProfileRequest settings = request.profile;
    if (leader.isModel() && settings.input.kind == InputKind::Text && !settings.input.files.empty()) {
        const auto first = a.chatFormat(job);
        settings.input.chatLender = first ? first : b.chatFormat(job);
    }
    leader.measure(settings, job.step(0, half, "A: "));
    if (follower.isModel())
        follower.measureLike(leader, settings, job.step(half, whole, bLeads ? "A: " : "B: "));

    DiffResult result = resultOf(a.profile(), b.profile(), request.profile.fitRange, job.step(whole, 1));
    if (!leader.isModel() &&
        (!follower.isModel() || (result.diff.paired && !leader.profile().input.ids.empty())) &&
        !inputFlags(request.profile.input).empty())
        result.provenance.notes.emplace_back(
            "A saved profile has its own tokens, so the input flags were not used.");
    return result;
}

} // namespace ga
