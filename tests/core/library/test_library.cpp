#include "core/atlas/table.h"
#include "core/base/file.h"
#include "core/library/intake.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

#include <csignal>
#include <set>
#include <thread>

#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace ga;
namespace fs = std::filesystem;

namespace {

Profile smallProfile(const std::string& name = "lab/small")
{
    return test::syntheticProfile({.name = name, .layers = 2, .heads = 2, .length = 300});
}

/// Runs `work` as another program, whose status is 1 if it throws.
template <typename Work>
pid_t start(const Work& work)
{
    const pid_t child = ::fork();
    if (child == 0)
        ::_exit(test::errorOf(work).isEmpty() ? 0 : 1);
    if (child < 0)
        qFatal("cannot fork");
    return child;
}

/// How many different profiles of the folder `work` opens for reading.
template <typename Work>
std::size_t profilesOpenedBy(const fs::path& folder, const Work& work)
{
    const int watch = ::inotify_init1(IN_NONBLOCK);
    ::inotify_add_watch(watch, folder.c_str(), IN_CLOSE_NOWRITE);
    work();
    alignas(inotify_event) std::array<char, 1 << 16> events{};
    const ssize_t size = ::read(watch, events.data(), events.size());
    ::close(watch);
    std::set<std::string> names;
    for (const char* next = events.data(); next < events.data() + size;) {
        const auto* event = reinterpret_cast<const inotify_event*>(next);
        if (event->len > 0 && std::string_view(event->name).ends_with(profileExtension))
            names.insert(event->name);
        next += sizeof(inotify_event) + event->len;
    }
    return names.size();
}

int statusOf(pid_t child)
{
    int status = 0;
    ::waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

} // namespace

class TestLibrary : public QObject {
    Q_OBJECT

private slots:
    void theVariableChoosesTheFolder()
    {
        const test::Scratch scratch;
        qputenv("XDG_DATA_HOME", scratch.path().string());
        qunsetenv("GAMMA_ATLAS_LIBRARY");
        QCOMPARE(libraryFolder(), scratch / "gamma-atlas/library");
        qputenv("GAMMA_ATLAS_LIBRARY", (scratch / "new/place").string());
        QVERIFY(readLibrary().entries.empty() && readLibrary().problems.empty());
        QCOMPARE(addToLibrary(smallProfile("../../x y")).parent_path(), scratch / "new/place");
        QCOMPARE(atlasWith(readLibrary()).size(), 80);
    }

    void entriesAreListedNewestFirst()
    {
        const test::Scratch scratch;
        Profile later = test::syntheticProfile({.name = "z", .layers = 1, .heads = 1, .encoder = true});
        later.run.created = "2026-02-01T00:00:00Z";
        QVERIFY(addToLibrary(smallProfile(), scratch.path()) != addToLibrary(smallProfile(), scratch.path()));
        addToLibrary(later, scratch.path());
        const std::vector<LibraryEntry> entries = readLibrary(scratch.path()).entries;
        QCOMPARE(entries.size(), 3);
        QVERIFY(entries[0].title == "z" && entries[0].measurements.empty());
        QCOMPARE(entries[1].input, "text, 4 × 300 tokens");
        QVERIFY(entries[1].measurements.at(0).key != entries[2].measurements.at(0).key);
    }

    void renameAnnotateRemoveAndUndo()
    {
        const test::Scratch scratch;
        const fs::path folder = scratch / "library";
        std::vector<std::string> notes;
        const fs::path table = scratch.write("runs.csv", "model,gamma\nlab/small,0.5\n");
        for (const fs::path& file :
             {addToLibrary(smallProfile(), folder), Intake(folder).add(table, notes).file}) {
            const Measurement before = readEntry(file).measurements.at(0);
            renameEntry(file, "a_b&c");
            annotateEntry(file, "step 1000");
            const Removal removal = removeEntry(file);
            QCOMPARE(readLibrary(folder).entries.size(), 1);
            VERIFY_ERROR(renameEntry(file, "gone"), "No such file");
            undoRemoval(removal);
            VERIFY_ERROR(undoRemoval(removal), "another file");

            const LibraryEntry entry = readEntry(file);
            QVERIFY(entry.title == "a_b&c" && entry.annotation == "step 1000");
            const Measurement& after = entry.measurements.at(0);
            QVERIFY(after.name == "a_b&c" && after.key == before.key && after.gamma == before.gamma);
        }
    }

