#include "core/attention/cpu/kernel.h"
#include "core/base/plugin.h"
#include "core/model/cpu/onednn_plugin.h"
#include "core/model/engine.h"
#include "tests/support/expect.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

using namespace ga;

namespace {

struct Shape {
    int rows = 0;
    int inputs = 0;
    int outputs = 0;
};

/// A product of sixteenths, which bf16 holds exactly and fp32 sums exactly.
struct Product {
    explicit Product(const Shape& shape)
        : shape(shape), in(drawn(shape.rows * shape.inputs)), weights(drawn(shape.outputs * shape.inputs)),
          bias(drawn(shape.outputs)), other(drawn(shape.rows * shape.outputs))
    {
        for (int row = 0; row < shape.rows; ++row) {
            for (int output = 0; output < shape.outputs; ++output)
                sums.push_back(std::inner_product(&at(in, row, 0), &at(in, row, 0) + shape.inputs,
                                                  &at(weights, output, 0), double{bias[output]}));
        }
    }

    std::vector<float> drawn(int count)
    {
        std::vector<float> values(count);
        for (float& value : values)
            value = static_cast<float>(std::uniform_int_distribution(-8, 8)(random)) / 16;
        return values;
    }

    float& at(std::vector<float>& values, int row, int input) const
    {
        return values[row * shape.inputs + input];
    }

    std::unique_ptr<Linear> prepare(const Backend& backend, bool transposed)
    {
        if (!transposed)
            return backend.prepare({{weights.data(), shape.outputs, shape.inputs}, false, bias});
        std::vector<float> turned;
        for (int input = 0; input < shape.inputs; ++input) {
            for (int output = 0; output < shape.outputs; ++output)
                turned.push_back(at(weights, output, input));
        }
        return backend.prepare({{turned.data(), shape.inputs, shape.outputs}, true, bias});
    }

    std::vector<float> inInt8()
    {
        std::vector<float> out(other.size());
        prepare(*makeCpuBackend(Precision::Int8), false)
            ->apply({in.data(), shape.rows, shape.inputs}, {out.data(), shape.rows, shape.outputs}, {});
        return out;
    }

    /// The largest distance from `expected(sum, other)`, where the output starts as `other`.
    double error(const Linear& linear, const Finish& finish,
                 const std::function<double(double, double)>& expected)
    {
        std::vector<float> out = other;
        linear.apply({in.data(), shape.rows, shape.inputs}, {out.data(), shape.rows, shape.outputs}, finish);
        double largest = 0;
        for (std::size_t index = 0; index < out.size(); ++index) {
            const double distance = std::abs(out[index] - expected(sums[index], other[index]));
            largest = std::isnan(distance) ? INFINITY : std::max(largest, distance);
        }
        return largest;
    }

    Shape shape;
    std::mt19937 random;
    std::vector<float> in, weights, bias, other;
    std::vector<double> sums;
};

double activated(double x, Activation activation)
{
    switch (activation) {
    case Activation::SquaredRelu:
        return x > 0 ? x * x : 0;
    case Activation::Sigmoid:
        return 1 / (1 + std::exp(-x));
    case Activation::ClampedSwish:
        return std::min(x, 7.0) / (1 + std::exp(-1.702 * std::min(x, 7.0)));
    case Activation::ClampedPlusOne:
        return std::clamp(x, -7.0, 7.0) + 1;
    case Activation::Relu:
        return std::max(x, 0.0);
    case Activation::Gelu:
        return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case Activation::GeluTanh:
        return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case Activation::Silu:
        return x / (1 + std::exp(-x));
    case Activation::None:
        break;
    }
    return x;
}

void checkFinishes(Product& product, const Linear& linear, double rounding)
{
    const Matrix factor{product.other.data(), product.shape.rows, product.shape.outputs};
    QCOMPARE_LE(product.error(linear, {}, [](double sum, double) { return sum; }), rounding);
    QCOMPARE_LE(product.error(linear, {.combine = Combine::Add}, std::plus()), rounding);
    QCOMPARE_LE(product.error(linear, {.factor = factor}, std::multiplies()), rounding);
    for (const Activation activation :
         {Activation::Relu, Activation::Gelu, Activation::GeluTanh, Activation::Silu, Activation::Sigmoid,
          Activation::ClampedSwish, Activation::ClampedPlusOne})
        QCOMPARE_LE(product.error(linear, {activation},
                                  [=](double sum, double) { return activated(sum, activation); }),
                    3e-6 + 1.13 * rounding); // the steepest of them
}

} // namespace

