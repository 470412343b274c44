#include "core/base/file.h"
#include "core/experiments/common/result_file.h"
#include "core/experiments/diff/report.h"
#include "core/profile/attention_map.h"
#include "core/profile/head_words.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/variant.h"

using namespace ga;
using namespace ga::test;

namespace {

namespace fs = std::filesystem;

/// A head's whole map of a sequence, which the parity tests hold to transformers.
AttentionSums wholeMap(const fs::path& folder, std::span<const std::int32_t> ids, int layer, int head)
{
    std::optional<AttentionSums> found;
    Pass pass{.sequences = {{ids}}, .map = Pass::Head{layer, head}, .findsSinks = true};
    pass.onAttention = [&](int, int, const AttentionSums& sums) { found = sums; };
    modelIn(folder, {.device = Device::Cpu}).run(pass);
    return found.value();
}

} // namespace

class TestHeadStories : public QObject {
    Q_OBJECT

    const Desk m_desk;
    const fs::path m_llama = oracleFolder("experiments") / "llama";
    const ProfileRequest m_ownText{{m_llama},
                                   {.files = {sourceFolder() / "LICENSE"}, .length = 200, .sequences = 2}};

private slots:
    void examplesAreTheLargestWeights()
    {
        for (const char* name : {"bert", "gpt_oss window", "qwen3_next stacked"}) {
            const fs::path folder = oracleFolder("families") / name;
            for (const Device device : {Device::Cpu, Device::Reference}) {
                ProfileRequest request = oracleRequest(folder);
                request.engine.device = device;
                request.curvesOnly = false;
                const Profile profile = profileModel(request);
                const int n = profile.input.length;
                const int end = profile.distances() + 1;
                const HeadExamples& ours = profile.layers.back().examples.at(1);
                std::array<float, 2> largest{};
                for (int sequence = 0; sequence < profile.input.sequences; ++sequence) {
                    const AttentionSums whole =
                        wholeMap(folder, std::span(profile.input.ids).subspan(std::size_t(sequence) * n, n),
                                 attentionLayers(profile.model).back().number, 1);
                    for (int cell = n; cell < end * n; ++cell) {
                        const int key = cell % n;
                        const int apart = std::abs(cell / n - key);
                        if (key > 0 && key < end && apart > 0 &&
                            !std::ranges::binary_search(whole.sinkKeys, key)) {
                            largest[0] = std::max(largest[0], whole.map[cell]);
                            largest[1] = std::max(largest[1], apart >= 64 ? whole.map[cell] : 0);
                        }
                    }
                    for (const Example& one : ours.strongest) {
                        if (one.sequence == sequence)
                            VERIFY_NEAR(one.weight, whole.map[one.query * n + one.key], 1e-4);
                    }
                }
                VERIFY_NEAR(ours.strongest.at(0).weight, largest[0], 1e-4);
                VERIFY_NEAR(ours.far.empty() ? 0 : ours.far[0].weight, largest[1], 1e-4);
                QCOMPARE(profile.layers[0].roleScores.empty(), profile.model.encoder);
            }
        }
    }

