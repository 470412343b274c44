// test_parity holds the sinks of every small model to the oracle's, on every kernel.
#include "core/checkpoint/safetensors.h"
#include "core/model/backend.h"
#include "core/profile/analysis.h"
#include "core/profile/loss_check.h"
#include "core/profile/output.h"
#include "core/profile/profile_file.h"
#include "core/profile/sinks.h"
#include "core/profile/wording.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"

#include <numeric>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

constexpr int plantedToken = 2;

Profile profileOf(const char* name, Sinks sinks = Sinks::All)
{
    ProfileRequest request = oracleRequest(oracleFolder("families") / name);
    request.sinks = sinks;
    return profileModel(request);
}

} // namespace

class TestSinks : public QObject {
    Q_OBJECT

private slots:
    void plantedSinksAreFoundAndNamed()
    {
        for (const char* name : {"gpt2 planted", "bert planted"}) {
            const Profile profile = profileOf(name);
            const std::vector<std::vector<int>> keys = sinkKeysIn(profile, 0);
            QVERIFY(std::ranges::includes(keys[0], std::array{1, 45}) &&
                    std::ranges::includes(keys[1], std::array{24}));
            const SinkToken heaviest = sinkTokensOf(profile).at(0);
            QCOMPARE(heaviest.id, plantedToken);
            QCOMPARE(heaviest.places, 3);
            const std::string sentence = describeSinks(profile, analyseBriefly(profile));
            QVERIFY2(QString::fromStdString(sentence).contains("id 2"), sentence.c_str());
        }
    }

    void theControlLeavesThemInTheCurves()
    {
        const Profile apart = profileOf("gpt2 planted");
        const Profile control = profileOf("gpt2 planted", Sinks::First);
        QVERIFY(control.sinks.empty() && control.layers[0].furtherSinkMass.empty());
        const LayerCurves& layer = apart.layers[0];
        QCOMPARE_GT(layer.furtherSinkMass[0], 0.3);
        VERIFY_NEAR(layer.sinkMass[0] - layer.furtherSinkMass[0], control.layers[0].sinkMass[0], 1e-5);
        // All that a head gives is in its pairs or on the first token.
        double total = control.layers[0].sinkMass[0];
        for (int distance = 0; distance < control.distances(); ++distance)
            total += control.layers[0].pairs[distance] * (1 - 1.0 * distance / control.distances());
        VERIFY_NEAR(total, 1, 1e-5);
        QCOMPARE(apart.loss->nats, control.loss->nats);
        VERIFY_ERROR(checkSameSinks(apart, control), "Measure the former again");
    }

    /// The CPU kernel takes a first look at a long sequence, and libtorch's judges every key in full.
    void theKernelsFindTheSameInALongSequence()
    {
        constexpr int length = 1700;
        const std::vector<int> planted{1, 255, 900, 1500};
        // Key 700 would be one too, to judges that did not see those.
        std::vector<float> ones(length, 1);
        std::vector<float> keys(length);
        for (const int key : planted)
            keys[key] = 9;
        keys[700] = 3;
        for (const bool encoder : {false, true}) {
            const AttentionTask task{.queries = {ones.data(), length, 1},
                                     .keys = {keys.data(), length, 1},
                                     .heads = 1,
                                     .encoder = encoder,
                                     .findsSinks = true};
            for (const Device device : {Device::Cpu, Device::Reference}) {
                std::vector<std::string> notes;
                QCOMPARE(makeBackend({.device = device}, notes)->attend(task, {}).sinkKeys, planted);
            }
        }
    }

