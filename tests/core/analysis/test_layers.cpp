// A model whose layers are not alike: some have no attention, and the others differ in their heads.
#include "core/base/file.h"
#include "core/checkpoint/safetensors.h"
#include "core/decay/uniform.h"
#include "core/profile/collector.h"
#include "core/profile/curves.h"
#include "core/profile/field.h"
#include "core/profile/output.h"
#include "core/profile/profile_file.h"
#include "core/profile/wording.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

using namespace ga;
using namespace ga::test;

namespace {

const SyntheticOptions hybrid{
    .layers = 5, .heads = 4, .length = 300, .noise = 0, .headsByLayer = {0, 2, 0, 4, 0}};

} // namespace

class TestLayers : public QObject {
    Q_OBJECT

private slots:
    void headsKeepTheModelsOwnLayerNumbers()
    {
        const Profile profile = syntheticProfile(hybrid);
        const Analysis analysis = analyse(profile);
        QCOMPARE(analysis.heads.size(), 6);
        for (const auto& [layer, head] : {std::pair(1, 0), {1, 1}, {3, 0}, {3, 3}})
            VERIFY_NEAR(analysis.head(layer, head)->anchored.gamma, syntheticGamma(hybrid, layer, head),
                        1e-6);
        QVERIFY(!analysis.head(0, 0) && !analysis.head(1, 2) && !analysis.head(4, 0));
        const Analyzer analyzer(std::make_shared<Profile>(profile));
        VERIFY_NEAR(analyzer.headDecay(3, 2, CurveKind::Anchored).fit.gamma, syntheticGamma(hybrid, 3, 2),
                    1e-6);
        QVERIFY(analyzer.headDecay(2, 0, CurveKind::Pairs).curve.empty());

        const Field field = fieldOf(analysis, Measure::AnchoredGamma);
        QVERIFY(field.layers == 5 && field.layersDone == 5 && field.headsIn(1) == 2);
        QVERIFY(field.at(3, 3).value == analysis.head(3, 3)->anchored.gamma &&
                std::isnan(field.at(2, 0).value));
        QCOMPARE(depthOf(field)[0].count, 0);
        QCOMPARE(explain(profile, analysis).find("so far"), std::string::npos);
    }

    void theModelsCurveAndBaselineAreMeansOverHeads()
    {
        Profile profile = syntheticProfile(hybrid);
        profile.model.layerFacts[1].window = 40;
        double sum = 0;
        for (const LayerCurves& layer : profile.layers) {
            for (std::size_t at = 20; at < layer.pairs.size(); at += profile.distances())
                sum += layer.pairs[at];
        }
        const Decay pairs = analyse(profile).pairs;
        VERIFY_NEAR(pairs.curve.at(19).attention, sum / 6, 1e-12);
        const double windowed = uniformPairs(300, false, std::vector{40})[20];
        VERIFY_NEAR(pairs.uniform.at(19).attention, (2 * windowed + 4 * uniformPairs(300, false)[20]) / 6,
                    1e-12);
    }

    void theFileAndTheCurvesNameEachLayer()
    {
        const Scratch scratch;
        const Profile saved = syntheticProfile(hybrid);
        saveProfile(saved, scratch / "a.safetensors");
        const auto tensors = openSafetensors(scratch / "a.safetensors").tensors;
        QCOMPARE(tensors.at("layers.3.pairs").shape, (std::vector<std::int64_t>{4, 299}));
        QVERIFY(!tensors.contains("pairs") && !tensors.contains("layers.2.pairs"));
        const Profile loaded = loadProfile(scratch / "a.safetensors");
        QVERIFY(loaded.model.layerFacts == saved.model.layerFacts);
        QVERIFY(
            std::ranges::equal(loaded.layers, saved.layers, {}, &LayerCurves::pairs, &LayerCurves::pairs));

        writeCurves(loaded, scratch / "a.csv");
        const std::string csv = readFile(scratch / "a.csv", 1'000'000);
        QCOMPARE(std::ranges::count(csv, '\n'), 1 + 6 * 299);
        QVERIFY(csv.find("attention\n1,0,0,") != std::string::npos &&
                csv.find("\n3,3,298,") != std::string::npos);
    }

    void theCollectorTakesLayersOfAnySize()
    {
        Profile profile{.model = syntheticProfile(hybrid).model, .input = {.length = 16, .sequences = 1}};
        Collector collector(profile);
        for (const AttentionLayer& layer : attentionLayers(profile.model)) {
            AttentionSums sums({.queries = {nullptr, 16, layer.heads}, .heads = layer.heads});
            std::ranges::fill(sums.distance, layer.number);
            collector.add(layer.number, 0, sums);
            collector.close(layer.number, profile);
        }
        collector.finish(profile);
        // The last distance has one pair, and so the sum itself.
        QCOMPARE(profile.layers.at(1).pairs.size(), 4U * 15);
        VERIFY_NEAR(profile.sequencePairs.at(14), (2 * 1 + 4 * 3) / 6.0, 1e-6);
    }
};

QTEST_GUILESS_MAIN(TestLayers)
#include "test_layers.moc"
