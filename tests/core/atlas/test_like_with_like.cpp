#include "core/atlas/card.h"
#include "core/atlas/published.h"
#include "core/atlas/table.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

#include <set>

using namespace ga;
using namespace ga::test;

namespace {

const std::string fingerprint(32, 'f');

/// One model's run, whose γ is `shift` above that of any other.
Measurement measured(InputKind input, int length, double shift)
{
    return *measurementOf(syntheticProfile({.layers = 1,
                                            .heads = 1,
                                            .length = length,
                                            .input = input,
                                            .shift = shift,
                                            .noise = 0,
                                            .fingerprint = fingerprint}),
                          formatted("{} {} {}", nameOf(input), length, shift));
}

} // namespace

class TestLikeWithLike : public QObject {
    Q_OBJECT

private slots:
    void twoModelsOfOneNameAreNotAveraged()
    {
        const Scratch library;
        for (const char* run : {"runA", "runB"})
            addToLibrary(syntheticProfile({.name = "final",
                                           .layers = 1,
                                           .heads = 1,
                                           .length = 300,
                                           .source = formatted("/x/{}/final", run),
                                           .fingerprint = std::string(32, run[3] == 'A' ? 'a' : 'b')}),
                         library.path());
        const std::vector<Measurement> atlas = atlasWith(readLibrary(library.path()));
        const auto mine = std::span(atlas).last(2);
        QCOMPARE(summarise(atlas).models, 44);
        QCOMPARE((std::set{mine[0].name, mine[1].name}), (std::set<std::string>{"runA/final", "runB/final"}));
        QCOMPARE(cardOf(mine[0], atlas).measurements.size(), 1);
        const Import again = readImport(library.write("table.csv", atlasTable(mine, TableFormat::Csv)));
        QCOMPARE(gammasByModel(again.measurements).size(), 2);
    }

    void aCopyUnderAnotherNameIsTheSameModel()
    {
        Measurement copy = measured(InputKind::Random, 300, 0.5);
        copy.model.id = copy.model.identity.name = copy.model.identity.source = "copy";
        VERIFY_NEAR(gammasByModel(std::vector{measured(InputKind::Text, 300, 0), copy}).at(0).delta(), -0.5,
                    1e-6);
    }

    void textIsSetOnlyAgainstRandomTokensOfItsLengthAndRange()
    {
        using enum InputKind;
        const auto deltaOf = [](const std::vector<Measurement>& runs) {
            return gammasByModel(runs).at(0).delta();
        };
        const Measurement text = measured(Text, 2065, 0.25);
        const Measurement random = measured(Random, 2065, 0);
        VERIFY_NEAR(deltaOf({measured(Text, 512, 0.9), text, measured(TokenIds, 2065, 0.7), random}), 0.25,
                    1e-6);
        VERIFY_NEAR(deltaOf({text, measured(Text, 512, 0.9), measured(Random, 512, 0.8)}), 0.1, 1e-6);
        QVERIFY(std::isnan(deltaOf({text, measured(Random, 512, 0)})));
        QVERIFY(std::isnan(deltaOf({text, measured(Random, 3000, 0)})));
        QVERIFY(std::isnan(deltaOf({measured(TokenIds, 2065, 0), random})));
        QCOMPARE(cardOf(measured(TokenIds, 2065, 0), publishedMeasurements()).placement.count, 0);
    }

    void aPublishedCurveThatEndsEarlyIsSetAgainstTheSameRange()
    {
        const std::vector<ModelGammas> models = gammasByModel(publishedMeasurements());
        const ModelGammas& model = *std::ranges::find(models, "pythia-2.8b", &ModelGammas::name);
        QCOMPARE(model.range, (Range{30, 100}));
        for (const Measurement& row : publishedMeasurements()) {
            if (row.name == model.name)
                VERIFY_NEAR(row.corpus == Corpus::Text ? model.text : model.random,
                            fitPoints(row.curve, {30, 100}).gamma, 1e-4);
        }
    }

    void oneRepeatedWordIsMarkedAndIsNoText()
    {
        Profile profile =
            syntheticProfile({.layers = 1, .heads = 1, .length = 300, .fingerprint = fingerprint});
        std::ranges::fill(profile.input.ids, 7);
        const std::vector<Measurement> runs{*measurementOf(profile, "word"),
                                            measured(InputKind::Random, 300, 0)};
        const ModelCard card = cardOf(runs[0], runs);
        QVERIFY(card.doubts.at(0).starts_with("The input repeats itself"));
        QVERIFY(std::isnan(card.gammas.delta()));
        QVERIFY(atlasTable(runs, TableFormat::Markdown).find("repetitive input") != std::string::npos);
    }

    void aProfileShowsItsIntervalOverSequences()
    {
        const Measurement own = *measurementOf(syntheticProfile({.layers = 1, .heads = 1}), "own");
        QVERIFY(own.interval().over == "sequences" && own.interval().ends.high == own.ci.high);
        QCOMPARE(publishedMeasurements()[0].interval().over, "fitted points");
    }

    void olmoIsDownloadedAsItsTwin()
    {
        QCOMPARE(huggingFaceId(*findPublishedModel("allenai/OLMo-7B")), "allenai/OLMo-7B-hf");
        QCOMPARE(findPublishedModel("allenai/OLMo-7B-hf")->type, "olmo");
    }
};

QTEST_GUILESS_MAIN(TestLikeWithLike)
#include "test_like_with_like.moc"
