#include "core/base/file.h"
#include "core/experiments/cache/report.h"
#include "core/experiments/cache/rounding.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/common/statistics.h"
#include "core/experiments/context/report.h"
#include "core/experiments/context/scores.h"
#include "core/experiments/plan/plan.h"
#include "core/library/library.h"
#include "core/model/families/families.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/variant.h"

#include <numeric>
#include <set>

using namespace ga;
using namespace ga::test;

namespace {

std::filesystem::path oracle(std::string_view name)
{
    return oracleFolder("experiments") / name;
}

/// Lengths from 512 up, with these rates of look-up, each ± 0.1, and no copying.
ContextCurve curveWith(const std::vector<double>& rates, const Stretch& stretch = {})
{
    ContextCurve curve{stretch};
    for (const double rate : rates)
        curve.lengths.push_back(
            {512 << curve.lengths.size(), 4, {rate, {rate - 0.1, rate + 0.1}}, {}, 3, {3, 3}});
    return curve;
}

bool has(const std::string& text, std::string_view words)
{
    return text.find(words) != std::string::npos;
}

} // namespace

class TestServing : public QObject {
    Q_OBJECT

    const Desk m_desk;
    const json::value m_stored = readJson(oracle("answers.json"), 100'000);
    const JsonView m_answers{m_stored, "answers.json"};
    const ProfileRequest m_llama = oracleRequest(oracle("caches/llama"));

private slots:
    void divergencesMatchTransformers()
    {
        for (const JsonView& answer : m_answers["caches"].items()) {
            const CacheRow row = runCache({oracleRequest(oracle("caches") / answer["model"].text()),
                                           answer["types"].text(), answer["rotate"].flag()})
                                     .rows.at(1);
            VERIFY_NEAR(row.kl / answer["kl"].number(), 1, 0.03);
            VERIFY_NEAR(row.sameTop, answer["same"].number(), 0.02);
        }
    }

    void libtorchRoundsAlike()
    {
        CacheRequest request{m_llama, "q4_0"};
        const double kl = runCache(request).rows.at(1).kl;
        request.profile.engine.device = Device::Reference;
        VERIFY_NEAR(runCache(request).rows.at(1).kl / kl, 1, 0.03);
    }

    // A layer whose output is dropped cannot pass its rounding on, and values of 0 round exactly.
    void findsTheSensitiveLayer()
    {
        const std::filesystem::path folder = m_desk.copy(oracle("caches/llama"), "muted");
        editTensorsIn(folder, [](Tensors& tensors) {
            std::ranges::fill(tensors.at("model.layers.0.self_attn.o_proj.weight").values, 0);
            std::ranges::fill(tensors.at("model.layers.1.self_attn.k_proj.weight").values, 0);
        });
        const CacheResult result = runCache({oracleRequest(folder), "q8_0"});
        const Sensitivity& found = result.sensitivity;
        QVERIFY(found.layers.at(0).kl < 1e-6 && found.layers.at(1).kl > 1e-5);
        QVERIFY(found.keys < 1e-6 && found.values > 1e-5);
        QVERIFY(has(explainCache(result), "Layer 1 accounts for 100%"));
    }

    void everyKindOfLayerIsRounded()
    {
        for (const char* name : {"qwen3_next stacked", "deepseek_v3 yarn", "gemma4_text shared"}) {
            const CacheResult result = runCache({oracleRequest(oracleFolder("families") / name), "bf16,fp8"});
            // Four more bits are lost. That is 256 times the divergence, or less where rounding flips an
            // expert.
            QVERIFY2(result.rows.at(2).kl > 10 * result.rows.at(1).kl && result.rows[2].kl > 1e-5, name);
        }
    }

    void bytesHaveTheirClosedForm()
    {
        // Llama-2-7B takes 2 GiB at 4096 tokens, and q8_0 and q4_0 have 8.5 and 4.5 bits.
        ModelFacts model = withAlikeLayers({.layers = 32, .heads = 32, .kvHeads = 32, .headSize = 128});
        QCOMPARE(bytesOf({"f16", "f16"}, model, 4096), 1ULL << 31);
        QCOMPARE(bytesOf({"q8_0", "q4_0"}, model, 4000), 13ULL << 26);
        model.layerFacts.assign(32, {.heads = 32, .kvHeads = 32, .headSize = 128, .window = 512});
        QCOMPARE(bytesOf({"f16", "f16"}, model, 4096), 1ULL << 31);
        model.type = "gemma3_text";
        QCOMPARE(bytesOf({"f16", "f16"}, model, 4096), 1ULL << 29);
    }

    void choosesTheSmallestSafeTypeOrTheLongestContext()
    {
        CacheResult result{.rows = {{{"f16", "f16"}, 160, 0, {}, 1, 0.9, 2048},
                                    {{"q8_0", "q8_0"}, 85, 0.001, {}, 1, 0.9, 3840},
                                    {{"q5_0", "q5_0"}, 55, 0.005, {}, 1, 0.9, 5888},
                                    {{"q4_1", "q4_1"}, 50, 0.008, {}, 1, 0.8, 6400},
                                    {{"q4_0", "q4_0"}, 45, 0.06, {}, 1, 0.9, 7168},
                                    {{}, 60, 0.009, {}, 1, 0.9, 8192}}};
        QCOMPARE(result.verdict(result.rows[3]), Verdict::Lossy);
        QCOMPARE(result.verdict(result.rows[4]), Verdict::Harmful);
        QCOMPARE(result.choice(llamaCppTakes).types.keys, "q5_0");
        QVERIFY(has(explainCache(result), "One flag beats your plan: q5_0/q5_0"));
        result.budget = 1;
        QCOMPARE(result.lengthFor(result.choice(llamaCppTakes)), 5888);
        result.usefulLength = 3072;
        QCOMPARE(result.choice(llamaCppTakes).types.keys, "q8_0");
        QVERIFY(has(answerCache(result),
                    "3,072 tokens with the q8_0 cache, which is all the context that it uses"));
    }

    void theLibrarysPlanIsInTheTable()
    {
        const ProfileRequest qwen = oracleRequest(oracle("caches/qwen3"));
        const PlanResult plan = runPlan({.profile = qwen, .cache = 0.5, .recallGoal = 0});
        const std::filesystem::path file = addExperiment(plan, libraryFolder());
        // 256 tokens take 2 layers × 2 × 64 numbers × 2 bytes each, and q8_0 holds twice 256 in 1.1 times
        // that.
        const CacheResult result = runCache({.profile = qwen, .types = "q8_0", .budget = 1.1e-9 * 256 * 512});
        QVERIFY(result.rows.at(0).fits == 256 && result.rows.at(1).fits == 512);
        QCOMPARE(result.rows.at(2).bytes, plan.plan.bytes);
        QCOMPARE_GT(result.rows[2].kl, result.rows[1].kl);
        saveExperiment(result, "cache.json", Audience::Owner);
        QCOMPARE(toJsonText(experimentJson(loadExperiment("cache.json"))),
                 toJsonText(experimentJson(result)));
        VERIFY_ERROR(runCache({.profile = m_llama, .plan = file}), "not a plan of llama");
        std::filesystem::remove(file);
    }

    void stretchesMatchTransformers()
    {
        const Input input = oracleInput(oracle("llama"));
        Model model = modelIn(oracle("llama"), {.device = Device::Cpu});
        const Rotary own = describeModel(readConfig(oracle("llama"))).rotaries.at(0);
        for (const Stretch& stretch : parseStretches("Linear:4; ntk:4 YaRN:4")) {
            const Intervention change{.rotary = stretched(own, stretch, 4096)};
            Pass pass{lossSequences(input)};
            for (const Sequence& plain : lossSequences(input))
                pass.sequences.emplace_back(plain).intervention = &change;
            const std::vector<double> losses = sequenceLosses(model.run(pass));
            VERIFY_NEAR(meanOf(std::span(losses).first(3)), m_answers["loss"].number(), 1e-4);
            VERIFY_NEAR(meanOf(std::span(losses).last(3)), m_answers["stretched"][stretch.kind].number(),
                        1e-4);
        }
    }

    void aHaystackHoldsEachAnswerAndNoTextTwice()
    {
        std::string counting;
        for (int id = 0; id < 1200; ++id)
            counting += formatted("{} ", id);
        ModelSource source({oracle("llama")});
        std::vector<std::string> notes;
        const Haystacks haystacks({.kind = InputKind::TokenIds, .files = {m_desk.write("ids.txt", counting)}},
                                  true, 1200, factsIn(oracle("llama")), source, notes, {});
        const Haystack shorter = haystacks.make(haystacks.shortest(), 3);
        const Haystack longer = haystacks.make(1200, 3);
        QCOMPARE(longer.ids.size(), 1200);
        const auto part = [](const Haystack& haystack, int first, int count) {
            return TokenIds(haystack.ids.begin() + first, haystack.ids.begin() + first + count);
        };
        QCOMPARE(part(shorter, shorter.plainText, 64), part(longer, longer.plainText, 64));
        QVERIFY(longer.lookups.size() == 8 && longer.copies.size() == 4);
        std::set<std::string> codes;
        for (int before = 0; const auto [first, answer, tokens] : longer.lookups) {
            QVERIFY(std::exchange(before, first) < first && first < longer.plainText &&
                    answer > longer.plainText);
            QCOMPARE(part(longer, first, tokens), part(longer, answer, tokens));
            const std::vector<std::string> pieces = source.tokenizer({}).pieces(part(longer, answer, tokens));
            codes.insert(std::accumulate(pieces.begin(), pieces.end(), std::string()));
        }
        QVERIFY(codes.size() == 8 && std::ranges::all_of(codes, [](const std::string& code) {
                    return std::stoi(code) >= 10'000;
                }));
        // The text counts up, so each of its steps may come only once.
        std::multiset<int> steps;
        for (int at = 2; at < longer.plainText + 64; ++at) {
            if (longer.ids[at] == longer.ids[at - 1] + 1 && longer.ids[at] == longer.ids[at - 2] + 2)
                steps.insert(longer.ids[at]);
        }
        QVERIFY(steps.size() > 400 && std::set(steps.begin(), steps.end()).size() + 3 > steps.size());
    }

    void aLengthKeepsMostOfTheShortScore()
    {
        ContextResult result{.trainedLength = 4096, .curves = {curveWith({0.8, 0.79, 0.7, 0.6, 0.75})}};
        const HeldLength held = result.held(result.curves[0], Skill::Lookup); // of 0.68
        QVERIFY(held.sure == 1024 && held.length == 2048 && held.possible == 8192);
        QCOMPARE(result.held(result.curves[0], Skill::Copy).length, 0);
        QVERIFY(has(answerContext(result),
                    "up to 2,048 tokens, and cannot copy a passage even in a short prompt"));
        result.curves.push_back(curveWith({0.5, 0.5, 0.5, 0.5}, {"linear", 2}));
        result.curves.push_back(curveWith({0.7, 0.7, 0.7, 0.7}, {"yarn", 2}));
        QCOMPARE(result.useful(result.curves[1]), 0);
        QVERIFY(answerContext(result).ends_with("YaRN × 2 takes it to 4,096."));
        QVERIFY(isUndecided(result, curveWith({0.8, 0.7})) && !isUndecided(result, curveWith({0.8, 0.5})));
        QVERIFY(!isUndecided(result, curveWith({0.8, 0.5, 0.7})));
    }

    void answersThatGoTogetherWidenTheInterval()
    {
        const auto lookups = [](const std::vector<double>& one, const std::vector<double>& other) {
            std::vector<Trial> trials;
            trials.insert(trials.end(), 10, {one, {1, 1, 1, 1}});
            trials.insert(trials.end(), 10, {other, {1, 1, 1, 1}});
            return summaryOf(512, trials, {}, 0).lookup;
        };
        const RecallRate even = lookups({1, 1, 1, 1, 0, 0, 0, 0}, {1, 1, 1, 0, 1, 0, 0, 0});
        VERIFY_NEAR(even.ci.low, wilsonInterval(0.5, 160).low, 1e-9);
        QCOMPARE(even.byDepth, (std::array{1.0, 0.75, 0.25, 0.0}));
        VERIFY_NEAR(lookups(std::vector(8, 1.0), std::vector(8, 0.0)).ci.low, wilsonInterval(0.5, 20).low,
                    1e-9);
    }

    void theLossFollowsTheSameHaystacks()
    {
        const auto withLoss = [](double loss) { return Trial{std::vector(8, 1.0), {1, 1, 1, 1}, loss}; };
        // The third was hard, and is not run again.
        const std::vector before{withLoss(2), withLoss(3), withLoss(7)};
        const std::vector after{withLoss(1.4), withLoss(2.6)};
        VERIFY_NEAR(summaryOf(1024, after, before, summaryOf(512, before, {}, 0).loss).loss, 3.5, 1e-12);
        ContextResult result{.curves = {curveWith({1, 1, 1})}};
        result.curves[0].lengths[1].loss = 2.5;
        QCOMPARE(result.held(result.curves[0], Skill::Loss).length, 1024);
    }

    void anUntrainedModelGetsNoLength()
    {
        const ContextResult result = runContext({{{oracle("llama")}, {.sequences = 1}}});
        const json::object printed = experimentJson(result);
        QVERIFY(printed.at("lookup_length").is_null() && printed.at("copy_length").is_null());
        QVERIFY(result.curves.at(0).lengths.size() == 1 && result.lines.named().empty());
        QVERIFY(has(answerContext(result), "gets no useful length"));
    }

    void linesSayWhatEachRuntimeCan()
    {
        m_desk.publish(oracle("llama"), "me", "small");
        const ModelSource source({"me/small"});
        const RunLines yarn = linesFor(source, {8192, {"yarn", 2}});
        QCOMPARE(yarn.llamaCpp,
                 "llama-server -m small.gguf -c 8192 --rope-scaling yarn --rope-scale 2 --yarn-orig-ctx 4096 "
                 "--override-kv llama.context_length=int:8192");
        QVERIFY(yarn.ollama.empty() &&
                yarn.vllm.starts_with("vllm serve me/small --max-model-len 8192 --hf-overrides '{"));
        QCOMPARE(linesFor(source, {2048}).ollama, "OLLAMA_CONTEXT_LENGTH=2048 ollama serve");
    }

    void refusesBeforeTheRun()
    {
        const ProfileRequest llama{{oracle("llama")}};
        const ProfileRequest gpt2{{oracle("gpt2")}};
        VERIFY_ERROR(cacheSeconds({llama, "q8_0/f16"}, {}),
                     "blocks of 32 numbers, and this model's heads have 16");
        VERIFY_ERROR(parseCacheTypes("q8_0/q3"), "\"q3\" is not a cache type");
        VERIFY_ERROR(parseCacheTypes("fp8/q8_0"), "one type for keys and values");
        VERIFY_ERROR(cacheSeconds({.profile = llama, .budget = 1e-6}, {}), "holds no context");
        VERIFY_ERROR(parseStretches("yarn"), "not a scaling");
        VERIFY_ERROR(contextSeconds({gpt2, 2048}, {}), "only 1024 positions");
        VERIFY_ERROR(contextSeconds({gpt2, 0, "yarn:2"}, {}), "only rotary positions");
        VERIFY_ERROR(contextSeconds({{llama.model, {}, {.memory = 300'000'000}}, 1'000'000}, {}),
                     "of memory");
        VERIFY_ERROR(runContext({llama, 300}), "the questions alone need");
        const std::filesystem::path text =
            m_desk.write("short.txt", readFile(sourceFolder() / "LICENSE", 100'000).substr(0, 9000));
        VERIFY_ERROR(runContext({{llama.model, {.files = {text}}}, 4096}), "too few for a haystack of 4,096");
    }
};

QTEST_GUILESS_MAIN(TestServing)
#include "test_serving.moc"
