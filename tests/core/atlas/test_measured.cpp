#include "core/atlas/card.h"
#include "core/atlas/filter.h"
#include "core/atlas/published.h"
#include "core/atlas/table.h"
#include "core/library/measured.h"
#include "core/library/standing.h"
#include "core/profile/analysis.h"
#include "core/profile/curves.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"

using namespace ga;
using namespace ga::test;

class TestMeasured : public QObject {
    Q_OBJECT

    const std::vector<Measurement> m_atlas = wholeAtlas({});
    const Profile m_gpt2 = loadProfile(firstExample);

    /// The user's own run of GPT-2, after `change`.
    Measurement mine(const std::function<void(Profile&)>& change = {}) const
    {
        Profile profile = m_gpt2;
        if (change)
            change(profile);
        return measurementOf(profile, "mine.safetensors").value();
    }

    std::vector<Measurement> atlasAnd(const Measurement& one) const
    {
        std::vector<Measurement> all = m_atlas;
        all.push_back(one);
        return all;
    }

    static std::vector<Source> sourcesOf(const ModelCard& card)
    {
        std::vector<Source> sources(card.bySource.size());
        std::ranges::transform(card.bySource, sources.begin(), &ModelGammas::source);
        return sources;
    }

private slots:
    void sevenCausalModelsAndThreeEncodersShipInTenMegabytes()
    {
        const AtlasSummary summary = summarise(filtered(m_atlas, {.source = Source::Measured}));
        QCOMPARE_GE(summary.modelsWithBoth, 7);
        QCOMPARE_GE(std::ssize(measuredEntries()) - summary.measurements, 6);
        std::uintmax_t bytes = 0;
        for (const auto& file : std::filesystem::directory_iterator(sourceFolder() / "data/measured"))
            bytes += file.file_size();
        QCOMPARE_LE(bytes, 10'000'000U);
    }

    void noneRunsPastItsTrainingLength()
    {
        for (const Measurement& row : filtered(m_atlas, {.source = Source::Measured})) {
            QCOMPARE(row.length, std::min(2065, row.model.contextLimit));
            QCOMPARE(row.protocol, "atlas-2");
        }
    }

    void aUsersGpt2IsTheAtlassGpt2()
    {
        using enum Source;
        const auto inFolder = [](Profile& profile) {
            profile.identity.name = "gpt2";
            profile.identity.source = "/models/gpt2";
            profile.identity.commit.clear();
        };
        for (const Measurement& own : {mine(), mine(inFolder)}) {
            QCOMPARE(countModels(atlasAnd(own)), countModels(m_atlas));
            QVERIFY(sourcesOf(cardOf(own, atlasAnd(own))) == (std::vector{Published, Measured, Mine}));
        }
        std::vector<Measurement> published = publishedMeasurements();
        published.push_back(mine());
        QCOMPARE(countModels(published), 42);

        const Measurement tuned = mine([&](Profile& profile) {
            inFolder(profile);
            profile.identity.fingerprint = std::string(32, 'a');
        });
        QCOMPARE(countModels(atlasAnd(tuned)), countModels(m_atlas) + 1);
        QVERIFY(sourcesOf(cardOf(tuned, atlasAnd(tuned))) == std::vector{Mine});
    }

    void theHeadlineIsOfThePublishedRowsAlone()
    {
        const AtlasSummary headline = summarise(headlineOf(atlasAnd(mine())));
        QCOMPARE(headline.models, 42);
        QCOMPARE(headline.modelGamma.median, summarise(publishedMeasurements()).modelGamma.median);
    }

    void aRunOnTheBuiltInTextIsRankedLikeWithLike()
    {
        Profile profile = loadProfile("atlas:pythia-160m-text");
        const Standing whole = standingOf(profile);
        QVERIFY(whole.range == (Range{8, 1024}) && !whole.amongPublished);
        VERIFY_NEAR(whole.gamma, analyseBriefly(profile, whole.range).pairs.fit.gamma, 2e-3);
        QCOMPARE(whole.others.size(), 7U);
        const auto gpt2In = [](const Standing& standing) {
            return std::ranges::find(standing.others, "gpt2", &Standing::Other::name)->gamma;
        };
        const Profile gpt2 = loadProfile("atlas:gpt2-text");
        VERIFY_NEAR(gpt2In(whole), analyseBriefly(gpt2).pairs.fit.gamma, 2e-3);

        // A run on fewer documents meets the others on those alone.
        profile.input.sequences = 1;
        const std::vector<double> first(gpt2.sequencePairs.begin(),
                                        gpt2.sequencePairs.begin() + gpt2.distances());
        VERIFY_NEAR(gpt2In(standingOf(profile)), fitCurve(first, {8, 512}).gamma, 1e-9);
        QVERIFY(standingOf(loadProfile("atlas:bert-base-uncased-text"))
                    .sentence.starts_with("Of 2 measured encoders"));
    }

