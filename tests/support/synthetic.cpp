#include "tests/support/synthetic.h"

#include "core/base/format.h"
#include "core/base/random.h"
#include "core/decay/bins.h"

#include <algorithm>
#include <cmath>

namespace ga::test {
namespace {

Random randomFor(const SyntheticOptions& options, int layer, int head)
{
    return Random(options.seed * 1'000'003 + static_cast<std::uint64_t>(layer) * 1009 + head);
}

/// A(d) before any noise. A poor head swells and sinks twice on its way down.
std::vector<double> curveOf(const SyntheticOptions& options, int layer, int head, int distances)
{
    const double gamma = syntheticGamma(options, layer, head);
    const bool poor = syntheticFitIsPoor(options, layer, head);
    const double scale = 0.02 * std::pow(8, std::min(gamma, 2.0) - 1) / (poor ? 20 : 1);
    std::vector<double> curve(distances, scale);
    for (int distance = 1; distance < distances; ++distance) {
        const double x = std::log(distance);
        curve[distance] = scale * std::exp(-gamma * x + (poor ? 2.5 * std::sin(2.6 * x) : 0));
    }
    return curve;
}

void addHead(Profile& profile, const SyntheticOptions& options, const std::vector<Bin>& bins, int layer,
             int head)
{
    const std::size_t distances = profile.distances();
    const std::vector<double> curve = curveOf(options, layer, head, profile.distances());
    const double share = 1.0 / headCount(profile.model);
    Random random = randomFor(options, layer, head);
    random.next();
    if (options.noiseSeed > 0)
        random = Random(random.next() + options.noiseSeed * 0x2545f4914f6cdd1d);
    Random together(options.noiseSeed);
    const auto wobble = [&] { return 1 + options.noise * (2 * random.unit() - 1); };

    LayerCurves& curves = profile.layers.back();
    curves.pairs.resize(curves.pairs.size() + distances);
    float* pairs = &curves.pairs[head * distances];
    pairs[0] = static_cast<float>(curve[0]);
    for (int sequence = 0; sequence < options.sequences; ++sequence) {
        float* mean = &profile.sequencePairs[sequence * distances];
        mean[0] += static_cast<float>(share * curve[0]);
        std::vector<float> binned(profile.bins());
        // Skewed, as text is.
        const double tilt =
            options.tilt > 0 ? options.tilt * std::log((1 - together.unit()) * (1 - random.unit())) : 0;
        for (const Bin& bin : bins) {
            const double factor = wobble() * std::exp(tilt * bin.logDistance);
            double sum = 0;
            for (int distance = bin.distances.low; distance <= bin.distances.high; ++distance) {
                const double attention = factor * curve[distance];
                sum += attention;
                pairs[distance] += static_cast<float>(attention / options.sequences);
                mean[distance] += static_cast<float>(share * attention);
            }
            binned[bin.index] = static_cast<float>(sum / bin.size());
        }
        curves.binned.insert(curves.binned.end(), binned.begin(), binned.end());
        for (const int distance : profile.anchors().distances)
            curves.anchored.push_back(static_cast<float>(curve[distance] * wobble()));
    }
    const double depth = (layer + 0.5) / options.layers;
    curves.sinkMass.push_back(static_cast<float>(depth * (0.4 + 0.5 * random.unit())));
    curves.sequenceSink.insert(curves.sequenceSink.end(), options.sequences, curves.sinkMass.back());
    curves.sequenceSelf.insert(curves.sequenceSelf.end(), options.sequences, pairs[0]);
    curves.entropy.push_back(static_cast<float>(5 - 3 * depth + random.unit()));
    curves.peakDistance.push_back(static_cast<float>(std::floor(std::pow(200, depth * random.unit()))));
}

ModelFacts modelOf(const SyntheticOptions& options)
{
    const int hiddenSize = 64 * options.heads;
    return {.type = options.encoder ? "bert" : (options.theta ? "llama" : "gpt2"),
            .layers = options.layers,
            .heads = options.heads,
            .kvHeads = options.heads,
            .headSize = 64,
            .hiddenSize = hiddenSize,
            .vocabulary = 32'000,
            .parameters =
                std::int64_t{hiddenSize} * (std::int64_t{12} * hiddenSize * options.layers + 32'000),
            .encoder = options.encoder,
            .position = options.theta && !options.encoder ? PositionScheme::Rotary : PositionScheme::Learned,
            .theta = options.encoder ? std::nullopt : options.theta,
            .rotaryFraction = options.theta && !options.encoder ? 1.0 : 0.0,
            .contextLimit = std::max(4096, options.length)};
}

} // namespace

Profile syntheticProfile(const SyntheticOptions& options)
{
    Profile profile;
    profile.identity = {.name = options.name,
                        .source = options.source.empty() ? options.name : options.source,
                        .config = "{}",
                        .fingerprint = options.fingerprint};
    profile.model = withAlikeLayers(modelOf(options));
    std::ranges::transform(options.headsByLayer, profile.model.layerFacts.begin(), [](int heads) {
        return heads > 0 ? LayerFacts{Mixer::Attention, heads, heads, 64} : LayerFacts{Mixer::Recurrence};
    });
    profile.input = {.kind = options.input,
                     .description = "synthetic curves",
                     .length = options.length,
                     .sequences = options.sequences,
                     .seed = options.seed,
                     .digest = formatted("{:064x}", options.seed)};
    Random random(options.seed);
    for (int i = 0; i < options.length * options.sequences; ++i)
        profile.input.ids.push_back(random.below(profile.model.vocabulary));
    profile.run = {.device = "cpu",
                   .precision = "fp32",
                   .programVersion = "1.0.0",
                   .created = "2026-01-01T12:00:00Z",
                   .loadSeconds = 0.25,
                   .measureSeconds = 4};

    profile.sequencePairs.resize(static_cast<std::size_t>(options.sequences) * profile.distances());
    const std::vector<Bin> bins = binsOf({1, profile.distances() - 1});
    for (const AttentionLayer& layer : attentionLayers(profile.model)) {
        profile.layers.emplace_back();
        for (int head = 0; head < layer.heads; ++head)
            addHead(profile, options, bins, layer.number, head);
    }
    return profile;
}

double syntheticGamma(const SyntheticOptions& options, int layer, int head)
{
    const double depth = (layer + 0.5) / options.layers;
    return 1 - 0.7 * depth + 0.9 * randomFor(options, layer, head).unit() + options.shift;
}

bool syntheticFitIsPoor(const SyntheticOptions& options, int layer, int head)
{
    return (layer * options.heads + head) % 7 == 6;
}

} // namespace ga::test
