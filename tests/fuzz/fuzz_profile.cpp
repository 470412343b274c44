#include "core/atlas/measurement.h"
#include "core/io/hash.h"
#include "core/profile/output.h"
#include "core/profile/profile_file.h"
#include "tests/fuzz/harness.h"

namespace {

/// A hostile file has a true checksum, so no mutation may be stopped by that.
std::string resealed(std::string bytes)
{
    constexpr std::string_view key = R"("checksum": ")";
    constexpr std::size_t digits = ga::Hash::digits;
    if (const std::size_t at = bytes.find(key); at != std::string::npos) {
        bytes.replace(at + key.size(), digits, digits, '0');
        bytes.replace(at + key.size(), digits, ga::Hash().add(bytes).hex());
    }
    return bytes;
}

} // namespace

// What loads must also be safe to list, analyse and print.
void ga::fuzz::parse(std::string_view input)
{
    const std::filesystem::path path = write("profile.safetensors", resealed(std::string(input)));
    const Profile profile = loadProfile(path);
    measurementOf(profile, path);
    toJsonText(profileJson(profile, Analyzer(std::make_shared<Profile>(profile)).fitWithIntervals()));
}
