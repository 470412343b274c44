#include "core/base/format.h"
#include "core/io/files.h"
#include "core/library/imports/import.h"
#include "core/profile/profile_file.h"
#include "tests/support/synthetic.h"

/// Adds the seeds that are in our own formats to those that seeds.py wrote into the working folder.
int main()
try {
    using namespace ga;
    int count = 0;
    for (const int length : {24, 140}) {
        for (const bool encoder : {false, true}) {
            const test::SyntheticOptions options{
                .layers = 2, .heads = 1, .length = length, .sequences = 2, .encoder = encoder};
            saveProfile(test::syntheticProfile(options), formatted("profile/{}", count++));
        }
    }
    saveProfile(test::syntheticProfile({.layers = 3, .heads = 2, .length = 24, .headsByLayer = {1, 0, 2}}),
                "profile/hybrid");
    for (const std::filesystem::path& file : std::filesystem::directory_iterator("import-files")) {
        const std::string stored = formatted("import/stored-{}", count++);
        saveImport(readImport(file), stored);
        writeAtomically(stored, 's' + readText(stored, 1'000'000));
    }
} catch (const std::exception& failure) {
    std::puts(failure.what());
    return 1;
}
