#include "core/base/file.h"
#include "core/base/random.h"
#include "core/checkpoint/safetensors.h"
#include "core/profile/analysis.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_metadata.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

#include <QProcess>

using namespace ga;

namespace {

/// Written by version 1.0.0, and never to be rewritten: every later version must open it.
std::filesystem::path fixture()
{
    return test::sourceFolder() / "tests/core/analysis/format1.safetensors";
}

std::string bytesOf(const std::filesystem::path& path)
{
    return readFile(path, 100'000'000);
}

/// The fixture, with text of the same length changed in its header.
std::string changed(std::string_view from, std::string_view to)
{
    std::string bytes = bytesOf(fixture());
    return bytes.replace(bytes.find(from), to.size(), to);
}

} // namespace

class TestProfileFile : public QObject {
    Q_OBJECT

private slots:
    void whatIsSavedLoadsAgain()
    {
        Random random(3);
        for (int trial = 0; trial < 25; ++trial) {
            Profile saved = test::syntheticProfile({.layers = 1 + random.below(3),
                                                    .heads = 1 + random.below(4),
                                                    .length = 64 + random.below(300),
                                                    .sequences = 1 + random.below(3),
                                                    .input = static_cast<InputKind>(random.below(3)),
                                                    .seed = random.next(),
                                                    .encoder = trial % 4 == 0});
            saved.label = "=1+1 <b>γ</b>";
            saved.annotation = "two\nlines";
            saved.notes = {"a note"};
            saved.fitRange = trial % 2 ? std::optional(Range{2, 30}) : std::nullopt;
            saved.model.layerFacts[0].window = random.below(50);
            saveProfile(saved, m_scratch / "a.safetensors", Audience::Owner);

            const Profile loaded = loadProfile(m_scratch / "a.safetensors");
            QVERIFY(metadataOf(loaded) == metadataOf(saved));
            QVERIFY(loaded.input.seed == saved.input.seed && loaded.input.ids == saved.input.ids);
            QVERIFY(loaded.sequencePairs == saved.sequencePairs && loaded.fitRange == saved.fitRange);
            for (const auto member :
                 {&LayerCurves::pairs, &LayerCurves::binned, &LayerCurves::anchored, &LayerCurves::sinkMass,
                  &LayerCurves::entropy, &LayerCurves::peakDistance})
                QVERIFY(std::ranges::equal(loaded.layers, saved.layers, {}, member, member));
        }
    }

