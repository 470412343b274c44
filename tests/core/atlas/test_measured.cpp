#include "core/atlas/card.h"
#include "core/atlas/filter.h"
#include "core/atlas/published.h"
#include "core/atlas/table.h"
#include "core/library/measured.h"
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
    void sevenCausalModelsAndThreeEncodersShipInFiveMegabytes()
    {
        const AtlasSummary summary = summarise(filtered(m_atlas, {.source = Source::Measured}));
        QCOMPARE_GE(summary.modelsWithBoth, 7);
        QCOMPARE_GE(std::ssize(measuredEntries()) - summary.measurements, 6);
        std::uintmax_t bytes = 0;
        for (const auto& file : std::filesystem::directory_iterator(sourceFolder() / "data/measured"))
            bytes += file.file_size();
        QCOMPARE_LE(bytes, 5'000'000);
    }

    void noneRunsPastItsTrainingLength()
    {
        for (const Measurement& row : filtered(m_atlas, {.source = Source::Measured})) {
            QCOMPARE(row.length, std::min(2065, row.model.contextLimit));
            QCOMPARE(row.protocol, "atlas-1");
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

    void aRunIsRankedOnlyWithinItsProtocol()
    {
        const Measurement open = mine();
        const ModelCard card = cardOf(open, atlasAnd(open));
        // Where GPT-2's positions end, every curve is cut.
        QVERIFY(card.rankedOn == (Range{30, 500}));
        int others = 0;
        int below = 0;
        for (const Measurement& row :
             filtered(m_atlas, {.corpus = Corpus::Text, .source = Source::Measured})) {
            others += row.name != "gpt2";
            below += row.name != "gpt2" && fitPoints(row.curve, {30, 500}).gamma < open.gamma;
        }
        QCOMPARE(card.placement.count, others);
        QCOMPARE(card.placement.percentile, 100.0 * below / others);

        const Measurement other = mine([](Profile& profile) { profile.run.protocol.clear(); });
        const ModelCard unranked = cardOf(other, atlasAnd(other));
        QCOMPARE(unranked.placement.count, 0);
        QVERIFY(!unranked.unranked.empty());
        QCOMPARE(unranked.doubts.at(0), textsDiffer);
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
