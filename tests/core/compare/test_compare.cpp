#include "core/base/json.h"
#include "core/compare/diff.h"
#include "core/compare/snapshots.h"
#include "core/profile/analysis.h"
#include "core/profile/command.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

#include <numeric>

using namespace ga;
using namespace ga::test;

namespace {

/// Student's t for three degrees of freedom at 95%, from the tables.
constexpr double tOfFour = 3.182446;

/// The mean of `values`, with its value without each.
Estimate meanEstimate(const std::vector<double>& values)
{
    const double sum = std::reduce(values.begin(), values.end());
    const auto count = static_cast<double>(values.size());
    Estimate mean{sum / count};
    for (const double value : values)
        mean.refits.push_back((sum - value) / (count - 1));
    return mean;
}

/// Of four values.
double deviationOf(const std::vector<double>& values)
{
    const double mean = std::reduce(values.begin(), values.end()) / 4;
    double squares = 0;
    for (const double value : values)
        squares += (value - mean) * (value - mean);
    return std::sqrt(squares / 3);
}

/// A checkpoint of the oracle's run on the oracle's four sequences, or without one of them.
Profile checkpoint(int step, int without = -1)
{
    const std::filesystem::path folder = oracleFolder("training");
    ModelSource source({folder / formatted("run/checkpoint-{}", step)});
    ProfileRun run(source, {.input = {InputKind::TokenIds, {folder / "ids.txt"}}}, {});
    Input input = run.input({});
    if (without >= 0) {
        const auto first = input.ids.begin() + std::ptrdiff_t{without} * input.length;
        input.ids.erase(first, first + input.length);
        --input.sequences;
    }
    run.useInput(input);
    return run.profile({});
}

std::vector<std::int64_t> stepsOf(const TrainingRun& run)
{
    std::vector<std::int64_t> steps(run.snapshots.size());
    std::ranges::transform(run.snapshots, steps.begin(), [](const Snapshot& one) { return *one.step; });
    return steps;
}

TrainingRun runIn(const std::filesystem::path& folder)
{
    return findTrainingRun(std::vector{folder.string()}, {}, {});
}

} // namespace

class TestCompare : public QObject {
    Q_OBJECT

private slots:
    // Student's own example (1908): the hours of sleep that two drugs gave ten patients.
    void aPairedShiftOfMeansIsStudentsTest()
    {
        const Estimate a = meanEstimate({0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0});
        const Estimate b = meanEstimate({1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4});
        const Shift paired = shiftOf(a, b, true, 0);
        VERIFY_NEAR(paired.delta(), 1.58, 1e-12);
        VERIFY_NEAR(paired.p, 0.002833, 1e-6);
        VERIFY_NEAR(paired.ci.low, 0.7001, 1e-4);
        VERIFY_NEAR(paired.ci.high, 2.4599, 1e-4);
        const Shift unpaired = shiftOf(a, b, false, 0);
        VERIFY_NEAR(unpaired.delta() / unpaired.error, 1.8608, 1e-4);
        QVERIFY(paired.changed() && unpaired.undecided());
        QCOMPARE(shiftOf(a, b, true, 1.6).p, 1);
    }

    // The fifteen p-values of Benjamini and Hochberg (1995), of which their rule takes four.
    void discoveriesFollowThePublishedExample()
    {
        std::vector<Shift> shifts;
        for (const double p : {0.0001, 0.0004, 0.0019, 0.0095, 0.0201, 0.0278, 0.0298, 0.0344, 0.0459, 0.324,
                               0.4262, 0.5719, 0.6528, 0.759, 1.0, noValue})
            shifts.push_back({.p = p});
        std::vector<Shift*> all(shifts.size());
        std::iota(all.rbegin(), all.rend(), shifts.data());
        controlDiscoveries(all);
        QCOMPARE(std::ranges::count_if(shifts, &Shift::changed), 4);
        VERIFY_NEAR(shifts[3].q, 0.0095 * 15 / 4, 1e-12);
        VERIFY_NEAR(shifts[5].q, 0.0298 * 15 / 7, 1e-12);
    }