class TestLinear : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { useVectorTarget({}); }

    void matchesThePlainSum_data()
    {
        QTest::addColumn<QString>("target");
        for (const std::string& target : vectorTargets())
            QTest::newRow(target.c_str()) << QString::fromStdString(target);
        QTest::newRow("bf16") << "bf16";
        for (const std::string& target : vectorTargets())
            QTest::addRow("int8 on %s", target.c_str()) << QString::fromStdString(target);
    }

    // The shapes fall on, just short of and just past the edges of vectors, blocks, patches and stretches.
    void matchesThePlainSum()
    {
        QFETCH(const QString, target);
        useVectorTarget(target.toStdString());
        const bool codes = QString(QTest::currentDataTag()).startsWith("int8");
        const Precision precision = codes              ? Precision::Int8
                                    : target == "bf16" ? Precision::Bf16
                                                       : Precision::Fp32;
        const auto backend = makeCpuBackend(precision);
        if (backend->precision() != precision)
            QSKIP("This CPU has no bf16.");
        for (const Shape shape : {Shape{1, 1, 1},
                                  {6, 768, 16},
                                  {5, 769, 15},
                                  {7, 1541, 17},
                                  {13, 2500, 33},
                                  {121, 67, 777},
                                  {60, 64, 8},
                                  {500, 3, 1545}}) {
            Product product(shape);
            // Steps of about 1/40 of a standard deviation put an error of 1% on each term, and a term is
            // about
            // 0.094. This allows six times the error of their sum; a lost term would give 0.25.
            const double rounding = codes ? 6 * 0.01 * 0.094 * std::sqrt(std::max(shape.inputs, 8)) : 0;
            for (const bool transposed : {false, true}) {
                const ThreadCount threads(transposed ? 1 : 5);
                checkFinishes(product, *product.prepare(*backend, transposed), rounding);
                QVERIFY2(!QTest::currentTestFailed(),
                         formatted("{} × {} × {}", shape.rows, shape.inputs, shape.outputs).c_str());
            }
        }
    }

    // It serves only with AMX, but takes the same steps on any CPU.
    void oneDnnMatchesThePlainSum()
    {
        auto& make =
            pluginFunction<decltype(gammaAtlasOneDnnLinear)>("onednn", "gammaAtlasOneDnnLinear", "this test");
        Product product({13, 250, 33});
        const std::unique_ptr<Linear> linear(
            make({{product.weights.data(), 33, 250}, false, product.bias}, Precision::Fp32));
        checkFinishes(product, *linear, 0);
    }

    // A row times itself is the largest product that its length allows.
    void int8DoesNotWrapWhereBothOperandsPointOneWay()
    {
        for (const std::string& target : vectorTargets()) {
            useVectorTarget(target);
            Product product({500, 32, 500});
            product.weights = product.in;
            product.bias.assign(500, 0);
            const std::vector<float> out = product.inInt8();
            for (int row = 0; row < 500; ++row) {
                const float* values = &product.at(product.in, row, 0);
                VERIFY_NEAR(out[std::size_t{501} * row] /
                                std::inner_product(values, values + 32, values, 0.0),
                            1, 0.05);
            }
        }
    }

    void int8DoesNotSaturateWhenEveryCodeIsTheLargest()
    {
        for (const std::string& target : vectorTargets()) {
            useVectorTarget(target);
            for (const float weight : {1.0F, -1.0F}) {
                Product product({1, 64, 1});
                // The rotation turns a group's first value into 32 equal ones.
                product.in.assign(64, 0);
                product.weights.assign(64, 0);
                product.in[0] = product.in[32] = 1;
                product.weights[0] = product.weights[32] = weight;
                product.bias = {0};
                VERIFY_NEAR(product.inInt8()[0], 2 * weight,
                            0.045); // half a step of 1/45 in each operand, twice
            }
        }
    }

    // Unrotated, the outlier would make the step 1, and its neighbours of ±0.5 or less would round to 0.
    void int8KeepsAnOutliersNeighbours()
    {
        for (const std::string& target : vectorTargets()) {
            useVectorTarget(target);
            Product product({1, 32, 32});
            product.in[7] = 127;
            product.bias.assign(32, 0);
            product.weights.assign(product.weights.size(), 0);
            for (int index = 0; index < 32; ++index)
                product.at(product.weights, index, index) = 1;
            const std::vector<float> out = product.inInt8();
            for (int index = 0; index < 32; ++index)
                VERIFY_NEAR(out[index], product.in[index], index == 7 ? 2.9 : 0.44); // 3 × 127/45/√12/√32
        }
    }

    // With one scale for a row, the outlier would round every other input to 0.
    void anOutlierCostsInt8OnlyItsOwnGroup()
    {
        Product product({1, 320, 40});
        for (int output = 0; output < 40; ++output)
            std::fill_n(&product.at(product.weights, output, 0), 32, 0.0F);
        const auto results = [&](float outlier) {
            product.in[5] = outlier;
            return product.inInt8();
        };
        QCOMPARE(results(1e4), results(0));
        QVERIFY(std::isnan(results(NAN)[0]) && std::isnan(results(INFINITY)[0]));
    }
};

QTEST_GUILESS_MAIN(TestLinear)
#include "test_linear.moc"
