#include "core/base/random.h"
#include "core/decay/bins.h"
#include "core/decay/bootstrap.h"
#include "core/decay/decay.h"
#include "core/decay/prediction.h"
#include "core/decay/quantiles.h"
#include "core/decay/uniform.h"
#include "tests/support/expect.h"

#include <algorithm>
#include <numbers>

using namespace ga;

namespace {

template <typename Shape>
std::vector<double> everyDistance(int count, const Shape& shape)
{
    std::vector<double> curve(count);
    for (int distance = 1; distance < count; ++distance)
        curve[distance] = shape(distance);
    return curve;
}

template <typename Shape>
Curve atAtlasDistances(const Shape& shape)
{
    Curve curve;
    for (const double distance : {10, 20, 30, 50, 100, 200, 500, 1000, 2000})
        curve.push_back({distance, shape(distance)});
    return curve;
}

double inverse(double distance)
{
    return 1 / distance;
}

} // namespace

class TestDecay : public QObject {
    Q_OBJECT

private slots:
    void fitsRecoverKnownExponents()
    {
        Random random(7);
        for (int trial = 0; trial < 60; ++trial) {
            const double gamma = 0.1 + 3 * random.unit();
            const double scale = std::pow(10, -6 * random.unit());
            const int low = 1 + random.below(30);
            const Range range{low, low * 8 + random.below(700)};
            const auto law = [&](double distance) { return scale * std::pow(distance, -gamma); };
            const std::vector<double> curve = everyDistance(1000, law);

            const Fit exact = fitCurve(curve, range, Sampling::EveryDistance);
            VERIFY_NEAR(exact.gamma, gamma, 1e-9);
            VERIFY_NEAR(exact.at(77) / law(77), 1, 1e-9);
            QCOMPARE(std::ssize(exact.points), range.high - range.low + 1);
            VERIFY_NEAR(fitPoints(atAtlasDistances(law)).gamma, gamma, 1e-9);
            // A bin's mean lies a little above the curve at its middle.
            const Fit binned = fitCurve(curve, range);
            VERIFY_NEAR(binned.gamma, gamma, 0.01);
            QVERIFY(binned.r2 > 0.9999 && binned.deltaR2 > 0);
        }
    }

    void residualsAndR2MatchAWorkedExample()
    {
        // In units of ln 2, x = 0, 1, 2 and y = 0, −1, −3: the line is 1/6 − 1.5 x.
        const Fit fit = fitPoints({{1, 1}, {2, 0.5}, {4, 0.125}}, {1, 9});
        VERIFY_NEAR(fit.gamma, 1.5, 1e-12);
        VERIFY_NEAR(fit.r2, 27.0 / 28, 1e-12);
        VERIFY_NEAR(fit.residuals[1], std::log(2) / 3, 1e-12);
        // The points are exactly 2^(1 − d), so an exponential has R² = 1.
        VERIFY_NEAR(fit.deltaR2, -1.0 / 28, 1e-12);
        QCOMPARE(fit.range, (Range{1, 4}));
    }

    void binsAreQuarterOctavesCutToTheRange()
    {
        std::vector<Range> ranges;
        for (const Bin& bin : binsOf({9, 17}))
            ranges.push_back(bin.distances);
        QCOMPARE(ranges, (std::vector<Range>{{9, 9}, {10, 11}, {12, 13}, {14, 15}, {16, 17}}));
        VERIFY_NEAR(binsOf({10, 11})[0].logDistance, std::log(110) / 2, 1e-12);
    }

    void tooFewPointsGiveNoGamma()
    {
        std::vector<double> curve = everyDistance(100, inverse);
        QVERIFY(fitCurve(curve, {8, 14}).valid());
        QVERIFY(!fitCurve(curve, {8, 13}).valid());
        QVERIFY(!fitCurve(curve, {500, 900}).valid());
        std::fill(curve.begin() + 14, curve.end(), 1e-31);
        QCOMPARE(fitCurve(curve, {8, 99}).points.size(), 3);
        QCOMPARE(fitCurve(curve, {8, 99}).grade(), Grade::None);
        QVERIFY(!fitPoints({{10, 1}, {30, 0.5}, {50, 0.2}, {100, 0}}).valid());
    }

    void aFlatCurveHasNoR2()
    {
        const Fit fit = fitCurve(uniformPairs(100, true), {8, 50});
        QCOMPARE(fit.gamma, 0);
        QCOMPARE(fit.grade(), Grade::None);
    }

