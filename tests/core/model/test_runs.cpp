// How a run behaves: closed forms, odd sizes, memory, cancelling, and files that change under it.
#include "core/attention/cpu/kernel.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"
#include "core/model/model.h"
#include "core/profile/analysis.h"
#include "core/profile/attention_map.h"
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
    Model model(oracleFolder("families") / name, {.device = device});
    Pass pass;
    for (const int length : lengths) {
        pass.sequences.push_back(
            {std::span(ids).first(length), {{0, 0}, {length - 1, 0}, {length - 1, length - 1}}});
        if (!model.facts().encoder)
            pass.sequences.back().questions = {{length - 1, {5}}};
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

    void aCancelEndsTheRunInsideALayer()
    {
        const std::stop_source stop;
        const std::vector<std::int32_t> ids(500, 1);
        int reports = 0;
        Pass pass{.sequences = {{ids}, {ids}, {ids}}};
        pass.onAttention = [&](int /*layer*/, int /*sequence*/, const AttentionSums& /*sums*/) {
            ++reports;
            stop.request_stop();
        };
        for (const Device device : {Device::Cpu, Device::Reference})
            QVERIFY_THROWS_EXCEPTION(
                Cancelled, Model(oracleFolder("families") / "llama", {device}).run(pass, {stop.get_token()}));
        QCOMPARE(reports, 1);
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
