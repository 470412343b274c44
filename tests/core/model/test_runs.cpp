#include "core/base/system.h"
// How a run behaves: closed forms, odd sizes, memory, cancelling, and files that change under it.
#include "core/attention/cpu/kernel.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"
#include "core/model/model.h"
#include "core/model/torch_plugin.h"
#include "core/profile/analysis.h"
#include "core/profile/attention_map.h"
#include "core/profile/collector.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/variant.h"

#include <numeric>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

ProfileRequest randomRequest(const fs::path& folder, int length, int sequences)
{
    return {.model = {folder.string()},
            .input = {.kind = InputKind::Random, .length = length, .sequences = sequences},
            .engine = {.device = Device::Cpu}};
}

/// Everything that a pass reports on sequences of these lengths, as one list.
std::vector<double> everythingOf(const char* name, Device device, const std::vector<int>& lengths)
{
    std::vector<std::int32_t> ids(300);
    std::iota(ids.rbegin(), ids.rend(), 0);
    Model model = modelIn(oracleFolder("families") / name, {.device = device});
    Pass pass;
    for (const int length : lengths) {
        pass.sequences.push_back(
            {std::span(ids).first(length), {{0, 0}, {length - 1, 0}, {length - 1, length - 1}}});
        if (!model.facts().encoder)
            pass.sequences.back().logitRequests = {{length - 1, {5}}};
    }
    std::vector<double> values;
    pass.onAttention = [&](int /*layer*/, int /*sequence*/, const AttentionSums& sums) {
        values.insert(values.end(), sums.distance.begin(), sums.distance.end());
        for (const auto* list : {&sums.sink, &sums.entropy, &sums.taps})
            values.insert(values.end(), list->begin(), list->end());
    };
    for (const std::vector<NextToken>& answers : model.run(pass)) {
        for (const NextToken& answer : answers)
            values.insert(values.end(), {answer.logits[0], answer.logNormaliser, 1.0 * answer.likeliest});
    }
    return values;
}

} // namespace

