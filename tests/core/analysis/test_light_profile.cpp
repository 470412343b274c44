#include "core/base/file.h"
#include "core/io/files.h"
#include "core/profile/analysis.h"
#include "core/profile/light_coding.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

#include <QCborMap>

using namespace ga;
using namespace ga::test;

class TestLightProfile : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    const std::filesystem::path m_file = m_scratch / "model.gamma-light";

    std::string smallFile() const
    {
        saveProfile(syntheticProfile({.layers = 1, .heads = 2, .length = 40, .sequences = 2}), m_file);
        return readFile(m_file, 1 << 20);
    }

    /// Empty if the bytes load.
    QString refusalOf(const std::string& bytes) const
    {
        m_scratch.write(m_file.filename().native(), bytes);
        return errorOf([&] { loadProfile(m_file); });
    }

    /// All that the file holds, as the bytes of a whole profile.
    std::string savedAgain() const
    {
        const std::filesystem::path whole = m_scratch / "whole.safetensors";
        saveProfile(loadProfile(m_file), whole);
        return readFile(whole, 1 << 20);
    }

private slots:
    // The examples of the Protocol Buffers encoding guide: 150 is 96 01, and zigzag makes 150 of 75.
    void integersAreZigzagVarints()
    {
        QCOMPARE(light::encodeIntegers(std::vector{0, -1, 1, 75}), std::string("\0\1\2\x96\1", 5));
        const std::vector ends{std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
        QCOMPARE(light::decodeIntegers(light::encodeIntegers(ends)), ends);
        QVERIFY(!light::decodeIntegers("\x96"));
        QVERIFY(!light::decodeIntegers("\x96\x96\x96\x96\x96\1"));
    }

    void roundingIsWithinHalfAStep()
    {
        const std::vector<float> values{1, 0.37F, 0, 2e-9F, 0.5F, 1e-35F};
        QCOMPARE(light::valuesOf(light::differencesOf(values, {}), {}), values);
        const light::Coding coding{32, 2, 3};
        const std::vector<float> rounded = light::valuesOf(light::differencesOf(values, coding), coding);
        for (const int place : {0, 1, 3, 4})
            QCOMPARE_LE(std::abs(std::log(rounded[place] / values[place])), 1.001 / 64);
        QCOMPARE(rounded[2] + rounded[5], 0);
    }

    void keepsEveryFit_data()
    {
        QTest::addColumn<SyntheticOptions>("options");
        QTest::newRow("causal") << SyntheticOptions{.layers = 3, .sequences = 16};
        QTest::newRow("encoder") << SyntheticOptions{
            .layers = 2, .length = 512, .sequences = 16, .encoder = true};
        QTest::newRow("hybrid") << SyntheticOptions{
            .layers = 3, .length = 700, .sequences = 16, .headsByLayer = {8, 0, 4}};
    }

    void keepsEveryFit()
    {
        QFETCH(SyntheticOptions, options);
        const Profile whole = syntheticProfile(options);
        saveProfile(whole, m_file, Audience::Owner);
        const Profile light = loadProfile(m_file);
        QCOMPARE(light.input.ids, whole.input.ids);
        QCOMPARE(light.layers[1].peakDistance, whole.layers[1].peakDistance);

        // The second range ends inside stretches.
        for (const auto& [range, tolerance] : {std::pair(defaultFitRange(whole), 5e-4), {{45, 201}, 0.03}}) {
            const Analysis expected = analyse(whole, {range});
            const Analysis found = analyse(light, {range});
            QCOMPARE_LE(std::abs(found.pairs.fit.gamma - expected.pairs.fit.gamma), tolerance);
            QCOMPARE(found.heads.size(), expected.heads.size());
            for (const HeadResult& head : expected.heads) {
                const HeadResult& kept = *found.head(head.layer, head.head);
                if (head.pairs.grade() != Grade::Good)
                    continue;
                QCOMPARE_LE(std::abs(kept.pairs.gamma - head.pairs.gamma), tolerance);
                QCOMPARE_LE(std::abs(kept.ci.width() - head.ci.width()), 0.01);
            }
        }
        if (!options.encoder)
            QCOMPARE_LE(std::abs(modelAnchoredDecay(loadProfileOutline(m_file))->fit.gamma -
                                 modelAnchoredDecay(whole)->fit.gamma),
                        1e-4);
    }

    // A bit that only pads a zlib stream may change, and then the profile must be the same.
    void everyDamagedByteIsRefused()
    {
        const std::string bytes = smallFile();
        const std::string sound = savedAgain();
        for (std::size_t place = 0; place < bytes.size(); ++place) {
            std::string changed = bytes;
            changed[place] = static_cast<char>(changed[place] ^ 0x24);
            if (refusalOf(changed).isEmpty())
                QVERIFY2(savedAgain() == sound, qPrintable(QString::number(place)));
        }
    }

    void everyCutIsRefused()
    {
        const std::string bytes = smallFile();
        for (std::size_t size = 0; size < bytes.size(); ++size)
            QVERIFY2(refusalOf(bytes.substr(0, size)).contains("cut short"),
                     qPrintable(QString::number(size)));
    }

    // By RFC 8949, BF opens a map that FF ends, and 69 a text of nine bytes.
    void aKeyWithoutAValueIsRefused()
    {
        const std::string pairs = smallFile().substr(1);
        QCOMPARE(refusalOf('\xBF' + pairs + '\xFF'), "");
        QVERIFY(refusalOf('\xBF' + pairs + "\x69token_ids").contains("cut short"));
        QVERIFY(refusalOf('\xBF' + pairs + "\x69token_ids\xFF").contains("damaged"));
    }

    void aNewerFormatAsksForAnUpgrade()
    {
        writeAtomically(m_file, QCborMap{{"gamma_atlas_light", 4}}.toCborValue().toCbor().toStdString());
        QVERIFY(errorOf([&] { loadProfile(m_file); }).contains("Upgrade"));
    }

    // The file was made of this synthetic profile, and every later version must read it.
    void formatOneOpens()
    {
        const SyntheticOptions options{.layers = 1, .heads = 2, .length = 200, .sequences = 2, .noise = 0};
        const Analysis analysis =
            analyse(loadProfile(sourceFolder() / "tests/core/analysis/format1.gamma-light"));
        QCOMPARE_LE(std::abs(analysis.heads.at(1).pairs.gamma - syntheticGamma(options, 0, 1)), 0.01);
    }

    // The figures are what the version that wrote it printed for distilgpt2, before it rounded the curves.
    void formatTwoOpens()
    {
        const Profile profile = loadProfile(sourceFolder() / "tests/core/analysis/format2.gamma-light");
        const Analysis analysis = analyse(profile);
        QCOMPARE_LE(std::abs(analysis.pairs.fit.gamma - 0.8447), 0.001);
        QCOMPARE_LE(std::abs(analysis.heads.at(13).pairs.gamma - 0.4319), 0.001);
        QVERIFY(!profile.firstSinkOnly() && profile.input.ids.size() == 200 &&
                profile.layers[0].examples.empty());
    }
};

QTEST_GUILESS_MAIN(TestLightProfile)
#include "test_light_profile.moc"