    void randomTokensPlaceARunAmongThePublished()
    {
        const Profile profile = loadProfile("atlas:pythia-160m-random");
        const Standing standing = standingOf(profile);
        QVERIFY(standing.amongPublished && standing.others.size() > 10);
        QCOMPARE(standing.gamma, modelAnchoredDecay(profile)->fit.gamma);
        const Measurement own = measurementOf(profile, "mine").value();
        QCOMPARE_GT(cardOf(own, atlasAnd(own)).placement.count, 10);
    }

    void whatIsUnlikeIsNotRanked()
    {
        const auto standingAfter = [](const char* name, const std::function<void(Profile&)>& change) {
            Profile profile = loadProfile(name);
            change(profile);
            return standingOf(profile);
        };
        for (const char* name : {"atlas:gpt2-text", "atlas:gpt2-random"})
            QVERIFY(standingAfter(name, [](Profile& one) { one.run.sinks = Sinks::First; }).others.empty());
        QVERIFY(standingAfter("atlas:gpt2-text", [](Profile& one) {
                    one.input.description = "book.txt";
                }).others.empty());
        QVERIFY(standingAfter("atlas:gpt2-text", [](Profile& one) { one.loss->nats = 10; }).others.empty());

        const Measurement own = mine();
        const ModelCard card = cardOf(own, atlasAnd(own));
        QCOMPARE(card.placement.count, 0);
        QCOMPARE(card.doubts.at(0), textsDiffer);
    }

    void theDefaultRunsDocumentsGiveEachEntrysGamma()
    {
        for (const Measurement& row :
             filtered(m_atlas, {.corpus = Corpus::Text, .source = Source::Measured})) {
            const Profile profile = loadProfileOutline(row.file);
            const InputShape usual = plannedShape({}, profile.model);
            QCOMPARE(usual.length, profile.input.length);
            VERIFY_NEAR(modelPairsFit(profile, defaultFitRange(profile), usual.sequences).fit.gamma,
                        modelPairsFit(profile, defaultFitRange(profile), profile.input.sequences).fit.gamma,
                        0.05);
        }
    }

    void aTableSaysWhenTextsDiffer()
    {
        const auto says = [this](const AtlasFilter& filter) {
            return atlasTable(filtered(m_atlas, filter), TableFormat::Markdown).find("never released") !=
                   std::string::npos;
        };
        QVERIFY(says({}));
        QVERIFY(!says({.corpus = Corpus::Random}) && !says({.source = Source::Published}));
    }

    void anEntryMustBeOneThatOthersCanRepeat()
    {
        const auto faultOf = [this](const std::function<void(Profile&)>& change) {
            Profile profile = m_gpt2;
            change(profile);
            return errorOf([&] { checkEntry(profile, "entry"); });
        };
        QCOMPARE(faultOf([](Profile&) {}), "");
        QVERIFY(faultOf([](Profile& one) { one.run.protocol.clear(); }).contains("the atlas preset"));
        QVERIFY(faultOf([](Profile& one) { one.run.precision = "bf16"; }).contains("settings"));
        QVERIFY(faultOf([](Profile& one) { ++one.input.ids[5]; }).contains("digest"));
        QVERIFY(
            faultOf([](Profile& one) { one.identity.source = "/models/gpt2"; }).contains("could not fetch"));
        QVERIFY(faultOf([](Profile& one) { one.annotation = "mine"; }).contains("of yours"));
    }

    void theyCannotBeChanged()
    {
        QVERIFY(errorOf([] { keepFitRange(firstExample, {10, 100}); }).contains("cannot be changed"));
        QVERIFY(errorOf([] { loadProfile("atlas:nothing"); }).contains("no such profile"));
    }
};

QTEST_GUILESS_MAIN(TestMeasured)
#include "test_measured.moc"