    void bothKindsOfFileKeepThem()
    {
        Profile profile = profileOf("gpt2 planted");
        profile.tokenTexts[plantedToken] = "\n";
        const Scratch scratch;
        for (const char* name : {"whole.safetensors", "thin.gamma-light"}) {
            saveProfile(profile, scratch / name);
            QVERIFY(loadProfile(scratch / name).tokenTexts.empty());
            saveProfile(profile, scratch / name, Audience::Owner);
            const Profile loaded = loadProfile(scratch / name);
            QCOMPARE(storedSinks(loaded), storedSinks(profile));
            VERIFY_NEAR(loaded.sinks.at(0).mass, profile.sinks.at(0).mass, 1e-6);
            QCOMPARE(loaded.loss->nats, profile.loss->nats);
            QVERIFY(QString::fromStdString(describeSinks(loaded, analyseBriefly(loaded))).contains("“↵”"));
        }
        for (const auto& stored : std::vector<std::vector<std::int32_t>>{{3, 0, 1, 5},
                                                                         {0, 2, 1, 5},
                                                                         {0, 0, 0, 5},
                                                                         {0, 0, 170, 5},
                                                                         {0, 0, 1, -5},
                                                                         {0, 0, 1},
                                                                         {0, 0, 2, 5, 0, 0, 2, 5}})
            QVERIFY(!restoreSinks(profile, stored));
    }

    void theLossIsThatOfTransformers()
    {
        for (const char* name : {"gpt2", "mixtral", "lfm2 hybrid", "gemma4_text shared"}) {
            const Profile profile = profileOf(name);
            const std::vector<float> logits = readFloats(
                openSafetensors(oracleFolder("families") / name / "outputs.dat").tensors.at("logits"));
            const std::size_t vocabulary = profile.model.vocabulary;
            double loss = 0;
            for (const LogitRequest& request :
                 lossRequests(std::span(profile.input.ids).first(profile.input.length))) {
                const auto row = std::span(logits).subspan(request.position * vocabulary, vocabulary);
                const auto addExponential = [](double sum, float logit) { return sum + std::exp(logit); };
                loss += std::log(std::accumulate(row.begin(), row.end(), 0.0, addExponential)) -
                        row[profile.input.ids[request.position + 1]];
            }
            QCOMPARE(profile.loss->tokens, 128);
            VERIFY_NEAR(profile.loss->nats, loss / 128, 1e-4);
        }
        QVERIFY(!profileOf("bert").loss);
    }

    /// Long sequences go through a layer one at a time, and only the first is taken to the end.
    void finishingOneSequenceChangesNoCurve()
    {
        for (const char* name : {"llama", "mixtral", "lfm2 hybrid", "gemma4_text shared"}) {
            Model model = modelIn(oracleFolder("families") / name, {.device = Device::Cpu});
            std::vector<std::int32_t> ids(3000);
            std::ranges::generate(ids, [next = 0]() mutable { return (next += 7) % 290; });
            const auto run = [&](int asking) {
                std::vector<float> seen;
                Pass pass{.onAttention = [&](int, int, const AttentionSums& sums) {
                    std::ranges::copy(sums.entropy, std::back_inserter(seen));
                }};
                for (int index = 0; index < 2; ++index) {
                    const auto own = std::span(ids).subspan(index * std::size_t{1500}, 1500);
                    pass.sequences.push_back(
                        {own, {}, index < asking ? lossRequests(own) : std::vector<LogitRequest>()});
                }
                const NextTokens answers = model.run(pass);
                return std::pair(seen, lossOf(answers[0]).nats);
            };
            const auto [one, both] = std::pair(run(1), run(2));
            QCOMPARE_LE(largestDifference(one.first, both.first), 1e-5);
            VERIFY_NEAR(one.second, both.second, 1e-5);
        }
    }

    void anUntrainedModelHasNoSinksAndNoGrade()
    {
        const fs::path folder = oracleFolder("tiny") / "untrained";
        const Profile profile = profileModel({{folder}, {.preset = Preset::Quick}});
        QVERIFY(profile.sinks.empty() && isGuessing(profile));
        VERIFY_NEAR(profile.loss->nats, std::log(1200.0), 0.1);
        const Analysis analysis = analyse(profile);
        QVERIFY(explain(profile, analysis)
                    .starts_with("The model does little better on this text than by guessing"));
        const json::value result = profileJson(profile, analysis);
        QVERIFY(result.at_pointer("/pairs/grade").is_null() &&
                result.at_pointer("/anchored/grade").is_null());
        // Nobody can predict random tokens.
        QVERIFY(analyse(profileModel({{folder}, {.kind = InputKind::Random, .preset = Preset::Quick}}))
                    .pairs.graded);
    }
};

QTEST_GUILESS_MAIN(TestSinks)
#include "test_sinks.moc"