    void gradesAndPhasesHaveTheirBoundaries()
    {
        QCOMPARE(gradeOf(0.951), Grade::Good);
        QCOMPARE(gradeOf(0.95), Grade::Coarse);
        QCOMPARE(gradeOf(0.85), Grade::Coarse);
        QCOMPARE(gradeOf(0.849), Grade::Poor);
        QCOMPARE(phaseOf(0.9), Phase::A);
        QCOMPARE(phaseOf(1.1, {1.05, 1.2}), Phase::B);
        QCOMPARE(phaseOf(0.9, {0.8, 1.01}), Phase::Undecided);
        QCOMPARE(phaseOf(noValue), Phase::Undecided);
        QCOMPARE(phaseOf(Decay{.fit = {{0.9}}, .ci = {0.8, 1.1}, .ciFit = {0.85, 0.95}}), Phase::Undecided);
        QCOMPARE(phaseOf(Decay{.fit = {{0.9}}, .ci = {0.85, 0.95}, .ciFit = {0.8, 1.1}}), Phase::A);
        QCOMPARE(phaseOf(Decay{.fit = {{0.9}}, .ciFit = {0.8, 1.1}}), Phase::Undecided);
    }

    void uniformAttentionHasTheDocumentedExponents()
    {
        const Curve curve = atAtlasDistances(inverse);
        VERIFY_NEAR(anchoredDecay(curve, 1, {}, {30, 500}).uniformGamma, 0.688, 5e-4);
        VERIFY_NEAR(anchoredDecay(curve, 1, {}, {30, 1000}).uniformGamma, 0.742, 5e-4);
        VERIFY_NEAR(anchoredDecay(curve, 1, {}).uniformGamma, 0.783, 5e-4);
        VERIFY_NEAR(anchoredDecay(curve, 31, {}, {30, 500}).uniformGamma, 0.693, 5e-4);
    }

    void uniformPairsEqualAMeanOverRows()
    {
        constexpr int length = 20;
        const std::vector<int> windows{5, 0};
        const std::vector<double> curve = uniformPairs(length, false, windows);
        QCOMPARE(curve.size(), length - 1);
        for (int distance = 0; distance < length - 1; ++distance) {
            double sum = 0;
            for (int query = distance + 1; query < length; ++query)
                sum += 1.0 / (query + 1) + (distance < 5 ? 1.0 / std::min(query + 1, 5) : 0);
            VERIFY_NEAR(curve[distance], sum / 2 / (length - 1 - distance), 1e-12);
        }
    }

    void theSequenceIntervalIsAJackknifeWithStudentsT()
    {
        // Without one of two sequences, γ is the other's. So the standard error is half their difference, and
        // t with one degree of freedom is tan(0.475 π).
        const Curve curve =
            atAtlasDistances([](double d) { return (std::pow(d, -0.5) + std::pow(d, -1.5)) / 2; });
        std::vector<float> values;
        for (const double gamma : {0.5, 1.5}) {
            for (const CurvePoint& point : curve)
                values.push_back(static_cast<float>(std::pow(point.distance, -gamma)));
        }
        const std::vector<int> columns{2, 3, 4, 5, 6, 7, 8};
        const Fit fit = fitPoints(curve);
        const Interval interval = SequenceJackknife(2).interval(fit, columns, values);
        const double reach = 0.5 * std::tan(0.475 * std::numbers::pi);
        VERIFY_NEAR(interval.low, fit.gamma - reach, 1e-5);
        VERIFY_NEAR(interval.high, fit.gamma + reach, 1e-5);
        QVERIFY(!SequenceJackknife(1).interval(fit, columns, std::span(values).first(9)).valid());

        // The standard error of 1, 2, 3, 6 is √(14/12), and t with three degrees of freedom is 3.182446.
        VERIFY_NEAR(meanInterval(std::vector{1.0, 2.0, 3.0, 6.0}).high, 3 + 3.182446 * std::sqrt(14.0 / 12),
                    1e-6);
        QVERIFY(!meanInterval(std::vector{1.0}).valid());
    }

    void theSequenceIntervalCovers_data()
    {
        QTest::addColumn<int>("sequences");
        for (const int sequences : {4, 8, 32})
            QTest::addRow("%d sequences", sequences) << sequences;
    }