    void theFormatOneFixtureOpens()
    {
        const Profile profile = loadProfile(fixture());
        QCOMPARE(profile.title(), "Format 1");
        QCOMPARE(profile.identity.name, "synthetic/decay");
        QCOMPARE(profile.model.theta, 10'000);
        QCOMPARE(profile.input.ids.size(), 2 * 170);
        // The exponents that its four heads were made with.
        const Analysis analysis = analyse(profile);
        const double gammas[] = {1.1414, 1.0345, 1.1385, 1.2105};
        for (int i = 0; i < 4; ++i) {
            VERIFY_NEAR(analysis.heads.at(i).anchored.gamma, gammas[i], 1e-4);
            VERIFY_NEAR(analysis.heads.at(i).pairs.gamma, gammas[i], 5e-3);
        }
        QCOMPARE(modelAnchoredDecay(loadProfileOutline(fixture()))->fit.gamma, analysis.anchored->fit.gamma);
    }

    // Written by version 1.1.0, and never to be rewritten. Its middle layer has no attention.
    void theFormatTwoFixtureOpens()
    {
        const Profile profile = loadProfile(fixture().replace_filename("format2.safetensors"));
        QCOMPARE(profile.identity.fingerprint, "0123456789abcdef0123456789abcdef");
        const Analysis analysis = analyse(profile);
        QCOMPARE(analysis.heads.size(), 3);
        for (const auto& [layer, head] : {std::pair(0, 0), {0, 1}, {2, 0}})
            VERIFY_NEAR(analysis.head(layer, head)->anchored.gamma,
                        test::syntheticGamma({.layers = 3, .heads = 2}, layer, head), 1e-6);
    }

    void theDocumentedPythonReadsAProfile()
    {
        const QString page = QString::fromStdString(bytesOf(test::sourceFolder() / "docs/formats.md"));
        const QString script = page.section("```python\n", 1, 1).section("```", 0, 0);
        saveProfile(loadProfile(fixture()), m_scratch / "gpt2.safetensors");
        QProcess python;
        python.setWorkingDirectory(QString::fromStdString(m_scratch.path()));
        python.start(QString::fromStdString(test::oraclePython()), {"-c", script});
        QVERIFY(python.waitForFinished(-1));
        QVERIFY2(python.exitCode() == 0, python.readAllStandardError());
        const QString output = QString::fromUtf8(python.readAllStandardOutput()).trimmed();
        QVERIFY2(output.startsWith("synthetic/decay (2, 2, 169)"), qPrintable(output));
        VERIFY_NEAR(output.section(' ', -1).toDouble(), analyse(loadProfile(fixture())).anchored->fit.gamma,
                    1e-4);
    }

    void damageIsNamed()
    {
        const auto load = [&](const std::string& bytes) {
            loadProfile(m_scratch.write("bad.safetensors", bytes));
        };
        VERIFY_ERROR(load(changed("\\\"format\\\": 1", "\\\"format\\\": 4")), "Upgrade");
        VERIFY_ERROR(load(changed("\\\"format\\\": 1", "\\\"format\\\": 2")), "\"checksum\" is missing");
        VERIFY_ERROR(load(changed("\\\"layers\\\": 2", "\\\"layers\\\": 3")), "one entry for each layer");
        VERIFY_ERROR(load(changed("\\\"heads\\\": 2", "\\\"heads\\\": 3")), "wrong type or shape");
        VERIFY_ERROR(load(changed("\\\"sequences\\\": 2", "\\\"sequences\\\": 0")), "input.sequences");
        VERIFY_ERROR(load(changed("\"entropy\"", "\"entrope\"")), "\"entropy\" is missing");
        VERIFY_ERROR(load(changed("gamma_atlas", "other_thing")), "not a Gamma Atlas profile");

        std::string bytes = bytesOf(fixture());
        VERIFY_ERROR(load(bytes.substr(0, bytes.size() - 10)), "bad.safetensors");
        bytes.replace(openSafetensors(fixture()).tensors.at("pairs").offset, 4, 4, '\xFF');
        VERIFY_ERROR(load(bytes), "impossible value");
    }

    void aFileWithAChangedByteIsRefusedOrCanBeAnalysed()
    {
        Random random(5);
        const std::string whole = bytesOf(fixture());
        int refused = 0;
        for (int trial = 0; trial < 300; ++trial) {
            std::string bytes = whole;
            bytes[random.below(2000)] = static_cast<char>('0' + random.below(10));
            try {
                const auto profile = std::make_shared<Profile>(loadProfile(m_scratch.write("bad", bytes)));
                QCOMPARE(Analyzer(profile).fit().heads.size(), 4);
            } catch (const Error&) {
                ++refused;
            }
        }
        QVERIFY(refused > 100 && refused < 300);
    }

    void noFlippedBitIsAccepted()
    {
        const std::filesystem::path path = m_scratch / "flipped.safetensors";
        saveProfile(loadProfile(fixture()), path);
        const std::string whole = bytesOf(path);
        // Every bit where the checksum and the format stand, and one of every few bytes after them.
        for (std::size_t bit = 0; bit < 8 * whole.size(); bit += bit < 900 ? 1 : 67) {
            std::string bytes = whole;
            bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
            m_scratch.write("flipped.safetensors", bytes);
            VERIFY_ERROR(bit % 2 == 0 ? loadProfile(path) : loadProfileOutline(path), "flipped.safetensors");
        }
        VERIFY_ERROR(loadProfile(m_scratch.write("longer.safetensors", whole + ' ')), "does not match");
    }

    void whatWouldNotLoadNeverReplacesAFile()
    {
        const std::filesystem::path path = m_scratch.write("kept.safetensors", "earlier");
        Profile profile = loadProfile(fixture());
        profile.layers[1].pairs[5] = std::nanf("");
        VERIFY_ERROR(saveProfile(profile, path), "not finite");
        profile.layers.pop_back();
        VERIFY_ERROR(saveProfile(profile, path), "incomplete");
        QCOMPARE(bytesOf(path), "earlier");
    }

    void aFolderNameThatIsNotUtf8StillLoads()
    {
        Profile profile = loadProfile(fixture());
        profile.identity.name = "caf\xE9";
        saveProfile(profile, m_scratch / "latin.safetensors");
        QCOMPARE(loadProfile(m_scratch / "latin.safetensors").identity.name, "caf\uFFFD");
    }

private:
    test::Scratch m_scratch;
};

QTEST_GUILESS_MAIN(TestProfileFile)
#include "test_profile_file.moc"
