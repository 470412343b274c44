#include "core/profile/field.h"
#include "core/profile/output.h"
#include "core/profile/profile_file.h"
#include "core/profile/wording.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/synthetic.h"

#include <algorithm>

using namespace ga;
using test::syntheticProfile;

namespace {

Analyzer analyzerOf(Profile profile)
{
    return Analyzer(std::make_shared<const Profile>(std::move(profile)));
}

/// Empty if the listed members agree, as numbers or as null.
QString mismatch(const JsonView& ours, const JsonView& reference, const std::vector<const char*>& keys)
{
    for (const char* key : keys) {
        const double got = ours[key].finiteOr(-1);
        const double wanted = reference[key].finiteOr(-1);
        if (std::abs(got - wanted) > 1e-5 * std::abs(wanted) + 1e-9)
            return QString::asprintf("%s is %.10g, not %.10g", key, got, wanted);
    }
    return {};
}

/// A head's sequences are kept by whole bins, and its range cuts the last one.
bool sameInterval(const JsonView& ours, const JsonView& reference)
{
    const auto end = [](const JsonView& fit, int which) { return fit["ci"].items()[which].finite(); };
    const double slack = 0.02 * (end(reference, 1) - end(reference, 0));
    return std::abs(end(ours, 0) - end(reference, 0)) < slack &&
           std::abs(end(ours, 1) - end(reference, 1)) < slack;
}

QString explanationOf(const Profile& profile)
{
    return QString::fromStdString(explain(profile, analyse(profile)));
}

QString warningsFor(const Profile& one, const Profile& other, const FitOptions& options = {})
{
    const Analysis first = analyzerOf(one).fit();
    const Analysis second = analyzerOf(other).fit(options);
    QString text;
    for (const std::string& warning : comparisonWarnings({{one, first}, {other, second}}, CurveKind::Pairs))
        text += QString::fromStdString(warning);
    return text;
}

/// One head whose anchored curve is exactly d^−γ.
Profile withGamma(double gamma)
{
    test::SyntheticOptions options{.layers = 1, .heads = 1, .noise = 0};
    options.shift = gamma - test::syntheticGamma(options, 0, 0);
    return syntheticProfile(options);
}

} // namespace

#define VERIFY_AGREES(ours, reference, ...) QCOMPARE(mismatch(ours, reference, {__VA_ARGS__}), QString())

