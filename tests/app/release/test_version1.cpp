// version1/ holds a library that version 1.0.0 (commit bdd7a85) wrote, and what that version printed for it.
// Neither is ever rewritten.
#include "core/base/file.h"
#include "core/experiments/common/result_file.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/lost.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

fs::path stored()
{
    return sourceFolder() / "tests/app/release/version1";
}

} // namespace

class TestVersion1 : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    fs::path m_library = m_scratch / "library";

private slots:
    void init()
    {
        fs::remove_all(m_library);
        m_scratch.copy(stored() / "library", "library");
        qputenv("GAMMA_ATLAS_LIBRARY", m_library.c_str());
    }

    void listsWhatItDidThen()
    {
        // The second time it is from the index.
        for (int time = 0; time < 2; ++time) {
            const Outcome outcome = runProgram({"list", "--source", "mine", "--json"});
            QCOMPARE(outcome.err, "");
            const QString printed = QString(outcome.out).remove((m_library / "").c_str());
            QCOMPARE(lost(readJson(stored() / "printed/list.json", 1 << 20),
                          parseJson(printed.toStdString(), "stdout")),
                     "");
        }
    }

    void everyFileOpensAndNoneIsChanged()
    {
        const LibraryContents library = readLibrary();
        QVERIFY(library.problems.empty());
        QCOMPARE(library.entries.size(), 6);
        QCOMPARE(readLibrary(m_library / "removed").entries.at(0).title, "gone");
        const auto entry = [&](const char* title) {
            return *std::ranges::find(library.entries, title, &LibraryEntry::title);
        };
        QCOMPARE(entry("My run").annotation, "two\nlines");
        QCOMPARE(entry("From the cluster").measurements.size(), 2);
        QCOMPARE(loadImport(entry("lab/tiny").file).field->at(1, 1).value, 0.25);
        QCOMPARE(entry("lab/curve").measurements.at(0).curve.size(), 4);
        QVERIFY(sameModel(entry("My run").measurements.at(0), entry("llama").measurements.at(0)));

        const SavedExperiments saved = readExperiments(m_library);
        QVERIFY(saved.problems.empty() && saved.results.size() == 4);
        for (const auto& [file, result] : saved.results)
            QCOMPARE(lost(readJson(file, 1 << 20), parseJson(toJsonText(experimentJson(result)), "ours")),
                     "");
        QCOMPARE(newestHeadResults(loadProfile(entry("My run").file), m_library).size(), 1);

        for (const fs::directory_entry& file : fs::recursive_directory_iterator(stored() / "library")) {
            if (file.is_regular_file())
                QVERIFY(readFile(file, 1 << 20) ==
                        readFile(m_scratch.path() / file.path().lexically_relative(stored()), 1 << 20));
        }
    }

    void aProfileShowsWhatItDidThenAlsoOnceItIsSavedInFormat2()
    {
        int profiles = 0;
        for (const LibraryEntry& entry : readLibrary().entries) {
            if (entry.kind != EntryKind::Profile)
                continue;
            ++profiles;
            json::value then =
                readJson(stored() / "printed" / entry.file.filename().replace_extension(".json"), 1 << 20);
            // The intervals over sequences were too narrow.
            for (const char* fit : {"pairs", "anchored"}) {
                if (then.at(fit).is_object())
                    then.at(fit).as_object().erase("ci");
            }
            for (json::value& head : then.at("heads").as_array()) {
                head.as_object().erase("ci");
                head.as_object().erase("anchored_ci");
            }
            for (int time = 0; time < 2; ++time) {
                const Outcome outcome = runProgram({"show", entry.file.c_str(), "--json"});
                QCOMPARE(lost(then, parseJson(outcome.out.toStdString(), outcome.err.toStdString())), "");
                annotateEntry(entry.file, entry.annotation);
            }
            QCOMPARE(readEntry(entry.file).digest, entry.digest);
        }
        QCOMPARE(profiles, 3);
    }
};

QTEST_GUILESS_MAIN(TestVersion1)
#include "test_version1.moc"