    void theSameFileIsAddedOnce()
    {
        const test::Scratch scratch;
        saveProfile(smallProfile(), scratch / "any name");
        for (const fs::path& file :
             {scratch / "any name", scratch.write("runs.csv", "model,gamma\na,0.5\n")}) {
            std::vector<std::string> notes;
            const fs::path added = Intake(scratch / "library").add(file, notes).file;
            QCOMPARE(Intake(scratch / "library").add(file, notes).file, added);
            QVERIFY(notes.back().find("already") != std::string::npos);
        }
        QCOMPARE(readLibrary(scratch / "library").entries.size(), 2);
    }

    void aCorrectedImportTakesThePlaceOfTheEarlierOne()
    {
        const test::Scratch scratch;
        const fs::path folder = scratch / "library";
        std::vector<std::string> notes;
        const auto import = [&](const char* name, const std::string& rows) {
            return Intake(folder).add(scratch.write(name, "model,gamma,theta\n" + rows), notes).file;
        };
        annotateEntry(import("runs.csv", "a,0.5,10000\n"), "from the cluster");
        import("runs.csv", "a,0.5,500000\n");
        QVERIFY(notes.back().find("corrects an earlier import") != std::string::npos);
        import("runs.csv", "a,0.6,500000\nb,1,\n");
        const std::vector<LibraryEntry> entries = readLibrary(folder).entries;
        QCOMPARE(entries.size(), 1);
        QVERIFY(entries[0].measurements.at(0).gamma == 0.6 && entries[0].measurements[0].model.theta == 5e5);
        QCOMPARE(entries[0].annotation, "from the cluster");
        QCOMPARE(readLibrary(folder / "removed").entries.size(), 2);

        // Neither another folder's file of that name nor other rows under it are a correction.
        import("other/runs.csv", "a,0.7,\nb,1,\n");
        import("runs.csv", "c,0.8,\n");
        QCOMPARE(readLibrary(folder).entries.size(), 3);
    }

    void threeImportsAtOnceStoreOneCopy()
    {
        const test::Scratch scratch;
        saveProfile(smallProfile(), scratch / "a.safetensors");
        const fs::path table = scratch.write("runs.csv", "model,gamma\na,0.5\n");
        std::array<pid_t, 3> programs{};
        for (pid_t& program : programs)
            program = start([&] {
                std::vector<std::string> notes;
                for (const fs::path& file : {scratch / "a.safetensors", table})
                    Intake(scratch / "library").add(file, notes);
            });
        for (const pid_t program : programs)
            QCOMPARE(statusOf(program), 0);
        QCOMPARE(readLibrary(scratch / "library").entries.size(), 2);
    }

    void neitherListingNorImportingOpensTheProfilesThatAreThere()
    {
        const test::Scratch scratch;
        const fs::path folder = scratch / "library";
        qputenv("GAMMA_ATLAS_LIBRARY", folder.string());
        for (int number = 0; number < 20; ++number)
            addToLibrary(smallProfile(std::to_string(number)));
        QCOMPARE(profilesOpenedBy(folder, [] { readLibrary(); }), 20);
        QCOMPARE(profilesOpenedBy(folder, [] { readLibrary(); }), 0);

        saveProfile(smallProfile("new"), scratch / "new.safetensors");
        std::vector<std::string> notes;
        QCOMPARE(profilesOpenedBy(folder, [&] { Intake(folder).add(scratch / "new.safetensors", notes); }),
                 1);
        QCOMPARE(profilesOpenedBy(folder, [] { readLibrary(); }), 0);
    }

    void theIndexSaysOnlyWhatTheFilesDo()
    {
        const test::Scratch scratch;
        const auto listing = [&](const char* name) {
            qputenv("GAMMA_ATLAS_LIBRARY", (scratch / name).string());
            std::string bytes;
            for (const LibraryEntry& entry : readLibrary().entries) {
                const Measurement& row = entry.measurements.at(0);
                bytes += formatted("{} {} {} {} {} {}\n", entry.title,
                                   row.key == entry.file || row.key.ends_with("#0"),
                                   row.file.parent_path() == scratch / name, row.curve.size(), row.ci.low,
                                   atlasTable(entry.measurements, TableFormat::Csv));
            }
            return bytes;
        };
        std::vector<std::string> notes;
        const fs::path file = addToLibrary(smallProfile(), scratch / "library");
        Intake(scratch / "library").add(scratch.write("runs.csv", "model,gamma\na,0.5\n"), notes);
        const std::string indexed = listing("library");
        const std::string index = readFile(scratch / "library/.index", 1'000'000);
        for (const std::string& damaged :
             {std::string(), index.substr(0, 300), std::string(index).replace(200, 1, "?")}) {
            scratch.write("library/.index", damaged);
            QCOMPARE(listing("library"), indexed);
        }
        fs::rename(scratch / "library", scratch / "moved");
        QCOMPARE(listing("moved"), indexed);

        renameEntry(scratch / "moved" / file.filename(), "renamed");
        QVERIFY(listing("moved").find("renamed") != std::string::npos);
        fs::remove(scratch / "moved" / file.filename());
        QCOMPARE(readLibrary().entries.size(), 1);
    }

