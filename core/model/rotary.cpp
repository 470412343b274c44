#include "core/model/rotary.h"

#include <algorithm>
#include <cmath>
#include <numbers>

// Models were trained with frequencies and angles rounded to fp32, which moves a far position's angle by
// about 1e-4. So they are rounded here at the same steps.
namespace ga {
namespace {

constexpr double fullTurn = 2 * std::numbers::pi;

double base(const Rotary& rotary, int length)
{
    if (rotary.scaling != "dynamic" || length <= rotary.originalLength)
        return rotary.theta;
    const double stretch = rotary.factor * length / rotary.originalLength - (rotary.factor - 1);
    return rotary.theta * std::pow(stretch, rotary.dimensions / (rotary.dimensions - 2.0));
}

/// How much of its own frequency a pair keeps under YaRN, which blends by pair number.
double yarnShare(const Rotary& rotary, int pair)
{
    const auto pairThatTurns = [&](double turns) {
        return rotary.dimensions * std::log(rotary.originalLength / (turns * fullTurn)) /
               (2 * std::log(rotary.theta));
    };
    double low = pairThatTurns(rotary.fastTurns);
    double high = pairThatTurns(rotary.slowTurns);
    low = std::max(rotary.truncate ? std::floor(low) : low, 0.0);
    high = std::min(rotary.truncate ? std::ceil(high) : high, rotary.dimensions - 1.0);
    return 1 - std::clamp((pair - low) / (high == low ? 0.001 : high - low), 0.0, 1.0);
}

/// The same under Llama 3's scaling, which blends by the number of turns.
double llama3Share(const Rotary& rotary, double frequency)
{
    const double turns = rotary.originalLength * frequency / fullTurn;
    if (turns <= rotary.slowTurns)
        return 0;
    return turns >= rotary.fastTurns ? 1 : (turns - rotary.slowTurns) / (rotary.fastTurns - rotary.slowTurns);
}

float frequency(const Rotary& rotary, int pair, int length)
{
    const double exponent = static_cast<float>(2 * pair) / static_cast<float>(rotary.dimensions);
    const auto period =
        static_cast<float>(std::pow(double{static_cast<float>(base(rotary, length))}, exponent));
    if (!rotary.shortFactors.empty()) {
        const auto& factors = length > rotary.originalLength ? rotary.longFactors : rotary.shortFactors;
        return 1 / (static_cast<float>(factors[pair]) * period);
    }
    const float own = 1 / period;
    double share = 1;
    if (rotary.scaling == "proportional" && pair >= rotary.turningPairs)
        return 0;
    if (rotary.scaling == "linear" || rotary.scaling == "proportional")
        share = 0;
    else if (rotary.scaling == "yarn")
        share = yarnShare(rotary, pair);
    else if (rotary.scaling == "llama3")
        share = llama3Share(rotary, own);
    return static_cast<float>(share * own + (1 - share) * own / rotary.factor);
}

} // namespace

Rotary stretched(Rotary rotary, const Stretch& stretch, int trainedLength)
{
    if (stretch.kind == "ntk") {
        rotary.theta *= std::pow(stretch.factor, rotary.dimensions / std::max(rotary.dimensions - 2.0, 1.0));
        return rotary;
    }
    rotary.scaling = stretch.kind;
    rotary.factor = stretch.factor;
    rotary.originalLength = trainedLength;
    rotary.fastTurns = 32;
    rotary.slowTurns = 1;
    rotary.amplitude = stretch.kind == "yarn" ? 1 + 0.1 * std::log(stretch.factor) : 1;
    return rotary;
}

std::vector<float> rotaryTable(const Rotary& rotary, int length)
{
    const int pairs = rotary.dimensions / 2;
    std::vector<float> frequencies(pairs);
    for (int pair = 0; pair < pairs; ++pair)
        frequencies[pair] = frequency(rotary, pair, length);

    const auto amplitude = static_cast<float>(rotary.amplitude);
    std::vector<float> table(static_cast<std::size_t>(length) * rotary.dimensions);
#pragma omp parallel for
    for (int position = 0; position < length; ++position) {
        float* row = table.data() + static_cast<std::size_t>(position) * rotary.dimensions;
        for (int pair = 0; pair < pairs; ++pair) {
            const float angle = static_cast<float>(position) * frequencies[pair];
            row[pair] = amplitude * std::cos(angle);
            row[pairs + pair] = amplitude * std::sin(angle);
        }
    }
    return table;
}

} // namespace ga