class TestRuns : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { useVectorTarget({}); }

    void evenAttentionGivesTheClosedForm()
    {
        const Variant model("llama");
        model.scale("model.layers.2.self_attn.q_proj", 0);
        const int length = 2200;
        const Profile profile = profileModel(randomRequest(model.folder(), length, 1));
        const LayerCurves& layer = profile.layers.at(2);
        for (const int distance : {0, 1, 8, 500, length - 2}) {
            double sum = 0;
            for (int query = distance + 1; query < length; ++query)
                sum += 1.0 / (query + 1);
            VERIFY_NEAR(layer.pairs.at(distance) * (length - 1 - distance) / sum, 1, 1e-5);
        }
        VERIFY_NEAR(layer.entropy[0], std::lgamma(length + 1) / (length - 1), 1e-5);
        // The last anchored distance is 2000, and its keys centre on 49.
        VERIFY_NEAR(layer.anchored.at(8) * 2050, 1, 1e-4);
    }

    void everyLengthAroundATileAgreesWithLibtorch()
    {
        const std::vector<int> lengths = {1,  2,  3,  7,  16, 17, 23, 24,  25,
                                          32, 33, 41, 48, 49, 64, 65, 129, 257};
        for (const char* name : {"mistral window", "bloom", "bert", "gemma2 capped"}) {
            const std::vector<double> expected = everythingOf(name, Device::Reference, lengths);
            for (const std::string& target : vectorTargets()) {
                useVectorTarget(target);
                const std::vector<double> values = everythingOf(name, Device::Cpu, lengths);
                QCOMPARE(values.size(), expected.size());
                for (std::size_t at = 0; at < values.size(); ++at)
                    VERIFY_NEAR(values[at], expected[at], 1e-4 * std::max(1.0, std::abs(expected[at])));
            }
            useVectorTarget({});
        }
    }

    void aBatchThatDoesNotFitIsSplit()
    {
        ProfileRequest request = randomRequest(oracleFolder("families") / "olmoe clipped", 700, 7);
        const Profile whole = profileModel(request);
        const RunEstimate estimate = planProfile(request).estimate;
        QCOMPARE(estimate.parts, 1);
        QCOMPARE_GT(estimate.seconds, 0);

        // A sequence's hidden states, twice over, are 700 × 64 × 8 bytes. Room for four fewer leaves three.
        request.engine.memory = estimate.bytes - 4 * 358'400UL + 1000;
        QCOMPARE(planProfile(request).estimate.parts, 3);
        int layersSeen = 0;
        const Profile split = profileModel(
            request, {}, [&](const Profile& partial) { QCOMPARE(std::ssize(partial.layers), ++layersSeen); });
        QCOMPARE(layersSeen, 3);
        for (std::size_t at = 0; at < whole.sequencePairs.size(); ++at)
            VERIFY_NEAR(split.sequencePairs.at(at) / whole.sequencePairs[at], 1, 1e-4);
    }

    void aSequenceThatDoesNotFitIsRefusedFromTheConfigAlone()
    {
        const Scratch scratch;
        scratch.write("config.json", toJsonText(json::object{{"model_type", "llama"}}));
        ProfileRequest request = randomRequest(scratch.path(), 1'000'000, 1);
        request.engine.memory = 16'000'000'000;
        VERIFY_ERROR(profileModel(request), "one sequence of 1000000 tokens needs about");
    }

    void usefulFlopsOfGpt2()
    {
        const Architecture gpt2 = describeModel({"config.json", json::object{{"model_type", "gpt2"}}});
        const double weights = (11 * 12 + 2) * 768.0 * 768;
        const double attention = (11 * 2 + 1) * 12 * 1024.0 * 1024 * 64;
        QCOMPARE(profileFlops(gpt2, {1024, 8}), 8 * (2 * 1024 * weights + attention));
    }

    void bf16KeepsGamma_data()
    {
        QTest::addColumn<int>("device");
        QTest::newRow("cpu") << static_cast<int>(Device::Cpu);
        QTest::newRow("reference") << static_cast<int>(Device::Reference);
    }

    void bf16KeepsGamma()
    {
        QFETCH(const int, device);
        for (const char* name : {"gpt2", "llama grouped"}) {
            const Variant model(name);
            const Profile rounded = model.profile({static_cast<Device>(device), Precision::Bf16});
            if (rounded.run.precision == "fp32") {
                QVERIFY(rounded.notes.at(0).find("no bf16") != std::string::npos);
                QCOMPARE_LE(curveError(rounded, model.folder()), 1e-4);
                QSKIP("This CPU has no bf16. It said so and used fp32.");
            }
            QCOMPARE_GT(curveError(rounded, model.folder()), 1e-4);
            VERIFY_NEAR(analyse(rounded).pairs.fit.gamma, analyse(model.profile()).pairs.fit.gamma, 0.01);
        }
    }

    void int8KeepsGammaAndSaysWhereItIsNotUsed()
    {
        for (const char* name : {"gpt2", "llama grouped"}) {
            const Variant model(name);
            for (const std::string& target : vectorTargets()) {
                useVectorTarget(target);
                const Profile rounded = model.profile({Device::Cpu, Precision::Int8});
                QCOMPARE(rounded.run.precision, "int8");
                QCOMPARE_GT(curveError(rounded, model.folder()), 1e-4);
                VERIFY_NEAR(analyse(rounded).pairs.fit.gamma, analyse(model.profile()).pairs.fit.gamma, 0.01);
            }
            const Profile exact = model.profile({Device::Reference, Precision::Int8});
            QCOMPARE(exact.run.precision, "fp32");
            QVERIFY(exact.notes.at(0).find("fp32 was used") != std::string::npos);
        }
    }

    // bf16 holds these eighths exactly, so only the weights are rounded, each by at most 2^−9.
    void attentionInBf16RoundsOnlyItsOperands()
    {
        const auto backend = makeCpuBackend(Precision::Bf16);
        if (backend->precision() != Precision::Bf16)
            QSKIP("This CPU has no bf16.");
        for (const auto& [length, size] : {std::pair(1, 2), {33, 7}, {301, 64}, {170, 41}}) {
            std::vector<float> in(std::size_t{2} * length * size);
            for (std::size_t at = 0; at < in.size(); ++at)
                in[at] = static_cast<float>(at * at % 17) / 8 - 1;
            const Matrix matrix{in.data(), length, 2 * size};
            std::vector<float> exact(in.size());
            std::vector<float> rounded(in.size());
            AttentionTask task{matrix, matrix, matrix, {exact.data(), length, 2 * size}, 2, false, 0.1F};
            const AttentionSums expected = attendOnCpu(task, {});
            task.output.data = rounded.data();
            QCOMPARE_LE(largestDifference(backend->attend(task, {}).entropy, expected.entropy), 1e-5);
            QCOMPARE_LE(largestDifference(rounded, exact), 1.0 / 256);
        }
    }

    // As in Pythia, all keys share a large part, which the softmax ignores and bf16 would round the rest away
    // for.
    void largeScoresAreNotRounded()
    {
        const auto backend = makeCpuBackend(Precision::Bf16);
        if (backend->precision() != Precision::Bf16)
            QSKIP("This CPU has no bf16.");
        constexpr int length = 200;
        std::vector<float> queries(std::size_t{2} * length, 1);
        std::vector<float> keys(queries.size());
        for (std::size_t key = 0; key < length; ++key)
            keys[2 * key] = 1024 + static_cast<float>(key % 2);
        const AttentionSums sums =
            backend->attend({{queries.data(), length, 2}, {keys.data(), length, 2}, {}, {}, 1}, {});
        // The last query sees 100 keys with e⁰, of which the first token is one, and 100 with e¹.
        VERIFY_NEAR(sums.sink.back(), 1 / (100 + 100 * std::exp(1.0)), 1e-7);
    }

    void aCancelEndsTheRunInsideALayer()
    {
        const std::vector<std::int32_t> ids(500, 1);
        for (const Device device : {Device::Cpu, Device::Reference}) {
            const std::stop_source stop;
            int reports = 0;
            Pass pass{.sequences = {{ids}, {ids}, {ids}}};
            pass.onAttention = [&](int /*layer*/, int /*sequence*/, const AttentionSums& /*sums*/) {
                ++reports;
                stop.request_stop();
            };
            Model model = modelIn(oracleFolder("families") / "llama", {device});
            QVERIFY_THROWS_EXCEPTION(Cancelled, model.run(pass, {stop.get_token()}));
            QCOMPARE(reports, 1);
        }
    }

    void aPeakOutsideTheCurveIsAnError()
    {
        Profile profile{.model = withAlikeLayers({.layers = 1, .heads = 1}),
                        .input = {.length = 16, .sequences = 1}};
        const AttentionTask task{.queries = {nullptr, 16, 4}, .heads = 1};
        for (const int peak : {-1, 15, 1'000'000}) {
            AttentionSums sums(task);
            sums.peak[15] = peak;
            VERIFY_ERROR(Collector(profile).add(0, 0, sums), "layer 0 gives attention scores that overflow");
        }
        AttentionSums sums(task);
        sums.peak[15] = 14;
        QCOMPARE(errorOf([&] { Collector(profile).add(0, 0, sums); }), "");
    }

    void theEstimateCountsWhatSmallHeadsCost()
    {
        const json::object config{{"model_type", "llama"},     {"num_hidden_layers", 80},
                                  {"num_attention_heads", 64}, {"hidden_size", 128},
                                  {"intermediate_size", 64},   {"vocab_size", 100}};
        const Architecture model = describeModel({"config.json", config});
        const auto seconds = [&](const Rates& rates) {
            return estimateRun(model, {2000, 4}, {}, rates).seconds;
        };
        const double queries = 80.0 * 64 * 4 * 2000;
        VERIFY_NEAR(seconds({1e11, 1e-9, 0}) - seconds({1e11, 0, 0}), queries * 1000 * 1e-9, 1e-6);
        VERIFY_NEAR(seconds({1e11, 0, 1e-7}) - seconds({1e11, 0, 0}), queries * 1e-7, 1e-6);
        const Rates measured = ratesOf({.device = Device::Cpu});
        QCOMPARE_GT(measured.secondsPerPair + measured.secondsPerQuery, 0);
    }

    void aTimingMadeDuringARunIsNotKept()
    {
        const EngineOptions options{.device = Device::Cpu, .threads = 1};
        const auto timed = [&] {
            const Rates rates = ratesOf(options);
            return std::tuple(rates.flops, rates.secondsPerPair, rates.secondsPerQuery);
        };
        const std::vector<std::int32_t> ids{1, 2, 3};
        std::optional<decltype(timed())> during;
        modelIn(oracleFolder("tiny") / "gpt2", options)
            .run({.sequences = {{ids}}, .onAttention = [&](int layer, int, const AttentionSums&) {
                      if (layer == 0)
                          during = timed();
                  }});
        const auto after = timed();
        QVERIFY(after != during.value());
        QVERIFY(timed() == after);
    }

    void theLimitOfAControlGroupCounts()
    {
        const Scratch root;
        QCOMPARE(os::availableMemory(root.path()), os::physicalMemory() / 2048 * 1024);
        root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
        QCOMPARE(os::availableMemory(root.path()), 8000U * 1024);

        root.write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job:7\n0::/\n");
        root.write("sys/fs/cgroup/memory/slurm/job:7/memory.limit_in_bytes", "9223372036854771712\n");
        root.write("sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "5000\n");
        root.write("sys/fs/cgroup/memory/slurm/memory.stat", "cache 3000\nrss 1\ntotal_rss 1200\n");
        QCOMPARE(os::availableMemory(root.path()), 3800U);

        root.write("proc/self/cgroup", "0::/pod\n");
        root.write("sys/fs/cgroup/pod/memory.max", "7000\n");
        root.write("sys/fs/cgroup/pod/memory.stat", "anon 500\nfile 6000\n");
        QCOMPARE(os::availableMemory(root.path()), 6500U);
    }

    void aCheckpointThatChangesDuringARunIsAnError()
    {
        const std::vector<std::function<void(const Variant&)>> changes = {
            [](const Variant& model) { resize_file(model.folder() / "model.safetensors", 1000); },
            [](const Variant& model) { remove(model.folder() / "model.safetensors"); },
            [](const Variant& model) { model.scale("model.layers.2", 2); }};
        for (const auto& change : changes) {
            const Variant model("llama");
            const auto onLayer = [&](const Profile& partial) {
                if (partial.layers.size() == 1)
                    change(model);
            };
            VERIFY_ERROR(profileModel(oracleRequest(model.folder()), {}, onLayer), "model.safetensors");
        }
    }

    void aMapHasItsTextAndRowsThatSumToOne()
    {
        MapRequest request{{(oracleFolder("tiny") / "gpt2").string()}, "The cat sat. 猫が座った。", 1, 2};
        const AttentionMap map = computeAttentionMap(request);
        QCOMPARE(std::accumulate(map.tokens.begin(), map.tokens.end(), std::string()), request.text);
        const auto length = std::ssize(map.tokens);
        QCOMPARE(std::ssize(map.weights), length * length);
        for (std::ptrdiff_t query = 0; query < length; ++query) {
            const auto row = map.weights.begin() + query * length;
            VERIFY_NEAR(std::accumulate(row, row + query + 1, 0.0), 1, 1e-5);
        }

        request.text = std::string(3000, '@');
        QCOMPARE(computeAttentionMap(request).tokens.size(), 1024U);
        request.head = 4;
        VERIFY_ERROR(computeAttentionMap(request), "there is no head 1.4");
    }
};

QTEST_GUILESS_MAIN(TestRuns)
#include "test_runs.moc"