class TestAnalysis : public QObject {
    Q_OBJECT

private slots:
    void matchesTheReferenceScript_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"causal", "mixed", "windowed", "encoder"})
            QTest::newRow(name) << QString(name);
    }

    void matchesTheReferenceScript()
    {
        QFETCH(QString, name);
        const std::string stem = test::oracleFolder("analysis") / name.toStdString();
        const Analyzer analyzer = analyzerOf(loadProfile(stem + ".safetensors"));
        const json::value expected = readJson(stem + ".json", 1'000'000);
        const json::value printed =
            parseJson(toJsonText(profileJson(analyzer.profile(), analyzer.fitWithIntervals())), "ours");
        const JsonView reference(expected, "reference");
        const JsonView ours(printed, "ours");

        VERIFY_AGREES(ours["pairs"], reference["pairs"], "gamma", "r2", "uniform_gamma");
        QVERIFY(ours["pairs"]["range"].raw() == reference["pairs"]["range"].raw());
        QVERIFY(sameInterval(ours["pairs"], reference["pairs"]));
        QCOMPARE(static_cast<bool>(ours["anchored"]), name != "encoder");
        VERIFY_AGREES(ours["anchored"], reference["anchored"], "gamma", "r2", "uniform_gamma");
        if (reference["anchored"]) {
            QVERIFY(ours["anchored"]["distances"].raw() == reference["anchored"]["distances"].raw());
            QVERIFY(sameInterval(ours["anchored"], reference["anchored"]));
        }

        const Analysis narrow = analyzer.fit({Range{11, 50}});
        const Analysis unbinned = analyzer.fit({Range{11, 50}, Sampling::EveryDistance});
        const std::vector<JsonView> heads = reference["heads"].items();
        QCOMPARE(heads.size(), 9);
        for (std::size_t i = 0; i < heads.size(); ++i) {
            const JsonView head = ours["heads"].items().at(i);
            VERIFY_AGREES(head, heads[i], "layer", "head", "gamma", "r2", "anchored_gamma", "sink_mass",
                          "tail_mass", "mean_distance", "span90", "peak_distance", "entropy");
            QVERIFY(!heads[i]["ci"] || sameInterval(head, heads[i]));
            VERIFY_NEAR(narrow.heads[i].pairs.gamma, heads[i]["gamma_11_50"].finite(), 1e-5);
            VERIFY_NEAR(unbinned.heads[i].pairs.gamma, heads[i]["every_11_50"].finite(), 1e-5);
        }
    }

    void oneHeadAloneGetsTheSameFitAsAmongAll()
    {
        const Analyzer analyzer =
            analyzerOf(loadProfile(test::oracleFolder("analysis") / "mixed.safetensors"));
        for (const FitOptions& options : {FitOptions{}, FitOptions{Range{3, 77}, Sampling::EveryDistance}}) {
            for (const HeadResult& head : analyzer.fitWithIntervals(options).heads) {
                const Decay decay = analyzer.headDecay(head.layer, head.head, CurveKind::Pairs, options);
                VERIFY_NEAR(decay.fit.gamma, head.pairs.gamma, 1e-9);
                VERIFY_NEAR(decay.ci.low, head.ci.low, 1e-5);
                QCOMPARE(analyzer.headDecay(head.layer, head.head, CurveKind::Anchored).ci.high,
                         head.anchoredCi.high);
            }
        }
        QCOMPARE(analyzer.headDecay(0, 0, CurveKind::Pairs).fit.range, (Range{8, 59}));
        QCOMPARE(analyzer.headDecay(1, 0, CurveKind::Pairs).fit.range, (Range{8, 150}));
    }

    void knownExponentsAreRecoveredAndPoorFitsSetAside()
    {
        const test::SyntheticOptions options{.layers = 4, .heads = 5, .noise = 0};
        const Analysis analysis = analyzerOf(syntheticProfile(options)).fit();
        const Field field = fieldOf(analysis, Measure::Gamma);
        std::vector<double> trusted;
        for (const HeadResult& head : analysis.heads) {
            const bool poor = test::syntheticFitIsPoor(options, head.layer, head.head);
            QCOMPARE(field.at(head.layer, head.head).poor(), poor);
            if (poor)
                continue;
            trusted.push_back(test::syntheticGamma(options, head.layer, head.head));
            VERIFY_NEAR(field.at(head.layer, head.head).value, trusted.back(), 2e-3);
            VERIFY_NEAR(head.anchored.gamma, trusted.back(), 1e-6);
        }
        QCOMPARE(analysis.headGammas.count, 18);
        VERIFY_NEAR(analysis.headGammas.median, quantile(trusted, 0.5), 2e-3);
        QCOMPARE(depthOf(field)[1].count, 5);
        QCOMPARE(depthOf(fieldOf(analysis, Measure::Entropy))[1].count, 5);
    }

    void theRangeIsTheOptionsThenTheProfilesThenTheDefault()
    {
        Profile profile = syntheticProfile({.layers = 1, .heads = 1, .length = 200});
        QCOMPARE(analyse(profile).pairs.fit.range, (Range{8, 100}));
        profile.fitRange = Range{4, 64};
        QCOMPARE(analyse(profile).pairs.fit.range, (Range{4, 64}));
        QCOMPARE(analyse(profile, {Range{0, 9999}}).pairs.fit.range, (Range{1, 198}));
        for (const Sampling sampling : {Sampling::Binned, Sampling::EveryDistance})
            QVERIFY(!analyse(profile, {Range{500, 600}, sampling}).heads[0].pairs.valid());
    }

    void aThinTailIsFlagged()
    {
        QVERIFY(fieldOf(analyse(withGamma(3.5)), Measure::Gamma).at(0, 0).thinTail);
        QVERIFY(!fieldOf(analyse(withGamma(1)), Measure::Gamma).at(0, 0).thinTail);
    }

    void aRunUnderWayIsAnalysedAsFarAsItGoes()
    {
        Profile profile = syntheticProfile({.layers = 3, .heads = 2, .length = 300});
        const Analysis whole = analyse(profile);
        profile.sequencePairs.clear();
        for (const int done : {1, 0}) {
            profile.layers.resize(done);
            const Analysis partial = analyse(profile);
            const Field field = fieldOf(partial, Measure::Gamma);
            QCOMPARE(field.layersDone, done);
            QCOMPARE(field.at(0, 1).value, done ? whole.heads[1].pairs.gamma : noValue);
            QVERIFY(std::isnan(field.at(2, 1).value) && !partial.head(1, 0) && !partial.pairs.ci.valid());
            QVERIFY(analyzerOf(profile).headDecay(2, 0, CurveKind::Pairs).curve.empty());
            QCOMPARE(explanationOf(profile).contains("1 of 3 layers"), done == 1);
        }
    }

    void oneSequenceHasNoSequenceInterval()
    {
        const Analysis analysis = analyse(syntheticProfile({.layers = 1, .heads = 1, .sequences = 1}));
        QVERIFY(!analysis.pairs.ci.valid() && !analysis.anchored->ci.valid() &&
                !analysis.heads[0].ci.valid());
        QVERIFY(analysis.anchored->ciFit.spans(analysis.anchored->fit.gamma));
    }

    void intervalsCanBeCancelled()
    {
        std::stop_source source;
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, analyse(withGamma(1), {}, {source.get_token()}));
    }

    void everyMeasureIsFoundByItsKeyAndIsTheJsonValue()
    {
        const Profile profile = syntheticProfile({.layers = 1, .heads = 1});
        const Analysis analysis = analyse(profile);
        const json::value printed = profileJson(profile, analysis);
        const JsonView head = JsonView(printed, "ours")["heads"].items()[0];
        for (const Measure measure : allMeasures()) {
            const std::string& key = quantityOf(measure).key;
            QCOMPARE(measureNamed(key), measure);
            if (!applies(analysis, measure))
                QCOMPARE(toJsonText(head[key].raw()), "null");
            else if (!key.ends_with("width"))
                QCOMPARE(fieldOf(analysis, measure).at(0, 0).value, head[key].finite());
        }
        QCOMPARE(valueOf(analysis.heads[0], Measure::IntervalWidth), analysis.heads[0].ci.width());
        VERIFY_ERROR(measureNamed("size"), "sink_mass");
    }

    void onlyLikeFieldsAreSubtracted()
    {
        const Analysis base = analyse(withGamma(0.8));
        const Field anchored = fieldOf(base, Measure::AnchoredGamma);
        const Field change = difference(fieldOf(analyse(withGamma(1.1)), Measure::AnchoredGamma), anchored);
        VERIFY_NEAR(change.at(0, 0).value, 0.3, 1e-6);
        QCOMPARE(change.quantity.centre, 0);
        VERIFY_ERROR(difference(fieldOf(base, Measure::Gamma), anchored), "different quantities");
        const Analysis wider = analyse(syntheticProfile({.layers = 1, .heads = 2}));
        VERIFY_ERROR(difference(fieldOf(wider, Measure::AnchoredGamma), anchored), "1 × 2");
    }

    void comparisonsWarnOfWhatDiffers()
    {
        const Profile base = withGamma(1);
        QCOMPARE(warningsFor(base, base), QString());
        QVERIFY(warningsFor(base, base, {Range{8, 99}}).contains("ranges differ (8 to 1032; 8 to 99)"));
        QVERIFY(warningsFor(base, base, {{}, Sampling::EveryDistance}).contains("protocols differ"));
        Profile other = base;
        other.input.digest = "other";
        QVERIFY(warningsFor(base, other).contains("tokens differ"));
        other.identity.name = "another";
        other.input.kind = InputKind::Random;
        other.model.hiddenSize *= 2;
        QVERIFY(warningsFor(base, other)
                    .contains("raw γ across models mixes their training with their architecture."));
        QVERIFY(warningsFor(base, other).contains("inputs differ"));
        other.run.precision = "int8";
        QVERIFY(warningsFor(base, other).contains("precisions differ (fp32; int8)"));
    }

    void modelsAreToldByFingerprintAndNotByName()
    {
        Profile one = withGamma(1);
        one.identity.fingerprint = std::string(32, 'a');
        Profile other = one;
        other.identity.name = "a copy";
        other.model.theta = 500;
        QCOMPARE(warningsFor(one, other), QString());
        other = one;
        other.identity.fingerprint = std::string(32, 'b');
        QCOMPARE(warningsFor(one, other), QString()); // a fine-tune
        other.model.theta = 500;
        QVERIFY(warningsFor(one, other).contains("mixes their training with their θ."));
    }

    void theAnswerComesFirstAndTheAtlasGammaUnderDetails()
    {
        const auto detailsOf = [](const Profile& profile) {
            return QString::fromStdString(explainAtlasGamma(analyse(profile)));
        };
        const QString text = explanationOf(withGamma(0.5));
        // 2^−0.5 is 0.71.
        QVERIFY2(text.startsWith("γ is 0.50 (95%: 0.50 to 0.50): a token twice as far back gets 71%"),
                 qPrintable(text));
        QVERIFY(text.contains("good fit") && text.contains("0.22 above the 0.28") && !text.contains("Phase"));
        QVERIFY(explanationOf(withGamma(0.28)).contains("nothing learned"));
        const QString details = detailsOf(withGamma(0.5));
        QVERIFY2(details.contains("Phase A") && details.contains("0.25 below γ_Padé (0.75 at T = 2000)"),
                 qPrintable(details));
        QVERIFY(detailsOf(withGamma(1.4)).contains("Phase B"));
        const QString learned =
            detailsOf(syntheticProfile({.layers = 1, .heads = 1, .length = 600, .theta = {}}));
        QVERIFY(learned.contains("not applicable") && learned.contains("shorter range"));
        QCOMPARE(detailsOf(syntheticProfile({.layers = 1, .heads = 1, .encoder = true})), "");
    }
};

QTEST_GUILESS_MAIN(TestAnalysis)
#include "test_analysis.moc"