    void identicalHeadsDoNotHideOneThatChanged()
    {
        std::vector<Shift> shifts(100, {.a = 1, .b = 1, .error = 0, .p = 1, .q = 1});
        shifts[0] = {.a = 1, .b = 2, .error = 0.3, .p = 0.01};
        shifts[1].error = 0.3;
        std::vector<Shift*> all(shifts.size());
        std::iota(all.begin(), all.end(), shifts.data());
        controlDiscoveries(all);
        QCOMPARE(shifts[0].q, 0.02);
    }

    // Power tables give 34 pairs for half a standard deviation.
    void theSequencesNeededAreThoseOfAPowerTable()
    {
        QCOMPARE(sequencesToShow({.a = 0, .b = 0, .error = 0.5}, 0.5, 4, 1), 34);
    }

    void withNoTrueChangeFewRunsCallAny_data()
    {
        QTest::addColumn<int>("sequences");
        QTest::addColumn<bool>("paired");
        QTest::newRow("4, paired") << 4 << true;
        QTest::newRow("16, paired") << 16 << true;
        QTest::newRow("4, unpaired") << 4 << false;
    }

    void withNoTrueChangeFewRunsCallAny()
    {
        QFETCH(const int, sequences);
        QFETCH(const bool, paired);
        const int runs = sanitized ? 40 : 1000;
        int alarms = 0;
        int covered = 0;
        SyntheticOptions options{
            .layers = 4, .heads = 6, .length = 100, .sequences = sequences, .noise = 0.3, .tilt = 0.05};
        for (int run = 0; run < runs; ++run) {
            ++options.noiseSeed;
            const Profile a = syntheticProfile(options);
            ++options.noiseSeed;
            Profile b = syntheticProfile(options);
            b.input.digest += paired ? "" : "1";
            const Diff diff = diffProfiles(a, b);
            QCOMPARE(diff.paired, paired);
            alarms += diff.changedHeads() > 0 ? 1 : 0;
            covered += diff.model[Measure::Gamma].ci.spans(0) ? 1 : 0;
        }
        qInfo("%d of %d runs call a head changed; the model's interval holds 0 in %d", alarms, runs, covered);
        const double slack = 2 * std::sqrt(0.05 * 0.95 * runs);
        QCOMPARE_LE(alarms, 0.05 * runs + slack);
        QCOMPARE_GE(covered, 0.95 * runs - slack);
    }

    void aShiftIsBMinusA()
    {
        const Profile low = syntheticProfile({.length = 600, .sequences = 8});
        const Profile high = syntheticProfile({.length = 600, .sequences = 8, .shift = 0.25, .noiseSeed = 1});
        const Diff up = diffProfiles(low, high);
        QCOMPARE(up.changedHeads(), 48);
        QVERIFY(!up.sequencesNeeded && up.notes.empty());
        for (const HeadDiff& head : up.heads) {
            VERIFY_NEAR(head.shifts[Measure::Gamma].delta(), 0.25, 0.02);
            QVERIFY(head.doubtful || !syntheticFitIsPoor({}, head.layer, head.head));
        }
        QCOMPARE(diffProfiles(high, low).model[Measure::Gamma].delta(), -up.model[Measure::Gamma].delta());
    }

    void aRoundedRunHidesSmallChangesAndCastsDoubtOnOthers()
    {
        const auto diffIn = [](const char* precision, double shift) {
            Profile a = syntheticProfile({.length = 600, .sequences = 8});
            Profile b = syntheticProfile({.length = 600, .sequences = 8, .shift = shift});
            a.run.precision = b.run.precision = precision;
            return diffProfiles(a, b);
        };
        QCOMPARE(diffIn("fp32", 0.02).changedHeads(), 48);
        const Diff small = diffIn("int8", 0.02);
        QVERIFY(small.changedHeads() == 0 && small.notes.empty());
        const Diff large = diffIn("int8", 0.1);
        QCOMPARE(large.changedHeads(), 48);
        QVERIFY(large.notes.at(0).ends_with("Confirm a small change in fp32."));
    }