    void aDamagedFileIsNamedAndLeftAlone()
    {
        const test::Scratch scratch;
        const std::string bytes = readFile(addToLibrary(smallProfile(), scratch.path()), 1'000'000);
        const fs::path cut = scratch.write("cut.safetensors", bytes.substr(0, bytes.size() / 2));
        scratch.write("empty.gamma-import", "");
        scratch.write("notes.txt", "not ours");
        const LibraryContents library = readLibrary(scratch.path());
        QCOMPARE(library.entries.size(), 1);
        QCOMPARE(library.problems.size(), 2);
        QVERIFY(library.problems[0].starts_with(cut.string()));
        VERIFY_ERROR(renameEntry(cut, "x"), "cut.safetensors");
        QCOMPARE(fs::file_size(cut), bytes.size() / 2);
        QCOMPARE(readLibrary(cut).problems.size(), 1);
        VERIFY_ERROR(addToLibrary(smallProfile(), cut), "cannot be made");
    }

    void aKillLeavesEveryFileWhole()
    {
        const test::Scratch scratch;
        const Profile profile = smallProfile();
        const fs::path first = addToLibrary(profile, scratch.path());
        for (int round = 0; round < 20; ++round) {
            const pid_t child = start([&] {
                for (int i = 0; i < 1000; ++i) {
                    annotateEntry(first, std::string(i, 'x'));
                    addToLibrary(profile, scratch.path());
                }
            });
            std::this_thread::sleep_for(std::chrono::microseconds(1300 * round));
            ::kill(child, SIGKILL);
            QCOMPARE(statusOf(child), -1);
        }
        const LibraryContents library = readLibrary(scratch.path());
        QVERIFY(library.problems.empty());
        for (const LibraryEntry& entry : library.entries)
            QVERIFY(loadProfile(entry.file).layers[1].pairs == profile.layers[1].pairs);
        renameEntry(first, "no lock is left behind");
        QCOMPARE(readEntry(first).title, "no lock is left behind");
    }

    void aFullDiskChangesNothing()
    {
        const test::Scratch scratch;
        const fs::path file = addToLibrary(smallProfile(), scratch.path());
        const std::string before = readFile(file, 1'000'000);
        for (const bool adding : {true, false}) {
            // A limit on file size fails a write halfway, as a full disk does.
            const pid_t child = start([&] {
                const rlimit limit{before.size() / 2, before.size() / 2};
                std::signal(SIGXFSZ, SIG_IGN);
                ::setrlimit(RLIMIT_FSIZE, &limit);
                if (adding)
                    addToLibrary(smallProfile(), scratch.path());
                else
                    renameEntry(file, "new");
            });
            QCOMPARE(statusOf(child), 1);
        }
        QVERIFY(readFile(file, 1'000'000) == before);
        QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
    }

    void twoProgramsKeepEachOthersChanges()
    {
        constexpr int rounds = 15;
        const test::Scratch scratch;
        const Profile profile = smallProfile();
        const fs::path file = addToLibrary(profile, scratch.path());
        const auto program = [&](auto edit, std::string Profile::* text) {
            return start([&] {
                for (int round = 1; round <= rounds; ++round) {
                    edit(file, std::to_string(round));
                    addToLibrary(profile, scratch.path());
                    if (loadProfile(file).*text != std::to_string(round))
                        fail("an edit was lost");
                }
            });
        };
        const pid_t renaming = program(renameEntry, &Profile::label);
        const pid_t annotating = program(annotateEntry, &Profile::annotation);
        QCOMPARE((std::vector{statusOf(renaming), statusOf(annotating)}), (std::vector{0, 0}));
        QCOMPARE(readLibrary(scratch.path()).entries.size(), 1 + 2 * rounds);
        QVERIFY(readEntry(file).title == "15" && readEntry(file).annotation == "15");
    }
};

QTEST_GUILESS_MAIN(TestLibrary)
#include "test_library.moc"