    void examplesAreVariedAndKeptButNotPassedOn()
    {
        const Profile profile = profileModel(m_ownText);
        const HeadExamples& examples = profile.layers[1].examples.at(2);
        QVERIFY(examples.strongest.size() == 8 && examples.at.size() == 6);
        for (const Example& one : examples.strongest)
            QCOMPARE(std::ranges::count_if(examples.strongest,
                                           [&](const Example& other) {
                                               return one.sequence == other.sequence &&
                                                      std::abs(one.query - other.query) < 32;
                                           }),
                     1);
        const Example first = examples.strongest[0];
        const Excerpt excerpt = profile.excerpts.at(first.sequence, first.query);
        QVERIFY(readFile(sourceFolder() / "LICENSE", 100'000)
                    .find(excerpt.before + excerpt.token + excerpt.after) != std::string::npos);
        for (const char* name : {"kept.safetensors", "kept.gamma-light"}) {
            saveProfile(profile, name, Audience::Owner);
            QVERIFY(loadProfile(name).layers[1].examples == profile.layers[1].examples &&
                    loadProfile(name).excerpts.pieces == profile.excerpts.pieces);
            QCOMPARE(loadProfile(name).layers[2].roleScores, profile.layers[2].roleScores);
            saveProfile(profile, name);
            const Profile shared = loadProfile(name);
            QVERIFY(shared.layers[1].examples == profile.layers[1].examples &&
                    shared.excerpts.pieces.empty());
            QVERIFY(examplesJson(examples.strongest, shared.excerpts)[0].at("query_text").is_null());
        }

        MapRequest request = mapRequestFor(profile);
        request.layer = 1;
        request.head = 2;
        request.example = first;
        request.sequence.assign(profile.input.ids.begin() + 200L * first.sequence,
                                profile.input.ids.begin() + 200L * (first.sequence + 1));
        const AttentionMap map = computeAttentionMap(request);
        const auto row = std::span(map.weights).subspan(map.query * map.tokens.size(), map.tokens.size());
        QVERIFY(map.tokens.size() < 50 && map.tokens[map.query] == excerpt.token);
        QVERIFY(
            std::ranges::any_of(row, [&](float weight) { return std::abs(weight - first.weight) < 1e-5; }));
    }

    void movedIsHalfTheDistanceOfTheMaps()
    {
        const Variant before("gpt_oss window");
        const Variant after("gpt_oss window");
        after.set({{"sliding_window", 9}});
        ProfileRequest request = oracleRequest(before.folder());
        request.model = {};
        const DiffResult result = runDiff({request, {before.folder(), after.folder()}});
        const Input input = oracleInput(before.folder());
        for (const HeadDiff& head : {result.diff.heads.front(), result.diff.heads.back()}) {
            double sum = 0;
            for (std::size_t first = 0; first < input.ids.size(); first += input.length) {
                const auto ids = std::span(input.ids).subspan(first, input.length);
                const std::vector<float> a = wholeMap(before.folder(), ids, head.layer, head.head).map;
                const std::vector<float> b = wholeMap(after.folder(), ids, head.layer, head.head).map;
                for (std::size_t cell = 0; cell < a.size(); ++cell)
                    sum += std::abs(a[cell] - b[cell]);
            }
            QCOMPARE_GT(head.moved, 0.01);
            VERIFY_NEAR(head.moved, sum / 2 / static_cast<double>(input.ids.size()), 1e-5);
        }
        const MovedHead& most = result.explained.at(0);
        double largest = 0;
        for (std::size_t cell = 0; cell < most.a.size(); ++cell)
            largest = std::max<double>(largest, std::abs(most.b[cell] - most.a[cell]));
        QCOMPARE_GE(largest + 1e-5,
                    std::max(most.gained.strongest.at(0).weight, most.lost.strongest.at(0).weight));
    }

    void aChangeOfOneHeadLeadsAndItsTextStaysPrivate()
    {
        const fs::path tuned = m_desk.copy(m_llama, "tuned");
        editTensorsIn(tuned, [](Tensors& tensors) {
            for (float& weight : std::span(tensors.at("model.layers.2.self_attn.q_proj.weight").values)
                                     .subspan(16UL * 64, 16UL * 64))
                weight *= 1.5F;
        });
        ProfileRequest request = m_ownText;
        saveProfile(profileModel(request), "a.safetensors", Audience::Owner);
        request.model = {};
        QVERIFY(!runDiff({request, {"a.safetensors", tuned}}).diff.hasMovement());
        const DiffResult result =
            runDiff({.profile = request, .names = {"a.safetensors", tuned}, .control = true});
        QVERIFY(answerDiff(result).starts_with("Head 2.1 changed most") && result.explained.size() == 1);
        QCOMPARE_GT(result.diff.leading()[0]->control, 0.01);
        QCOMPARE_LT(result.diff.leading()[1]->control, HeadDiff::leastMoved);
        saveExperiment(result, "kept.json", Audience::Owner);
        QCOMPARE(loadExperiment("kept.json").as<DiffResult>().excerpts.pieces, result.excerpts.pieces);
        saveExperiment(result, "shared.json");
        const DiffResult shared = loadExperiment("shared.json").as<DiffResult>();
        QVERIFY(!result.excerpts.pieces.empty() && shared.excerpts.pieces.empty());
        QCOMPARE(shared.explained.at(0).positions, result.explained[0].positions);
    }

    void aGammaThatDescribesNothingNeverLeads()
    {
        DiffResult result;
        for (const auto& [change, chance, doubtful] : {std::tuple(1.45, 1e-9, true), {0.2, 1e-3, false}})
            result.diff.heads.push_back({.head = static_cast<int>(result.diff.heads.size()),
                                         .shifts = {{Shift{.a = 0, .b = change, .p = chance, .q = chance}}},
                                         .doubtful = doubtful});
        QCOMPARE(result.diff.leading()[0]->head, 1);
        QCOMPARE(diffReach(result.diff, Measure::Gamma), 0.2);
        QVERIFY(answerDiff(result).find("largest change is in 0.1, +0.200") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(TestHeadStories)
#include "test_head_stories.moc"
