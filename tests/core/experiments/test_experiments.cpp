#include "core/base/file.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/probe/report.h"
#include "core/experiments/reach/report.h"
#include "core/experiments/sweep/report.h"
#include "core/experiments/window_cost/report.h"
#include "core/library/library.h"
#include "core/profile/analysis.h"
#include "tests/support/expect.h"
#include "tests/support/lost.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/variant.h"

using namespace ga;
using namespace ga::test;

namespace {

std::filesystem::path oracle(std::string_view name)
{
    return oracleFolder("experiments") / name;
}

std::filesystem::path fixture(std::string_view name)
{
    return sourceFolder() / "tests/core/experiments/format1" / formatted("{}.json", name);
}

ProbeRequest smallProbe(std::string_view model)
{
    return {.model = {oracle(model)}, .distances = {100, 4}, .trials = 6};
}

} // namespace

class TestExperiments : public QObject {
    Q_OBJECT

    const json::value m_stored = readJson(oracle("answers.json"), 100'000);
    const JsonView m_answers{m_stored, "answers.json"};
    const ProfileRequest m_llama = oracleRequest(oracle("llama"));

private slots:
    void sweepPointsAreProfiles()
    {
        const SweepResult sweep = runSweep({m_llama, {4, 1}});
        QCOMPARE(sweep.points.size(), 2);
        for (const auto& [index, folder, loss] :
             {std::tuple(0, "llama", "loss"), {1, "edited", "edited_loss"}}) {
            const SweepPoint& point = sweep.points[index];
            const Analysis plain = analyse(profileModel(oracleRequest(oracle(folder))));
            QCOMPARE(point.theta, index == 0 ? 10'000 : 40'000);
            VERIFY_NEAR(point.pairs.fit.gamma, plain.pairs.fit.gamma, 1e-7);
            VERIFY_NEAR(point.anchored->fit.gamma, plain.anchored->fit.gamma, 1e-7);
            VERIFY_NEAR(point.anchored->ci.low, plain.anchored->ci.low, 1e-6);
            QCOMPARE(point.gammaPade, plain.prediction.gammaPade);
            double sinkMass = 0;
            for (const HeadResult& head : plain.heads)
                sinkMass += head.sinkMass / 12;
            VERIFY_NEAR(point.sinkMass, sinkMass, 1e-7);
            VERIFY_NEAR(point.loss, m_answers[loss].number(), 1e-4);
        }
        QCOMPARE_GT(std::abs(sweep.points[0].loss - sweep.points[1].loss), 1e-3);
        VERIFY_ERROR(runSweep({{.model = {oracle("gpt2")}}, {1}}), "no θ to sweep");
    }

    void sweepMarksABrokenModel()
    {
        SweepResult sweep{
            .points = {{.scale = 0.1, .loss = 3.2}, {.scale = 1, .loss = 3.1}, {.scale = 2, .loss = 3}}};
        QVERIFY(sweep.broken(sweep.points[0]));
        QVERIFY(explainSweep(sweep).find("at θ × 0.1 perplexity is more than 10% above") !=
                std::string::npos);
        sweep.points[0].loss = 3.19; // e^0.09 < 1.1
        QVERIFY(!sweep.broken(sweep.points[0]));
        sweep.points[1].scale = 0.5;
        QCOMPARE(sweep.baseline().scale, 2);

        // Past the training length, the baseline is no measure of what works.
        sweep.points = {
            {.scale = 1, .loss = 5, .trainedLoss = 3}, {.scale = 2, .loss = 4}, {.scale = 8, .loss = 3.05}};
        QVERIFY(sweep.broken(sweep.points[0]) && sweep.broken(sweep.points[1]) &&
                !sweep.broken(sweep.points[2]));
        QVERIFY(explainSweep(sweep).starts_with("The sequences run past the training length"));
    }

    void windowLossesMatchTransformers()
    {
        for (const bool keepSink : {true, false}) {
            const WindowCostResult cost = runWindowCost({m_llama, {32, 8, 500}, keepSink});
            const std::vector<JsonView> losses = m_answers[keepSink ? "kept" : "dropped"]["losses"].items();
            QCOMPARE(cost.full().window, 180);
            VERIFY_NEAR(cost.full().loss, m_answers["loss"].number(), 1e-4);
            for (const int index : {0, 1}) {
                const auto point = std::ranges::find(cost.points, index == 0 ? 8 : 32, &WindowPoint::window);
                VERIFY_NEAR(point->loss, losses[index].number(), 1e-4);
                VERIFY_NEAR(point->excess, std::exp(losses[index].number() - m_answers["loss"].number()) - 1,
                            2e-4);
                QVERIFY(point->excessCi.spans(point->excess));
            }
            QCOMPARE(cost.predicted()->window, analyse(profileModel(m_llama)).prediction.window + 1);
            QVERIFY(cost.provenance.notes.back().ends_with("is full attention."));
        }
    }

    void cacheHasItsClosedForm()
    {
        // Llama-2-7B's cache is known to take 2 GiB at 4096 tokens.
        ModelFacts model = withAlikeLayers({.layers = 32, .heads = 32, .kvHeads = 32, .headSize = 128});
        QCOMPARE(cacheBytes(model, 4096, 0, false), 1ULL << 31);
        QCOMPARE(cacheBytes(model, 4096, 63, true), 1ULL << 25);
        model.layerFacts.assign(32, {.heads = 32, .kvHeads = 8, .headSize = 128, .window = 1024});
        QCOMPARE(cacheBytes(model, 4096, 2048, false), 1ULL << 27);
    }

    void judgesThePredictedWindow()
    {
        WindowCostResult cost{.tolerance = 0.01,
                              .points = {{16, 0, 0.005}, {32, 0, 0.02}, {64, 0, 0.009}, {100}, {200}, {512}}};
        QCOMPARE(cost.sufficient().window, 64);
        QCOMPARE(cost.verdict(), WindowVerdict::None);
        for (const auto& [distance, verdict] : {std::pair(31, WindowVerdict::TooSmall),
                                                {99, WindowVerdict::Right},
                                                {199, WindowVerdict::TooLarge}}) {
            cost.prediction.window = distance;
            QCOMPARE(cost.verdict(), verdict);
        }
    }

    void modelAnswersMatchTransformers()
    {
        for (const bool keepSink : {true, false}) {
            const ReachResult reach = runReach({.model = m_llama.model,
                                                .file = oracle("streams.jsonl"),
                                                .windows = {8},
                                                .decays = {0.9},
                                                .keepSink = keepSink});
            const JsonView answers = m_answers[keepSink ? "kept" : "dropped"];
            const std::array expected{answers["window"], answers["decay"], m_answers["full"]};
            for (std::size_t index = 0; index < expected.size(); ++index) {
                VERIFY_NEAR(reach.readers[index].greedy.hit, expected[index].items()[0].number(), 1e-9);
                VERIFY_NEAR(reach.readers[index].sampled.hit, expected[index].items()[1].number(), 1e-4);
            }
            VERIFY_NEAR(reach.readers[0].truncated->hit, m_answers["truncated"].items()[0].number(), 1e-9);
            QCOMPARE(reach.chance(), 1.0 / 3);
        }
        VERIFY_ERROR(runReach({.model = {oracle("gpt2")}, .generated = {1, {2000}}}), "only 1024 positions");
    }

    void plantsEachPairOnce()
    {
        std::vector<std::int32_t> ids(164);
        for (int at = 0; at < std::ssize(ids); ++at)
            ids[at] = at * 7 % 40;
        const std::vector<int> distances{2, 9, 100};
        const std::vector<ProbeTrial> trials = plantPairs(ids, 1, distances, 4, 3);
        QCOMPARE(trials.size(), 12);
        const auto body = std::span(ids).subspan(1);
        for (const ProbeTrial& trial : trials) {
            const int key = trial.query - distances[trial.distance];
            QCOMPARE_GE(key, 2);
            QCOMPARE(ids[key - 1], ids[trial.query]);
            QCOMPARE(std::ranges::count(body, ids[trial.query]), 2);
            QCOMPARE(std::ranges::count(body, ids[key]), 1);
        }
        std::ranges::fill(ids, 5);
        VERIFY_ERROR(plantPairs(ids, 1, distances, 4, 3), "vocabulary is too small");
    }

    // Even attention gives 1/(query + 1), and the queries are among the last 64 of 164 tokens.
    void probeFindsNothingInEvenAttention()
    {
        const ProbeResult probe = runProbe(smallProbe("uniform"));
        QCOMPARE(probe.distances, (std::vector{4, 100}));
        QCOMPARE(probe.heads.size(), 12);
        for (const ProbedHead& head : probe.heads) {
            for (const std::size_t index : {0, 1}) {
                QVERIFY(head.attention[index] >= 1.0 / 164 && head.attention[index] <= 1.0 / 101);
                QVERIFY(head.lift(index) <= -1.0 / 164 / 164 && head.lift(index) >= -1.0 / 100 / 100);
            }
        }
        QVERIFY(probe.retrievers().empty());
        VERIFY_ERROR(runProbe({.model = {oracle("gpt2")}, .distances = {1000}}), "from 2 to 960");
    }

    void seedsDecide()
    {
        ProbeRequest request = smallProbe("llama");
        const std::vector<double> first = runProbe(request).heads[5].attention;
        QCOMPARE(runProbe(request).heads[5].attention, first);
        request.seed = 1;
        QCOMPARE_NE(runProbe(request).heads[5].attention, first);
    }

    void cancels()
    {
        std::stop_source stop;
        const Job job{stop.get_token(), [&](const Progress& progress) {
                          if (progress.fraction > 0.3)
                              stop.request_stop();
                      }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, runWindowCost({m_llama}, job));
        QVERIFY_THROWS_EXCEPTION(Cancelled, runSweep({m_llama}, job));
        QVERIFY_THROWS_EXCEPTION(Cancelled, runReach({}, job));
        QVERIFY_THROWS_EXCEPTION(Cancelled, runProbe(smallProbe("llama"), job));
    }

    void savesAndLoads()
    {
        const Scratch library;
        const std::vector<ExperimentResult> results{
            runSweep({m_llama, {1, 2}}), runWindowCost({m_llama}), runProbe(smallProbe("gpt2")),
            runReach({.seed = ~0ULL}), runReach({.model = m_llama.model, .generated = {8, {4}}})};
        for (const ExperimentResult& result : results) {
            const std::filesystem::path file = addExperiment(result, library.path());
            QVERIFY(isExperimentFile(file));
            QCOMPARE(toJsonText(experimentJson(loadExperiment(file))), toJsonText(experimentJson(result)));
        }
        QCOMPARE(results[2].provenance().precision, "fp32");
        QCOMPARE(results[0].provenance().model.fingerprint, profileModel(m_llama).identity.fingerprint);

        library.write("experiments/cut.json", "{\"experiment\": \"sweep\", ");
        const SavedExperiments saved = readExperiments(library.path());
        QCOMPARE(saved.results.size(), results.size());
        QCOMPARE(saved.problems.size(), 1);
        saveExperiment(results[0], library / "sweep.json");
        QVERIFY(readLibrary(library.path()).problems.empty());
        VERIFY_ERROR(saveExperiment(results[0], library / "sweep.safetensors"), "End the name in .json");
    }

    void opensFormat1()
    {
        for (const std::string_view name : {"sweep", "reach", "window-cost", "probe", "plan", "heads",
                                            "ablate", "diff", "series", "context", "cache", "diff-moved"}) {
            const json::value stored = readJson(fixture(name), 100'000);
            const json::object loaded = experimentJson(loadExperiment(fixture(name)));
            for (const std::string_view key :
                 {"experiment", "model", "run", "points", "readers", "heads", "windows", "check", "sequences",
                  "lengths", "stretched", "types", "commands"}) {
                if (const json::value* value = stored.get_object().if_contains(key))
                    QCOMPARE(lost(*value, parseJson(toJsonText(loaded.at(key)), "ours")), "");
            }
        }
    }

    void aProbeBelongsToTheProfilesOfItsWeights()
    {
        const Scratch scratch;
        const std::filesystem::path model = scratch.copy(oracle("llama"), "model");
        const ExperimentResult probe = runProbe({.model = {model}, .distances = {4}, .trials = 2});
        QVERIFY(isOfModel(probe, profileModel(m_llama)));
        changeWeights(model);
        QVERIFY(!isOfModel(probe, profileModel(oracleRequest(model))));
    }

    void aProbeOfLayersThatDifferLoadsAgain()
    {
        const Scratch scratch;
        ProbeResult probe{
            .layers = 4, .headsPerLayer = 2, .trials = 1, .distances = {4}, .predictions = {{}}};
        probe.heads = {{1, 0, {0.5}, {0}}, {2, 0, {0}, {0}}, {2, 1, {0.5}, {0}}};
        saveExperiment(probe, scratch / "probe.json");
        const Field field = reachField(loadExperiment(scratch / "probe.json").as<ProbeResult>());
        QCOMPARE(field.headsByLayer, (std::vector{0, 1, 2, 0}));
        QVERIFY(field.at(1, 0).value == 4 && field.at(2, 0).value == 0 && field.at(2, 1).value == 4);
    }

    void refusesDamagedResults()
    {
        const Scratch scratch;
        const auto edited = [&](std::string_view name, std::string_view pointer, const json::value& value) {
            json::value root = readJson(fixture(name), 100'000);
            root.at_pointer(pointer) = value;
            loadExperiment(scratch.write("edited.json", toJsonText(root)));
        };
        VERIFY_ERROR(edited("sweep", "/format", 2), "Upgrade Gamma Atlas");
        VERIFY_ERROR(edited("sweep", "/points", json::array()), "\"points\" must have 1 to");
        VERIFY_ERROR(edited("reach", "/readers/1/buckets", json::array()), "readers[1].buckets");
        VERIFY_ERROR(edited("reach", "/readers/0/hit", 7), "must be from 0");
        VERIFY_ERROR(edited("window-cost", "/d_f/distance", 9999), "no point of its own");
        VERIFY_ERROR(edited("probe", "/heads/0/head", 1), "out of place");
        VERIFY_ERROR(edited("context", "/lengths/1/length", 1), "lengths[1].length");
        VERIFY_ERROR(edited("cache", "/types/1/keys", "q9"), "not a cache type");
        VERIFY_ERROR(loadExperiment(oracle("llama/config.json")), "not a saved experiment");
    }
};

QTEST_GUILESS_MAIN(TestExperiments)
#include "test_experiments.moc"