    void tooFewSequencesAreCalledThatAndTheAdviceHolds()
    {
        const auto diffOf = [](int sequences) {
            SyntheticOptions options{
                .length = 300, .sequences = sequences, .noise = 0.2, .noiseSeed = 1, .tilt = 0.05};
            const Profile a = syntheticProfile(options);
            options.shift = Diff::notableGamma;
            options.noiseSeed = 2;
            return diffProfiles(a, syntheticProfile(options));
        };
        QVERIFY(diffOf(1).sequencesNeeded && !diffOf(1).model[Measure::Gamma].ci.valid());
        const Diff few = diffOf(3);
        QCOMPARE_LT(few.changedHeads(), 12);
        QCOMPARE_GT(diffOf(few.sequencesNeeded.value()).changedHeads(), 36);
    }

    void sinkMassIsPairedAsInTransformers()
    {
        const json::value answers = readJson(oracleFolder("training") / "answers.json", 1'000'000);
        const JsonView sinks = JsonView(answers, "answers")["sink"];
        const Diff diff = diffProfiles(checkpoint(100), checkpoint(1000));
        for (std::size_t head = 0; head < 4; ++head) {
            std::vector<double> deltas(4);
            for (std::size_t sequence = 0; sequence < 4; ++sequence)
                deltas[sequence] = sinks["1000"].items()[head].items()[sequence].number() -
                                   sinks["100"].items()[head].items()[sequence].number();
            const Shift& shift = diff.heads[head].shifts[Measure::SinkMass];
            VERIFY_NEAR(shift.delta(), meanEstimate(deltas).value, 1e-5);
            VERIFY_NEAR(shift.ci.width() / 2 - shift.rounding, tOfFour * deviationOf(deltas) / 2, 1e-5);
        }
    }

    void theJackknifeIsThatOfRunningWithoutEachSequence()
    {
        const Range range{8, 90}; // whole bins
        const Profile a = checkpoint(100);
        const Profile b = checkpoint(1000);
        const Diff whole = diffProfiles(a, b, range);
        std::vector<Diff> parts;
        for (const int without : {0, 1, 2, 3})
            parts.push_back(diffProfiles(checkpoint(100, without), checkpoint(1000, without), range));
        const Analysis analysis = analyse(b, {range});
        for (std::size_t head = 0; head <= 4; ++head) {
            const auto shiftsIn = [head](const Diff& diff) -> const Shifts& {
                return head < 4 ? diff.heads[head].shifts : diff.model;
            };
            for (const Measure measure : comparedMeasures) {
                std::vector<double> deltas(4);
                std::ranges::transform(parts, deltas.begin(),
                                       [&](const Diff& part) { return shiftsIn(part)[measure].delta(); });
                const Shift& shift = shiftsIn(whole)[measure];
                const double error = 1.5 * deviationOf(deltas);
                VERIFY_NEAR(shift.error, error, 1e-4 * std::max(1.0, std::abs(shift.b)));
                // A quarter octave is 19%.
                if (head < 4)
                    VERIFY_NEAR(shift.b, valueOf(analysis.heads[head], measure),
                                measure == Measure::Span ? 1 + 0.19 * shift.b : 1e-9);
            }
        }
    }

    void unlikeProfilesAreComparedAsFarAsTheyCanBe()
    {
        const Profile large = syntheticProfile({.noise = 0});
        const Diff diff = diffProfiles(large, syntheticProfile({.layers = 3, .length = 600}));
        QVERIFY(!diff.paired && diff.heads.empty() && mentions(diff.notes, "cannot be matched"));
        QVERIFY(diff.ranges.pairs == Range(8, 300) && diff.ranges.anchored == Range(30, 500));
        VERIFY_ERROR(diffProfiles(large, syntheticProfile({.length = 300, .encoder = true})),
                     "is an encoder");
        VERIFY_ERROR(diffProfiles(large, large, Range{5000, 6000}), "share no distances");
    }

