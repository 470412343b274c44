#include "core/base/file.h"
#include "core/experiments/ablate/ablate.h"
#include "core/experiments/diff/report.h"
#include "core/experiments/heads/heads.h"
#include "core/experiments/plan/plan.h"
#include "core/experiments/probe/probe.h"
#include "core/library/measured.h"
#include "core/profile/head_words.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"

#include <set>

using namespace ga;
using namespace ga::test;

class TestRealHeads : public QObject {
    Q_OBJECT

    const std::filesystem::path m_folder = oracleFolder("real") / "gpt2";

private slots:
    void init()
    {
        if (exists(m_folder / "skip.txt"))
            QSKIP(readFile(m_folder / "skip.txt", 1000).c_str());
    }

    // The heads of Wang et al. (2022), and the other induction heads that are commonly listed.
    void namesThePublishedHeads()
    {
        const Field roles = roleField(runHeads({{{m_folder}, {.length = 128, .sequences = 1}}}));
        for (const auto& [role, heads] : {std::pair(Role::Previous, "4.11 2.2"),
                                          {Role::Duplicate, "0.1 3.0"},
                                          {Role::Induction, "5.5 6.9 5.1 7.2 7.10"}}) {
            for (const auto [layer, head] : parseHeads(heads))
                QCOMPARE(roles.at(layer, head).role, role);
        }
    }

    void theStrongestExamplesAreThoseOfTransformers()
    {
        const Profile profile = profileModel({{m_folder}, oracleRequest(m_folder).input});
        const json::value stored = readJson(m_folder / "strongest.json", 1'000'000);
        const std::vector<JsonView> heads = JsonView(stored, "strongest.json").items();
        QCOMPARE(heads.size(), 144);
        for (std::size_t head = 0; head < heads.size(); ++head) {
            const HeadExamples& ours = profile.layers[head / 12].examples.at(head % 12);
            for (const auto& [key, list] :
                 {std::pair("examples", ours.strongest), {"far_examples", ours.far}}) {
                const JsonView theirs = heads[head][key];
                const std::vector<JsonView> weights = theirs["weights"].items();
                const Example first = list.empty() ? Example() : list[0];
                VERIFY_NEAR(first.weight, weights[0].number(), 2e-4);
                if (weights[0].number() - weights[1].number() > 2e-4)
                    QCOMPARE(std::pair(first.query, first.key),
                             std::pair(theirs["query"].integer(), theirs["key"].integer()));
            }
        }
    }

    void theToursMapIsTheModels()
    {
        const AttentionMap shipped = exampleMap();
        const std::string text = std::accumulate(shipped.tokens.begin(), shipped.tokens.end(), std::string());
        const AttentionMap own = computeAttentionMap({{m_folder}, text, shipped.layer, shipped.head});
        QCOMPARE(own.tokens, shipped.tokens);
        QCOMPARE_LE(largestDifference(own.weights, shipped.weights), 6e-4);
    }

    void theShippedExamplesShowPreviousTokensAndRepeats()
    {
        const Profile profile = loadProfile("atlas:gpt2-text");
        const Analysis analysis = analyseBriefly(profile);
        QVERIFY(roleOf(*analysis.head(4, 11)) == Role::Previous &&
                roleOf(*analysis.head(5, 5)) == Role::Induction);
        const std::vector<Example>& previous = examplesOf(profile, *analysis.head(4, 11))->strongest;
        QCOMPARE(std::ranges::count_if(previous, [](const Example& one) { return one.key + 1 == one.query; }),
                 8);
        // A word that comes again may be cut into other tokens.
        QCOMPARE_GE(std::ranges::count_if(examplesOf(profile, *analysis.head(5, 5))->strongest,
                                          [&](const Example& one) {
                                              const std::int32_t* ids =
                                                  &profile.input.ids[std::size_t{1024} * one.sequence];
                                              return ids[one.key - 1] == ids[one.query];
                                          }),
                    7);
    }

