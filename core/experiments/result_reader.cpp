#include "core/base/format.h"
#include "core/base/limits.h"
#include "core/experiments/result_json.h"
#include "core/profile/profile_metadata.h"

#include <algorithm>

namespace ga {
namespace {

/// Above any real value, and low enough that sums and ranges of such values stay finite.
constexpr double huge = 1e100;

double within(const JsonView& view, double low = -huge, double high = huge)
{
    if (view.finite() < low || view.finite() > high)
        view.reject(formatted("must be from {} to {}", low, high));
    return view.finite();
}

double optionalNumber(const JsonView& view)
{
    return view ? within(view) : noValue;
}

/// A sum of floats may pass 1 by its rounding.
double share(const JsonView& view)
{
    return std::min(within(view, 0, 1.001), 1.0);
}

std::vector<JsonView> itemsOf(const JsonView& list, std::size_t least, std::size_t most)
{
    if (list.array().size() < least || list.array().size() > most)
        list.reject(least == most ? formatted("must have {} entries", least)
                                  : formatted("must have {} to {} entries", least, most));
    return list.items();
}

Interval intervalFrom(const JsonView& pair)
{
    if (!pair)
        return {};
    const std::vector<JsonView> ends = itemsOf(pair, 2, 2);
    return {within(ends[0]), within(ends[1])};
}

Range distancesFrom(const JsonView& pair)
{
    itemsOf(pair, 2, 2);
    return *rangeFrom(pair);
}

Provenance provenanceFrom(const JsonView& root)
{
    const JsonView run = root["run"];
    Provenance provenance{.input = root["input"].text(),
                          .seed = exactly<std::uint64_t>(root["seed"]),
                          .device = run["device"].textOr(""),
                          .precision = run["precision"].textOr(""),
                          .programVersion = run["program_version"].text(),
                          .created = run["created"].text(),
                          .notes = textsOf(root["notes"])};
    if (const JsonView model = root["model"])
        provenance.model = {model["name"].text(), model["source"].text(), model["revision"].text(),
                            model["commit"].text()};
    return provenance;
}

Decay decayFrom(const JsonView& view, CurveKind kind)
{
    Decay decay{.kind = kind,
                .uniformGamma = optionalNumber(view["uniform_gamma"]),
                .ci = intervalFrom(view["ci"]),
                .ciFit = intervalFrom(view["ci_fit"])};
    decay.fit.gamma = optionalNumber(view["gamma"]);
    decay.fit.r2 = optionalNumber(view["r2"]);
    decay.fit.deltaR2 = optionalNumber(view["delta_r2"]);
    decay.fit.range = distancesFrom(view["range"]);
    return decay;
}

ExperimentResult sweepFrom(const JsonView& root)
{
    SweepResult result{provenanceFrom(root)};
    for (const JsonView& view : itemsOf(root["points"], 1, limits::experimentSettings)) {
        SweepPoint point{.scale =
                             within(view["scale"], result.points.empty() ? 1e-6 : result.points.back().scale),
                         .theta = within(view["theta"], 1 / huge),
                         .pairs = decayFrom(view["pairs"], CurveKind::Pairs),
                         .gammaPade = optionalNumber(view["pade"]["gamma"]),
                         .padeLength = view["pade"]["length"].integer(),
                         .sinkMass = share(view["sink_mass"]),
                         .loss = within(view["loss"]),
                         .lossCi = intervalFrom(view["loss_ci"])};
        if (view["anchored"])
            point.anchored = decayFrom(view["anchored"], CurveKind::Anchored);
        result.points.push_back(std::move(point));
    }
    return result;
}

AnswerShares sharesFrom(const JsonView& view)
{
    return {view["streams"].integer(1, limits::sequences), share(view["hit"]), share(view["wrong"]),
            share(view["empty"])};
}

ExperimentResult reachFrom(const JsonView& root)
{
    itemsOf(root["topics"], 2, limits::experimentSettings);
    ReachResult result{provenanceFrom(root), textsOf(root["topics"]), root["distracted"].integer()};
    const std::vector<JsonView> readers = itemsOf(root["readers"], 1, 2 * limits::experimentSettings + 1);
    for (const JsonView& bucket : itemsOf(readers[0]["buckets"], 1, limits::experimentSettings))
        result.buckets.push_back(distancesFrom(bucket["distances"]));
    for (const JsonView& view : readers) {
        ReaderResult reader{
            .coverage = {view["window"] ? view["window"].integer(1, limits::sequenceLength) : 0,
                         share(view["decay"]), root["keep_sink"].flag()},
            .compared = exactly<std::int64_t>(view["compared"]),
            .greedy = sharesFrom(view),
            .randomTies = sharesFrom(view["random_ties"]),
            .sampled = sharesFrom(view["sampled"])};
        if (view["truncated"])
            reader.truncated = sharesFrom(view["truncated"]);
        for (const JsonView& bucket : itemsOf(view["buckets"], result.buckets.size(), result.buckets.size()))
            reader.buckets.push_back(sharesFrom(bucket));
        result.readers.push_back(std::move(reader));
    }
    if (result.full().coverage.window != 0 || result.full().coverage.decay != 1)
        root["readers"].reject("must end with full attention");
    return result;
}

ExperimentResult windowCostFrom(const JsonView& root)
{
    WindowCostResult result{provenanceFrom(root), root["keep_sink"].flag(), share(root["tolerance"])};
    // Beside the windows that were asked for, there are D_f's and the full one.
    for (const JsonView& view : itemsOf(root["points"], 1, limits::experimentSettings + 2)) {
        const int least = result.points.empty() ? 1 : result.points.back().window + 1;
        result.points.push_back({view["window"].integer(least, limits::sequenceLength), within(view["loss"]),
                                 within(view["excess"], -1), intervalFrom(view["excess_ci"]),
                                 exactly<std::uint64_t>(view["cache_bytes"])});
    }
    if (const JsonView predicted = root["d_f"]) {
        result.anchored = {.gamma = within(predicted["gamma"]), .r2 = optionalNumber(predicted["r2"])};
        result.prediction = {.length = predicted["length"].integer(),
                             .share = share(predicted["share"]),
                             .window = 1.0 * predicted["distance"].integer(0, limits::sequenceLength)};
        if (!result.predicted())
            predicted.reject("has no point of its own");
    }
    return result;
}

ExperimentResult probeFrom(const JsonView& root)
{
    ProbeResult result{.provenance = provenanceFrom(root), .trials = root["trials"].integer(1)};
    for (const JsonView& view : itemsOf(root["distances"], 1, limits::experimentSettings))
        result.distances.push_back(
            view.integer(result.distances.empty() ? 1 : result.distances.back() + 1, limits::sequenceLength));
    const std::size_t count = result.distances.size();
    for (const JsonView& view : itemsOf(root["predictions"], count, count))
        result.predictions.push_back(
            {share(view["hit"]), within(view["log_probability"]), within(view["control_log_probability"])});

    const std::vector<JsonView> heads =
        itemsOf(root["heads"], 1, std::size_t{limits::layers} * limits::heads);
    result.layers = heads.back()["layer"].integer(0, limits::layers - 1) + 1;
    result.headsPerLayer = heads.back()["head"].integer(0, limits::heads - 1) + 1;
    for (const JsonView& view : heads) {
        ProbedHead head{view["layer"].integer(0, result.layers - 1),
                        view["head"].integer(0, result.headsPerLayer - 1)};
        if (head.layer * result.headsPerLayer + head.head != std::ssize(result.heads))
            view.reject("is out of place: every head must be listed, layer by layer");
        for (const JsonView& weight : itemsOf(view["attention"], count, count))
            head.attention.push_back(share(weight));
        for (const JsonView& weight : itemsOf(view["control"], count, count))
            head.control.push_back(share(weight));
        result.heads.push_back(std::move(head));
    }
    return result;
}

} // namespace

ExperimentResult experimentFrom(const JsonView& root)
{
    constexpr std::array readers{sweepFrom, reachFrom, windowCostFrom, probeFrom};
    checkFormat(root, experimentFormat);
    const auto name = std::ranges::find(experimentNames, root["experiment"].text());
    if (name == experimentNames.end())
        root["experiment"].reject("is not one that this version knows. Upgrade Gamma Atlas to open the file");
    return readers[name - experimentNames.begin()](root);
}

} // namespace ga
