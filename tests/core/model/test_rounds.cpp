#include "core/library/library.h"
#include "core/profile/analysis.h"
#include "core/profile/extension.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_tensors.h"
#include "core/profile/rounds.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"
#include "tests/support/variant.h"

using namespace ga;
using namespace ga::test;

namespace {

ProfileRequest requestFor(const std::filesystem::path& model, int sequences, InputKind kind = InputKind::Text)
{
    return {.model = {model},
            .input = {.kind = kind, .length = 160, .sequences = sequences},
            .engine = {Device::Cpu}};
}

void verifySame(const Profile& ours, const Profile& whole)
{
    QCOMPARE(ours.input.ids, whole.input.ids);
    QCOMPARE(ours.input.digest, whole.input.digest);
    QCOMPARE(ours.run.inputFlags, whole.run.inputFlags);
    QVERIFY(std::ranges::equal(ours.sinks, whole.sinks, [](const FoundSink& one, const FoundSink& other) {
        return one.position == other.position && std::abs(one.mass - other.mass) < 1e-6;
    }));
    QCOMPARE(ours.loss.value_or(LossCheck()).nats, whole.loss.value_or(LossCheck()).nats);
    const auto agree = [](const std::vector<float>& one, const std::vector<float>& other) {
        return std::ranges::equal(one, other,
                                  [](float a, float b) { return std::abs(a - b) <= 1e-5 * b + 1e-12; });
    };
    QVERIFY(agree(ours.sequencePairs, whole.sequencePairs));
    for (const LayerTensor& tensor : layerTensorsOf(whole)) {
        for (int layer = tensor.first; layer < tensor.first + tensor.count; ++layer)
            QVERIFY2(agree(ours.layers[layer].*tensor.member, whole.layers[layer].*tensor.member),
                     tensor.name.c_str());
    }
    QCOMPARE(ours.layers.back().examples[0].strongest[0].query,
             whole.layers.back().examples[0].strongest[0].query);
}

} // namespace

class TestRounds : public QObject {
    Q_OBJECT

private slots:
    void fourExtendedByTwelveAreSixteen_data()
    {
        QTest::addColumn<QString>("family");
        for (const char* family : {"", "bert", "gpt_oss", "lfm2 hybrid"})
            QTest::newRow(*family ? family : "text") << family;
    }

    void fourExtendedByTwelveAreSixteen()
    {
        QFETCH(const QString, family);
        const auto model = family.isEmpty() ? tiny() : oracleFolder("families") / family.toStdString();
        const InputKind kind = family.isEmpty() ? InputKind::Text : InputKind::Random;
        const Scratch scratch;
        saveProfile(profileModel(requestFor(model, 4, kind)), scratch / "four.safetensors");
        const Profile extended =
            profileModel(extensionOf(scratch / "four.safetensors", {.engine = {Device::Cpu}}));
        QCOMPARE(extended.input.sequences, 16);
        verifySame(extended, profileModel(requestFor(model, 16, kind)));
    }

    void eachRoundIsAShorterRun()
    {
        ProfileRequest request = requestFor(tiny(), 7);
        request.until = 1e-9;
        std::vector<Profile> rounds;
        const Profile last =
            profileModel(request, {}, {}, [&](const Profile& soFar) { rounds.push_back(soFar); });
        QVERIFY(mentions(last.notes, "The input ended after 7 sequences"));
        const Profile whole = profileModel(requestFor(tiny(), 7));
        verifySame(last, whole);
        QCOMPARE(last.layers[1].examples, whole.layers[1].examples);

        QCOMPARE(rounds.size(), 6U);
        QCOMPARE(rounds[0].input.sequences, 1);
        const Profile shorter = profileModel(requestFor(tiny(), rounds[1].input.sequences));
        for (std::size_t layer = 0; layer < shorter.layers.size(); ++layer)
            rounds[1].layers[layer].roleScores =
                shorter.layers[layer].roleScores; // they too grow by the round
        verifySame(rounds[1], shorter);
    }

    void aRunEndsOnceItsIntervalIsNarrow()
    {
        ProfileRequest request = requestFor(tiny(), 16);
        const Interval ofEight = analyse(profileModel(requestFor(tiny(), 8))).pairs.ci;
        request.until = 1.3 * (ofEight.high - ofEight.low) / 2;
        const Profile profile = profileModel(request);
        const Interval ci = analyse(profile).pairs.ci;
        QVERIFY(profile.input.sequences >= 3 && profile.input.sequences < 16);
        QCOMPARE_LE((ci.high - ci.low) / 2, request.until);
    }

    void roundsAreFewWhereTheyCostMuch()
    {
        using Ends = std::vector<int>;
        QCOMPARE(roundEnds(0, 4, {1, 0.01}), Ends{4});
        QCOMPARE(roundEnds(0, 16, {5, 0.1}), (Ends{1, 2, 4, 8, 16}));
        QCOMPARE(roundEnds(0, 4, {200, 10}), (Ends{1, 2, 3, 4}));
        QCOMPARE(roundEnds(0, 16, {60, 40}), (Ends{1, 8, 16}));
        QCOMPARE(roundEnds(4, 16, {5, 0.1}), (Ends{8, 16}));
        QCOMPARE(watchedRoundEnds(0, 16), (Ends{1, 2, 3, 4, 5, 6, 8, 10, 13, 16}));
    }

    void anExtensionOfAnythingElseIsRefused()
    {
        const Scratch scratch;
        const auto model = scratch.copy(tiny(), "model");
        const auto file = scratch / "p.safetensors";
        saveProfile(profileModel(requestFor(model, 2)), file);
        const auto extend = [&](const ProfileRequest& asked) { profileModel(extensionOf(file, asked)); };
        VERIFY_ERROR(extend({.model = {tiny().parent_path() / "untrained"}}), "on other weights");
        VERIFY_ERROR(extend({.input = {.kind = InputKind::Random}}), "on other tokens");
        VERIFY_ERROR(extend({.input = {.files = {sourceFolder() / "LICENSE"}}}), "on other tokens");
        VERIFY_ERROR(extend({.input = {.length = 100}}), "of 160 tokens, and not 100");
        VERIFY_ERROR(extend({.input = {.sequences = 2}}), "has 2 sequences already");
        VERIFY_ERROR(extend({.engine = {Device::Cpu, Precision::Int8}}), "in fp32");
        VERIFY_ERROR(extend({.sinks = Sinks::First}), "rule for sinks");
        VERIFY_ERROR(extensionOf("atlas:gpt2-text"), "light profile");
        changeWeights(model);
        VERIFY_ERROR(extend({}), "on other weights");
    }

    void aLongerRunKeepsTheUsersNameAndGainsNothingPrivate()
    {
        const Scratch scratch;
        const auto file = scratch / "p.safetensors";
        ProfileRequest request = requestFor(tiny(), 2);
        request.input.files = {sourceFolder() / "LICENSE"};
        for (const Audience audience : {Audience::Anyone, Audience::Owner}) {
            saveProfile(profileModel(request), file, audience);
            const Profile longer = profileModel(extensionOf(file, {.input = {.sequences = 3}}));
            renameEntry(file, "mine");
            replaceResults(file, longer);
            const Profile saved = loadProfile(file);
            QVERIFY(saved.label == "mine" && saved.input.sequences == 3);
            QCOMPARE(saved.input.ids.empty(), audience == Audience::Anyone);
        }
    }
};

QTEST_GUILESS_MAIN(TestRounds)
#include "test_rounds.moc"
