#include "core/experiments/series/shelf.h"

#include "core/base/error.h"
#include "core/checkpoint/folder.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/outputs/guard.h"
#include "core/profile/profile_file.h"
#include "core/profile/sinks.h"
#include "core/source/place.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// Nothing unless the file is a sound profile.
std::optional<Profile> outlineAt(const fs::path& file)
try {
    return isProfile(file) ? std::optional(loadProfileOutline(file)) : std::nullopt;
} catch (const Error&) {
    return {};
}

} // namespace

ProfileShelf::ProfileShelf(const SeriesRequest& request, std::string name)
    : m_asked(request.profiles), m_audience(request.audience), m_name(std::move(name))
{
    std::set<fs::path> places;
    for (const std::string& operand : request.names) {
        const fs::path place = (fs::path(addressOf({operand})) / "").parent_path();
        places.insert(request.names.size() > 1 ? place.parent_path() : place);
    }
    for (const fs::path& place : places)
        m_origin += place.string() + '\n';
}

fs::path ProfileShelf::placeOf(std::int64_t step, const Profile& profile)
{
    if (m_folder.empty()) {
        const RunFacts& run = profile.run;
        m_mark =
            Hash()
                .add(formatted("{}{} {} {} {} {} {} {}", m_origin, profile.input.digest, profile.input.length,
                               run.anchorWidth, run.thetaScale, nameOf(run.sinks), run.device, run.precision))
                .hex();
        const bool taken = std::ranges::any_of(fileNamesIn(m_asked), [&](const std::string& name) {
            const std::optional<Profile> other = outlineAt(m_asked / name);
            return other && other->run.series != m_mark;
        });
        m_folder = taken ? m_asked / fileNameFor(m_name, m_mark.substr(0, 8), "") : m_asked;
    }
    return freeOrSame(m_folder / formatted("step-{}{}", step, profileExtension), [&](const fs::path& file) {
        const std::optional<Profile> other = outlineAt(file);
        return other && other->run.series == m_mark &&
               other->identity.fingerprint == profile.identity.fingerprint &&
               sameTokens(other->input, profile.input);
    });
}

bool ProfileShelf::has(std::int64_t step, const Profile& profile)
{
    if (m_asked.empty())
        return true;
    const fs::path file = placeOf(step, profile);
    return fs::exists(file) && (m_audience == Audience::Anyone || !loadProfile(file).input.ids.empty());
}

void ProfileShelf::keep(std::int64_t step, Profile& profile)
{
    if (has(step, profile))
        return;
    profile.run.series = m_mark;
    makeFolder(m_folder);
    saveProfile(profile, placeOf(step, profile), m_audience);
}

std::string ProfileShelf::note() const
{
    return m_folder.empty() || m_folder == m_asked
               ? ""
               : formatted(
                     "The folder for the profiles has those of another run, so these are in {} inside it.",
                     m_folder.filename().string());
}

} // namespace ga