    // Each sequence has an exponent and a scale of its own, and each of its points is noisy, all
    // log-normally.
    void theSequenceIntervalCovers()
    {
        QFETCH(const int, sequences);
        constexpr int trials = 2000;
        constexpr double spread = 0.08;
        const auto tilt = [](double distance) { return std::log(distance / 200); };
        const Curve population = atAtlasDistances(
            [&](double distance) { return std::exp(std::pow(spread * tilt(distance), 2) / 2) / distance; });
        const double truth = fitPoints(population).gamma;
        Random random(sequences);
        const auto normal = [&] {
            const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
            return radius * std::cos(2 * std::numbers::pi * random.unit());
        };

        const SequenceJackknife jackknife(sequences);
        int covered = 0;
        for (int trial = 0; trial < trials; ++trial) {
            Curve mean = atAtlasDistances([](double) { return 0.0; });
            std::vector<float> values;
            for (int sequence = 0; sequence < sequences; ++sequence) {
                const double slope = spread * normal();
                const double scale = 0.2 * normal();
                for (CurvePoint& point : mean) {
                    const double value =
                        std::exp(scale + slope * tilt(point.distance) + 0.3 * normal()) / point.distance;
                    values.push_back(static_cast<float>(value));
                    point.attention += value / sequences;
                }
            }
            covered +=
                jackknife.interval(fitPoints(mean), std::vector{2, 3, 4, 5, 6, 7, 8}, values).spans(truth);
        }
        qInfo("the interval covers %.1f%%", 100.0 * covered / trials);
        VERIFY_NEAR(1.0 * covered / trials, 0.95, 0.03);
    }

    void aRefitIsMadeWithoutThePointsThatItLacks()
    {
        // The first sequence is 1/d, the second 1/d² with nothing at d = 8.
        const std::vector<float> values{1, 0.5, 0.25, 0.125, 1, 0.25, 0.0625, 0};
        const Fit fit = fitPoints({{1, 1}, {2, 0.375}, {4, 0.15625}, {8, 0.0625}}, {1, 8});
        const Interval interval = SequenceJackknife(2).interval(fit, std::vector{0, 1, 2, 3}, values);
        VERIFY_NEAR(interval.width(), (2 - 1) * std::tan(0.475 * std::numbers::pi), 1e-5);
    }

    void thePointIntervalShowsHowStraightTheLineIs()
    {
        VERIFY_NEAR(pointInterval(fitPoints(atAtlasDistances(inverse))).width(), 0, 1e-9);
        // Any two of three points are drawn alone in a quarter of the resamples.
        const Interval interval = pointInterval(fitPoints({{1, 1}, {2, 0.5}, {4, 0.125}}, {1, 4}));
        VERIFY_NEAR(interval.low, 1, 1e-9);
        VERIFY_NEAR(interval.high, 2, 1e-9);
    }

    void predictionsMatchTheirCheckValues()
    {
        VERIFY_NEAR(padeGamma(1e4), 0.7522013, 1e-7);
        VERIFY_NEAR(padeGamma(5e5), 0.9943591, 1e-7);
        VERIFY_NEAR(padeGamma(1e6), 0.9971756, 1e-7);
        QCOMPARE(windowFor(0.75, 2000), 1389);
        QCOMPARE(windowFor(1.2, 2000), 357);
        QCOMPARE(windowFor(0, 100, 0.5), 50);
        VERIFY_NEAR(predict(1e4, 512).horizon, 512, 1e-6);
        VERIFY_NEAR(horizon(3000, 0.5), 1000 * std::sqrt(2), 1e-9);
        QVERIFY(std::isnan(horizon(1e4, 1.2)));

        const Prediction learned = predict(noValue, 2000, 0.9, 0.75);
        QVERIFY(std::isnan(learned.gammaPade) && std::isnan(learned.horizon));
        QCOMPARE(learned.window, 1389);
        QVERIFY(std::isnan(predict(noValue, 1).window));
    }

    void quartilesInterpolateAndSkipWhatIsMissing()
    {
        const Quartiles spread = quartilesOf({4, noValue, 1, 3, 2});
        QCOMPARE(spread.count, 4);
        QCOMPARE((std::vector{spread.lowest, spread.lower, spread.median, spread.upper, spread.highest}),
                 (std::vector{1.0, 1.75, 2.5, 3.25, 4.0}));
        QVERIFY(std::isnan(quartilesOf({}).median));
    }
};

QTEST_GUILESS_MAIN(TestDecay)
#include "test_decay.moc"
