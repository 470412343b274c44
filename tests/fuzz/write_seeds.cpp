#include "core/base/file.h"
#include "core/base/format.h"
#include "core/io/files.h"
#include "core/library/imports/import.h"
#include "core/profile/profile_file.h"
#include "tests/fuzz/light_parts.h"
#include "tests/support/synthetic.h"

/// Adds the seeds that are in our own formats to those that seeds.py wrote into the working folder.
int main()
try {
    using namespace ga;
    int count = 0;
    const auto addProfile = [&](const test::SyntheticOptions& options) {
        const Profile profile = test::syntheticProfile(options);
        saveProfile(profile, formatted("profile/{}", count));
        const std::string light = formatted("light/{}", count++);
        saveProfile(profile, light, Audience::Owner);
        writeAtomically(light + "-unpacked", fuzz::unpackedLight(readFile(light, 1'000'000)));
    };
    for (const int length : {24, 140}) {
        for (const bool encoder : {false, true})
            addProfile({.layers = 2, .heads = 1, .length = length, .sequences = 2, .encoder = encoder});
    }
    addProfile({.layers = 3, .heads = 2, .length = 24, .headsByLayer = {1, 0, 2}});
    for (const std::filesystem::path& file : std::filesystem::directory_iterator("import-files")) {
        const std::string stored = formatted("import/stored-{}", count++);
        saveImport(readImport(file), stored);
        writeAtomically(stored, 's' + readText(stored, 1'000'000));
    }
} catch (const std::exception& failure) {
    std::puts(failure.what());
    return 1;
}
