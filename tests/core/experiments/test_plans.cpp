#include "core/base/random.h"
#include "core/experiments/ablate/report.h"
#include "core/experiments/common/passages.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/common/statistics.h"
#include "core/experiments/heads/report.h"
#include "core/experiments/plan/formats.h"
#include "core/experiments/plan/report.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/stored.h"

#include <QProcess>

#include <numeric>
#include <set>

#include <boost/json/serialize.hpp>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

fs::path oracle(std::string_view name)
{
    return oracleFolder("experiments") / name;
}

/// Each head's attention falls off as exp(−d / scale), with a scale of its own. Only head 1.0 retrieves.
Evidence madeUp(const ModelFacts& model, int length, std::uint64_t seed)
{
    Evidence evidence = blankEvidence(model, length);
    Random random(seed);
    for (std::vector<HeadEvidence>& layer : evidence.heads) {
        for (HeadEvidence& head : layer) {
            const double scale = std::pow(length, random.unit());
            for (int distance = 0; distance < length; ++distance)
                head.beyond[distance] =
                    static_cast<float>(std::exp(-distance / scale) - std::exp(-length / scale));
        }
    }
    evidence.heads[1][0].passage = 1;
    evidence.neededShare = 0.9;
    return evidence;
}

double lostUnder(const CachePlan& plan, const Evidence& evidence)
{
    double lost = 0;
    for (std::size_t layer = 0; layer < plan.windows.size(); ++layer) {
        for (std::size_t head = 0; head < plan.windows[layer].size(); ++head) {
            const int window = plan.windows[layer][head];
            lost += window < plan.length ? evidence.heads[layer][head].beyond[window] : 0;
        }
    }
    return lost;
}

void savesAndLoads(const ExperimentResult& result)
{
    const Scratch library;
    QCOMPARE(toJsonText(experimentJson(loadExperiment(addExperiment(result, library.path())))),
             toJsonText(experimentJson(result)));
}

} // namespace

class TestPlans : public QObject {
    Q_OBJECT