    void whatALoraMovedIsWhatTransformersSays()
    {
        const std::filesystem::path base = m_folder.parent_path() / "distilgpt2";
        if (exists(base / "skip.txt"))
            QSKIP(readFile(base / "skip.txt", 1000).c_str());
        ProfileRequest request = oracleRequest(base / "lora");
        request.model = {.base = base};
        const DiffResult result =
            runDiff({.profile = request, .names = {base, base / "lora"}, .control = true});
        const json::value stored = readJson(base / "moved.json", 100'000);
        const JsonView theirs(stored, "moved.json");
        for (std::size_t head = 0; const JsonView& moved : theirs["moved"].items())
            VERIFY_NEAR(result.diff.heads.at(head++).moved, moved.number(), 1e-4);
        VERIFY_NEAR(result.diff.loss.a, theirs["losses"].items()[0].number(), 1e-3);
        VERIFY_NEAR(result.diff.loss.b, theirs["losses"].items()[1].number(), 1e-3);
        QVERIFY(result.diff.leading()[0]->standsOut() &&
                !result.excerpts.tokenList(result.explained.at(0).gained.at).empty());
    }

    void aDiffFindsThePlantedHeadsAndNoOthers()
    {
        const InputRequest input{.length = 256, .sequences = 8};
        const Diff diff = runDiff({{.input = input}, {m_folder, m_folder / "gpt2-planted"}}).diff;
        QVERIFY(diff.paired);
        QCOMPARE(std::ranges::count_if(diff.heads, [](const HeadDiff& head) { return head.moved > 1e-4; }),
                 3);
        // On these documents 11.2's γ moves too little to be sure of, but its sink mass does.
        QCOMPARE(diff.changedHeads(Measure::SinkMass), 3);
        QVERIFY(diff.changedHeads() >= 1 && diff.changedHeads() <= 3);
        std::set<HeadId> first;
        for (const std::vector<const HeadDiff*> ranked = diff.ranked();
             const HeadDiff* head : std::span(ranked).first(3)) {
            first.insert({head->layer, head->head});
        }
        QVERIFY((first == std::set<HeadId>{{11, 2}, {11, 5}, {11, 9}}));
    }

    // Two kernels round differently.
    void twoRunsOfOneModelChangeNothing()
    {
        const auto on = [this](Device device) {
            return profileModel({{m_folder}, {.length = 128, .sequences = 4}, {.device = device}});
        };
        const Diff diff = diffProfiles(on(Device::Cpu), on(Device::Reference));
        for (const Measure measure : comparedMeasures)
            QVERIFY(diff.changedHeads(measure) == 0 && !diff.model[measure].changed());
        QVERIFY(!diff.sequencesNeeded);
    }

    void recallNeedsTheInductionHeads()
    {
        const AblationResult result =
            runAblation({{{m_folder}, {.length = 256, .sequences = 3}}, "5.0 5.1 5.5 6.9 7.2 7.10"});
        QCOMPARE_LT(result.recall(result.ablated).delta, -0.3);
        QCOMPARE_GT(result.recall(result.control).delta, result.recall(result.ablated).delta / 3);
    }

    void aPlanKeepsRecallWhereOneWindowLosesIt()
    {
        const PlanResult result = runPlan({{{m_folder}, {.length = 320, .sequences = 2}}, 0.375});
        QCOMPARE_GT(result.planned.recall, 0.85 * result.full.recall);
        QCOMPARE_LT(result.uniform.recallByDistance.back(), 0.05);
        QCOMPARE_LT(result.planned.excess, result.uniform.excess);
        QCOMPARE(result.plan.windows[6][9], 320);
    }

    // 5.5 and 6.9 are well known as induction heads, and 4.11 as one that attends to the previous token.
    void findsTheInductionHeadsOfGpt2()
    {
        const ProbeResult probe = runProbe({.model = {m_folder}, .distances = {16, 128}, .trials = 16});

        const std::vector<const ProbedHead*> found = probe.retrievers();
        for (const int id : {5 * 12 + 5, 6 * 12 + 9}) {
            QCOMPARE_LT(std::ranges::find(found, &probe.heads[id]) - found.begin(), 5);
            QCOMPARE(probe.reach(probe.heads[id]), 128);
        }
        QCOMPARE(reachField(probe).at(5, 5).value, 128);
        QCOMPARE(reachField(probe).at(4, 11).value, 0);
        // Induction takes an earlier head's output, so the first layer cannot do it.
        QVERIFY(std::ranges::none_of(found, [](const ProbedHead* head) { return head->layer == 0; }));
        QCOMPARE_GT(probe.predictions[1].lift(), 1);
    }
};

QTEST_GUILESS_MAIN(TestRealHeads)
#include "test_real_heads.moc"
