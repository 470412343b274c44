#include "core/library/library.h"
#include "core/profile/output.h"
#include "core/profile/profile_file.h"
#include "tests/fuzz/harness.h"

// What loads must also be safe to list, analyse and print.
void ga::fuzz::parse(std::string_view input)
{
    const std::filesystem::path path = write("profile.safetensors", input);
    readEntry(path);
    const Profile profile = loadProfile(path);
    toJsonText(profileJson(profile, Analyzer(std::make_shared<Profile>(profile)).fit()));
}