    const json::value m_stored = readJson(oracle("answers.json"), 100'000);
    const JsonView m_answers = JsonView(m_stored, "answers.json")["heads"];
    const ModelFacts m_wide = withAlikeLayers({.layers = 6, .heads = 8, .kvHeads = 4, .headSize = 64});

private slots:
    void windowsByHeadMatchTransformers()
    {
        for (const char* name : {"llama", "gpt2"}) {
            Intervention intervention;
            for (const JsonView& layer : m_answers[name]["windows"].items()) {
                std::vector<int>& windows = intervention.windows.emplace_back();
                for (const JsonView& window : layer.items())
                    windows.push_back(window.integer(0));
            }
            for (const Device device : {Device::Cpu, Device::Reference}) {
                Model model = modelIn(oracle(name), {.device = device});
                std::vector<std::string> notes;
                const Input input = oracleInput(oracle(name));
                Pass pass{lossSequences(input)};
                for (Sequence& sequence : pass.sequences)
                    sequence.intervention = &intervention;
                for (const int sink : {0, 1, 5, 64}) {
                    intervention.keptFirst = sink;
                    VERIFY_NEAR(meanOf(sequenceLosses(model.run(pass))),
                                m_answers[name]["losses"][std::to_string(sink)].number(), 1e-4);
                }
                const Intervention wrong{{{1}}};
                pass.sequences[0].intervention = &wrong;
                VERIFY_ERROR(model.run(pass), "one window of 0 or more for each");
            }
        }
    }

    void ablationMatchesTransformers()
    {
        for (const auto& [name, method] : {std::pair("llama", "mean"), {"llama", "zero"}, {"gpt2", "mean"}}) {
            const AblationResult result = runAblation({oracleRequest(oracle(name)), "0.1; 2.0,2.3", method});
            VERIFY_NEAR(meanOf(result.ablated.losses), m_answers[name][method].number(), 1e-4);
            for (const std::vector<HeadId>& drawn : result.drawn) {
                QCOMPARE(std::set(drawn.begin(), drawn.end()).size(), 3);
                QVERIFY(std::ranges::find_first_of(drawn, result.heads) == drawn.end());
            }
            QVERIFY(result.drawn[0] != result.drawn[1]);
            savesAndLoads(result);
        }
        const ProfileRequest llama = oracleRequest(oracle("llama"));
        VERIFY_ERROR(runAblation({llama, "3.0"}), "no head 3.0");
        VERIFY_ERROR(runAblation({llama, "1.1,1.1"}), "named twice");
        VERIFY_ERROR(runAblation({llama, "0.0 0.1 0.2 0.3 1.0 1.1 1.2"}), "at most half");
    }

    // Even attention gives each key 1/(query + 1).
    void anUntrainedModelHasNoRoles()
    {
        const auto meanOver = [](int first, int last) {
            double sum = 0;
            for (int query = first; query <= last; ++query)
                sum += 1.0 / (query + 1);
            return sum / (last - first + 1);
        };
        const ProfileRequest request{{oracle("uniform")},
                                     {.kind = InputKind::Random, .length = 64, .sequences = 1}};
        const HeadsResult even = runHeads({request});
        for (const ScoredHead& head : even.heads) {
            VERIFY_NEAR(head.score(Role::Previous), meanOver(2, 48), 1e-6);
            VERIFY_NEAR(head.score(Role::Duplicate), meanOver(25, 48), 1e-6);
            VERIFY_NEAR(head.score(Role::Induction), meanOver(25, 48), 1e-6);
            VERIFY_NEAR(head.score(Role::Sink), meanOver(1, 63), 1e-6);
        }
        savesAndLoads(even);
        for (const char* name : {"llama", "gpt2"})
            QCOMPARE(runHeads({oracleRequest(oracle(name))}).headsWith(Role::None).size(), 12);
        QCOMPARE((ScoredHead{0, 0, {0.1, 0.35, 0.4, 0.9}}.role(0.3)), Role::Induction);
        QCOMPARE((ScoredHead{0, 0, {0.1, 0.35, 0.4, 0.9}}.role(0.5)), Role::Sink);
    }

    void passagesNeverOverlap()
    {
        for (int room = 63; room < 1200; ++room) {
            for (const PassageLayout& layout : {PassageLayout(room + 1, 0, 4, 0.3),
                                                PassageLayout(room + 1, 1, room >= 256 ? 8 : 4, 0.55)}) {
                std::vector<int> starts{1 - layout.tokens, room + 1};
                for (const auto& [first, repeat] : layout.passages)
                    starts.insert(starts.end(), {first, repeat});
                std::ranges::sort(starts);
                const auto overlap = [&](int one, int next) { return next - one < layout.tokens; };
                QVERIFY(std::ranges::adjacent_find(starts, overlap) == starts.end());
            }
        }
    }

    void aPlanFitsItsBudgetAndItsRules()
    {
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            const Evidence evidence = madeUp(m_wide, 1000, seed);
            const std::string format = std::array{"", "duo", "moa", "layers"}[seed % 4];
            const PlanRules rules = rulesOf({.by = seed < 8 ? "head" : "layer", .format = format});
            const CachePlan plan = choosePlan(evidence, rules, 0.45);
            std::uint64_t keys = 0;
            std::set<int> all{1000};
            for (const std::vector<int>& layer : plan.windows) {
                all.insert(layer.begin(), layer.end());
                QCOMPARE_LE(std::set(layer.begin(), layer.end()).size(), rules.byLayer    ? 1U
                                                                         : format.empty() ? 4U
                                                                                          : 2U);
                for (const int window : layer) {
                    keys += std::min(window + plan.sink, 1000);
                    QVERIFY(window == 1000 || window % rules.step == 0);
                }
            }
            QVERIFY(all.size() == 2 || format.empty() || format == "moa");
            QCOMPARE(plan.share(), static_cast<double>(keys) / 24'000);
            QVERIFY(plan.share() <= 0.45 && plan.share() > 0.38);
            QCOMPARE(plan.windows[1][0], 1000);

            const int window = uniformWindowFor(evidence, plan);
            QCOMPARE(window, static_cast<int>(keys / 24) - plan.sink);
            if (!rules.byLayer)
                QCOMPARE_LT(lostUnder(plan, evidence),
                            lostUnder(uniformPlan(evidence, window, plan.sink), evidence));
        }
    }

    // Attention of exp(−d/a) and exp(−d/b) is best served where both tails are equally steep.
    void twoHeadsShareABudgetAsCalculusSays()
    {
        Evidence evidence =
            blankEvidence(withAlikeLayers({.layers = 1, .heads = 2, .kvHeads = 2, .headSize = 8}), 2000);
        for (int distance = 0; distance < 2000; ++distance) {
            evidence.heads[0][0].beyond[distance] = static_cast<float>(std::exp(-distance / 20.0));
            evidence.heads[0][1].beyond[distance] = static_cast<float>(std::exp(-distance / 100.0));
        }
        const double narrow = (400 + 100 * std::log(5.0)) / 6;
        const CachePlan plan = choosePlan(evidence, {}, 402.0 / 4000);
        VERIFY_NEAR(plan.windows[0][0], narrow, 0.19 * narrow);
        VERIFY_NEAR(plan.windows[0][1], 400 - narrow, 0.19 * (400 - narrow));
        VERIFY_ERROR(choosePlan(evidence, {}, 0.004), "smallest such plan takes 0.5%");
    }

    void recallNeverTakesTheWholeBudget()
    {
        Evidence evidence = madeUp(m_wide, 1000, 1);
        for (HeadEvidence& head : evidence.heads[3])
            head.passage = 0.5;
        const CachePlan plan = choosePlan(evidence, {}, 0.125);
        QCOMPARE(plan.neededForRecall, 5);
        QVERIFY(plan.forRecall == (std::vector<HeadId>{{1, 0}, {3, 0}}));
        QCOMPARE(choosePlan(evidence, {}, smallestShareWithRecall(evidence, {}) + 1e-4).forRecall.size(), 5);
    }

    void theOpeningIsKeptIfItHasSinksAndThereIsRoom()
    {
        Evidence evidence = madeUp(m_wide, 1000, 1);
        QCOMPARE(rulesOf({}, &evidence).sink, 1);
        evidence.openingSinks = 0.2;
        QCOMPARE(rulesOf({}, &evidence).sink, 32);
        QCOMPARE(rulesOf({.sink = 1}, &evidence).sink, 1);
        QCOMPARE(rulesOf({.cache = 0.05}, &evidence).sink, 1);
        QCOMPARE(rulesOf({.format = "layers"}, &evidence).sink, 0);
    }

    void aLayersOwnWindowIsItsWholeCache()
    {
        ModelFacts model = m_wide;
        for (const int layer : {0, 2, 4})
            model.layerFacts[layer].window = 100;
        const CachePlan plan = choosePlan(madeUp(model, 1000, 1), {}, 0.6);
        QCOMPARE(plan.fullBytes, 4ULL * 64 * 4 * 3300);
        QCOMPARE_LE(std::ranges::max(plan.windows[0]), 100);
    }

    void theCheckIsOnOtherText()
    {
        const ProfileRequest llama = oracleRequest(oracle("llama"));
        const PlanResult result = runPlan({.profile = llama, .cache = 0.3, .curve = {0.6}});
        Model model = modelIn(oracle("llama"), {});
        std::vector<std::string> notes;
        const Input input = oracleInput(oracle("llama"));
        const std::vector<double> losses = sequenceLosses(model.run({lossSequences(input)}));
        VERIFY_NEAR(result.full.loss, (losses[1] + losses[2]) / 2, 1e-5);
        VERIFY_NEAR(result.planned.excess, std::exp(result.planned.loss - result.full.loss) - 1, 1e-9);
        QVERIFY(result.uniform.bytes <= result.planned.bytes && result.otherPlans[0].share > 0.5);
        QVERIFY(mentions(result.provenance.notes, "chosen by the text alone"));
        QVERIFY(explainPlan(result).ends_with("says nothing of sequences longer than 180 tokens."));
        savesAndLoads(result);

        const PlanResult smallest =
            runPlan({.profile = llama, .tolerance = 0.02, .evidence = result.evidence});
        QCOMPARE_LE(*smallest.excessWhenChosen, 0.02);
        savesAndLoads(smallest);
    }

    void aToleranceChoosesWithoutTheTextOfTheCheck()
    {
        const Scratch scratch;
        const QStringList lines = QString::fromStdString(bytesOf(oracle("llama") / "ids.txt")).split('\n');
        const auto planCheckedOn = [&](int line) {
            ProfileRequest request = oracleRequest(oracle("llama"));
            request.input.files = {scratch.write("ids.txt", (lines[0] + '\n' + lines[line]).toStdString())};
            return runPlan({.profile = request, .tolerance = 0.002});
        };
        const PlanResult own = planCheckedOn(0);
        QCOMPARE(own.planned.excess, *own.excessWhenChosen);
        for (const int line : {1, 2}) {
            const PlanResult other = planCheckedOn(line);
            QVERIFY(other.plan.windows == own.plan.windows && other.plan.share() < 1);
            QCOMPARE_NE(other.planned.excess, own.planned.excess);
            QCOMPARE(QString::fromStdString(explainPlan(other)).contains("the check is past that"),
                     other.planned.excess > 0.002);
        }
    }

    void everyExportIsWhatWasChecked()
    {
        const Scratch scratch;
        json::array cases;
        std::vector<double> losses;
        for (const auto& [format, family] : {std::pair("duo", "llama"),
                                             {"duo", "mistral"},
                                             {"moa", "llama"},
                                             {"layers", "llama"},
                                             {"layers", "qwen2"},
                                             {"layers", "qwen3"},
                                             {"layers", "smollm3"},
                                             {"layers", "mistral"},
                                             {"layers", "gemma2"}}) {
            // Older configs do not state the size of a head.
            const fs::path model =
                scratch.copy(oracle("exportable") / family, formatted("{} {}", format, family));
            json::value config = readJson(model / "config.json", 100'000);
            if (std::string_view(family) == "mistral")
                config.as_object().erase("head_dim");
            scratch.write((model / "config.json").string(), json::serialize(config));
            const PlanRequest request{.profile = oracleRequest(model),
                                      .cache = 0.6,
                                      .format = format,
                                      .exportPath = scratch / formatted("{}-{}.json", format, family),
                                      .evidence =
                                          std::make_shared<const Evidence>(madeUp(factsIn(model), 400, 3))};
            const PlanResult result = runPlan(request);
            QVERIFY(result.plan.windows[1][0] == 400 && std::abs(result.planned.excess) > 5e-4);
            QVERIFY(exportPlan(request, result).find(planFormat(format).runtime) != std::string::npos);
            cases.emplace_back(json::array{format, request.exportPath.string(), model.string()});
            losses.push_back(result.planned.loss);
            PlanRequest onTorch = request;
            onTorch.profile.engine.device = Device::Reference;
            VERIFY_NEAR(runPlan(onTorch).planned.loss, result.planned.loss, 1e-5);
        }
        QProcess python;
        python.start(oraclePython().c_str(),
                     {(sourceFolder() / "tests/oracle/read_exports.py").c_str(), toJsonText(cases).c_str()});
        QVERIFY2(python.waitForFinished(-1) && python.exitCode() == 0, python.readAllStandardError());
        const json::value theirs = parseJson(python.readAllStandardOutput().toStdString(), "read_exports.py");
        for (std::size_t index = 0; index < losses.size(); ++index)
            VERIFY_NEAR(losses[index], theirs.at(index).as_double(), 1e-4);
    }

    void countsOnlyWhatIsCached_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("numbers"); // cached for 170 tokens
        QTest::newRow("2 of 4 layers attend") << "qwen3_next stacked" << 2 * 170 * 2 * (2 * 32);
        QTest::newRow("a latent of 24 + 8") << "deepseek_v3 yarn" << 5 * 170 * (24 + 8);
        QTest::newRow("3 of 7 layers share keys") << "gemma4_text shared" << (3 * 40 * 8 + 170 * 16) * 2 * 2;
        QTest::newRow("learned sinks") << "gpt_oss window" << (2 * 40 + 170) * 2 * (2 * 24);
        QTest::newRow("chunks of 50") << "llama4_text chunks" << (4 * 50 + 170) * 2 * (2 * 24);
    }

    void countsOnlyWhatIsCached()
    {
        QFETCH(const QString, name);
        QFETCH(const int, numbers);
        const fs::path folder = oracleFolder("families") / name.toStdString();
        const ProfileRequest request = oracleRequest(folder);
        const CachePlan plan = runPlan({.profile = request, .cache = 0.6}).plan;
        QCOMPARE(plan.fullBytes, 2U * numbers);
        QCOMPARE_LE(plan.bytes, 0.6 * 2 * numbers + 1);

        // One window for all that is cached is the same as one window in every layer.
        Model model = modelIn(folder, request.engine);
        const Intervention narrow{uniformPlan(blankEvidence(model.facts(), 170), 16, 0).windows};
        std::vector<std::int32_t> ids(60);
        std::iota(ids.begin(), ids.end(), 3);
        const auto logitOf = [&](const Intervention& intervention) {
            return model.run({{{ids, {}, {{59, {5}}}, &intervention}}})[0][0].logits[0];
        };
        VERIFY_NEAR(logitOf(narrow), logitOf(uniformWindow(model.facts(), 16, false)), 1e-5);
        QCOMPARE_GT(std::abs(logitOf(narrow) - logitOf({})), 1e-4);

        QCOMPARE(std::ssize(runHeads({request}).heads), headCount(model.facts()));
        QVERIFY(std::isfinite(runAblation({request, "1.1"}).ablated.losses.at(0)));
    }

    void aPlanOpensWithItsVerdict()
    {
        const auto judged = [](double excess, double recall) {
            return judgePlan({.full = {.recall = 0.9}, .planned = {.excess = excess, .recall = recall}});
        };
        QVERIFY(judged(0.005, 0.88).starts_with("This plan is safe"));
        QVERIFY(judged(0.02, 0.88).starts_with("This plan is lossy"));
        QVERIFY(judged(0.23, 0.88).starts_with("Do not serve this plan"));
        QVERIFY(judged(0.005, 0.3).starts_with("Do not serve this plan"));
    }

    void refusesWhatNoRuntimeLoads()
    {
        const auto plan = [](const char* model, const char* format) {
            runPlan({.profile = oracleRequest(oracle(model)), .cache = 0.9, .format = format});
        };
        VERIFY_ERROR(plan("gpt2", "duo"), "this is a gpt2 model. Plan without one");
        VERIFY_ERROR(plan("exportable/qwen2", "duo"), "Export it as layers.");
        VERIFY_ERROR(plan("llama", "moa"), "2 times as large");
        ProfileRequest one = oracleRequest(oracle("llama"));
        const Scratch scratch;
        one.input.files = {scratch.write("ids.txt", QString("7 ").repeated(80).toStdString())};
        VERIFY_ERROR(runPlan({one}), "only one of 80 tokens");
    }
};

QTEST_GUILESS_MAIN(TestPlans)
#include "test_plans.moc"
