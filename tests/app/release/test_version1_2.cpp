// version1_2/ holds a library that version 1.2.0 (commit a9dfc95) wrote, and what that version printed for
// it. Neither is ever rewritten.
#include "core/base/file.h"
#include "core/experiments/common/result_file.h"
#include "core/library/library.h"
#include "tests/support/expect.h"
#include "tests/support/lost.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

constexpr int mostBytes = 1 << 20;

fs::path stored()
{
    return sourceFolder() / "tests/app/release/version1_2";
}

/// What `show` has lost of what it printed for the file then.
std::string lostFromShow(const fs::path& file)
{
    const Outcome outcome = runProgram({"show", file.c_str(), "--json"});
    return lost(readJson(stored() / "printed" / file.filename().replace_extension(".json"), mostBytes),
                parseJson(outcome.out.toStdString(), outcome.err.toStdString()));
}

} // namespace

class TestVersion1Point2 : public QObject {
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

    void listsWhatItDidThenAndChangesNoFile()
    {
        // The second time it is from the index.
        for (int time = 0; time < 2; ++time) {
            const Outcome outcome = runProgram({"list", "--source", "mine", "--json"});
            QCOMPARE(outcome.err, "");
            const QString printed = QString(outcome.out).remove((m_library / "").c_str());
            QCOMPARE(lost(readJson(stored() / "printed/list.json", mostBytes),
                          parseJson(printed.toStdString(), "stdout")),
                     "");
        }
        for (const fs::directory_entry& file : fs::recursive_directory_iterator(stored() / "library")) {
            if (file.is_regular_file())
                QVERIFY(readFile(file, mostBytes) ==
                        readFile(m_scratch.path() / file.path().lexically_relative(stored()), mostBytes));
        }
    }

    /// Among them are a window, an encoder, a hybrid, a learned sink and latent attention.
    void aProfileShowsWhatItDidThenAlsoOnceItIsSavedAgain()
    {
        const LibraryContents library = readLibrary();
        QVERIFY(library.problems.empty());
        QCOMPARE(std::ranges::count(library.entries, EntryKind::Profile, &LibraryEntry::kind), 6);
        for (const LibraryEntry& entry : library.entries) {
            if (entry.kind != EntryKind::Profile)
                continue;
            QCOMPARE(lostFromShow(entry.file), "");
            annotateEntry(entry.file, entry.annotation);
            QCOMPARE(lostFromShow(entry.file), "");
            QCOMPARE(readEntry(entry.file).digest, entry.digest);
        }
    }

    void aLightProfileShowsWhatItDidThen() { QCOMPARE(lostFromShow(stored() / "tiny-text.gamma-light"), ""); }

    void itsProfilesAreLabelledAndNeverSetAgainstNewOnes()
    {
        const LibraryContents library = readLibrary();
        const LibraryEntry& entry = *std::ranges::find(library.entries, "tiny", &LibraryEntry::title);
        QVERIFY(entry.input.ends_with("first token only") && entry.measurements.at(0).firstSinkOnly);
        QVERIFY(runProgram({"show", entry.file.c_str()}).out.contains("Only the first token is kept apart"));
        const QString out = (m_scratch / "difference.svg").c_str();
        for (const QStringList& command :
             {QStringList{"diff"}, {"series"}, {"figure", "field", "--out", out}}) {
            const Outcome outcome =
                runProgram(command + QStringList{entry.file.c_str(), "atlas:distilgpt2-text"});
            QVERIFY2(outcome.status == 1 && outcome.err.contains("Measure the"), qPrintable(outcome.err));
        }
    }

    void theResultOfEveryExperimentOpensWhole()
    {
        const SavedExperiments saved = readExperiments(m_library);
        QVERIFY(saved.problems.empty());
        QCOMPARE(saved.results.size(), 9);
        for (const auto& [file, result] : saved.results)
            QCOMPARE(lost(readJson(file, mostBytes), parseJson(toJsonText(experimentJson(result)), "ours")),
                     "");
    }
};

QTEST_GUILESS_MAIN(TestVersion1Point2)
#include "test_version1_2.moc"