    void aProfileWithoutSinksBySequenceSavesAndSaysSo()
    {
        const Scratch scratch;
        Profile profile = syntheticProfile({.length = 100});
        saveProfile(profile, scratch / "new.safetensors");
        for (LayerCurves& layer : profile.layers)
            layer.sequenceSink = layer.sequenceSelf = {};
        saveProfile(profile, scratch / "old.safetensors");
        const Profile recent = loadProfile(scratch / "new.safetensors");
        QVERIFY(diffProfiles(recent, recent).heads[0].shifts[Measure::SinkMass].ci.valid());
        const Diff diff = diffProfiles(loadProfile(scratch / "old.safetensors"), recent);
        QVERIFY(diff.heads[0].shifts[Measure::Gamma].ci.valid() &&
                !diff.heads[0].shifts[Measure::SinkMass].ci.valid());
        QVERIFY(mentions(diff.notes, "before version 1.2"));
    }

    void stepsAreReadFromNames()
    {
        for (const auto& [name, step] : {std::pair("checkpoint-500", 500),
                                         {"step0", 0},
                                         {"stage1-step140000-tokens294B", 140'000},
                                         {"global_step_10k", 10'000},
                                         {"2000", 2000},
                                         {"iter_0005000", 5000},
                                         {"epoch=2-step=70.gguf", 70},
                                         {"Checkpoint_7", 7},
                                         {"main", -1},
                                         {"gpt2", -1},
                                         {"step-3.5-flash", -1},
                                         {"writer-7", -1},
                                         {"ckpt-7b", -1}})
            QVERIFY2(stepIn(name).value_or(-1) == step, name);
    }

    void aTrainersFolderIsPutInOrder()
    {
        const TrainingRun run = runIn(oracleFolder("training") / "run");
        QCOMPARE(stepsOf(run),
                 (std::vector<std::int64_t>{100, 200, 300, 400, 500, 600, 700, 800, 900, 1000}));
        QCOMPARE(run.log.training.size(), 50);
        QVERIFY(run.notes.empty() && holdsCheckpoints(oracleFolder("training") / "run"));
    }

    void untidyFoldersAreExplained()
    {
        const Scratch scratch;
        for (const char* name : {"a/checkpoint-20", "a/checkpoint-3", "a/best", "a/final",
                                 "a/tmp-checkpoint-40", "b/epoch-10", "b/epoch-9", "c/step5", "c/ckpt-5"})
            scratch.write(formatted("{}/config.json", name), "{}");
        scratch.write(
            "a/final/trainer_state.json",
            "\xEF\xBB\xBF"
            R"({"global_step": 25, "log_history": [{"step": 3, "loss": NaN}, {"step": 20, "eval_loss": 2}]})");
        const TrainingRun run = runIn(scratch / "a");
        QCOMPARE(stepsOf(run), (std::vector<std::int64_t>{3, 20, 25}));
        QVERIFY(mentions(run.notes, "best was left out") && run.log.training.empty() &&
                run.log.evaluation.size() == 1);
        const TrainingRun epochs = runIn(scratch / "b");
        QVERIFY(!epochs.stepsKnown && epochs.snapshots[0].name == "epoch-9");
        VERIFY_ERROR(runIn(scratch / "c"), "both of step 5");
        VERIFY_ERROR(runIn(scratch / "a/best"), "holds no checkpoints");
        scratch.write("a/final/trainer_state.json", "{\"global_step\": ");
        QVERIFY(mentions(runIn(scratch / "a").notes, "log was left out"));
    }

    void aCommandNamesNoFolders()
    {
        Profile profile = syntheticProfile({.length = 100, .source = "/home/me/my runs/it's"});
        profile.run.inputFlags =
            inputFlags({.files = {"/data/a b.jsonl"}, .sequences = 9, .textField = "body"});
        QCOMPARE(commandOf(profile),
                 R"(gamma-atlas profile 'it'\''s' --text 'a b.jsonl' --text-field body --sequences 9)");
    }
};

QTEST_GUILESS_MAIN(TestCompare)
#include "test_compare.moc"
