#include "core/library/imports/import_readers.h"

#include "core/atlas/text.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/decay/bootstrap.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace ga {
namespace {

double gammaOrMissing(const JsonView& view)
{
    return numberOrMissing(view, -largestGamma, largestGamma);
}

/// The tool ends a file's name with its corpus, if it says at all. Its public version reads random tokens.
Corpus corpusOf(const JsonView& root, const std::string& fileName, std::vector<std::string>& notes)
{
    if (const JsonView named = root["corpus"]) {
        if (!corpusNamed(named.text()))
            named.reject("must be text or random");
        return *corpusNamed(named.text());
    }
    const std::string name = folded(fileName);
    if (name.find("_mongo") != std::string::npos || name.find("_text") != std::string::npos)
        return Corpus::Text;
    if (name.find("_random") == std::string::npos)
        notes.emplace_back(
            "the file does not name its corpus, so it counts as random tokens. If it was text, "
            "end its name with \"_text.json\".");
    return Corpus::Random;
}

/// Each distance has a number, or an object with the mean over seeds.
Curve curveFrom(const JsonView& byDistance)
{
    if (std::ssize(byDistance.object()) > limits::importRows)
        byDistance.reject(formatted("is past the limit of {} distances", limits::importRows));
    std::map<int, double> points;
    for (const auto& [key, value] : byDistance.object()) {
        const JsonView point = byDistance[key];
        int distance = 0;
        if (std::from_chars(key.begin(), key.end(), distance).ptr != key.end() || distance < 1 ||
            distance > limits::sequenceLength)
            point.reject("must be named by a distance");
        const double attention =
            numberOrMissing(value.is_object() ? point["mean_across_seeds"] : point, 0, 1);
        if (attention > attentionFloor)
            points[distance] = attention;
    }
    Curve curve;
    for (const auto& [distance, attention] : points)
        curve.push_back({static_cast<double>(distance), attention});
    return curve;
}

void readCurve(const JsonView& root, Measurement& measurement, std::vector<std::string>& notes)
{
    measurement.curve = curveFrom(root["attn_by_distance"]);
    const Fit fit = fitPoints(measurement.curve);
    if (!fit.valid())
        root["attn_by_distance"].reject("has fewer than three distances from 30 to 2000, too few for a γ");
    if (std::abs(fit.gamma) > largestGamma)
        root["attn_by_distance"].reject("is too steep to be an attention curve");
    measurement.gamma = fit.gamma;
    measurement.r2 = fit.r2;
    measurement.deltaR2 = fit.deltaR2;
    measurement.range = fit.range;

    const double stated = gammaOrMissing(root["fit_power_law"]["gamma"]);
    const Interval interval{gammaOrMissing(root["gamma_CI_95"]["lo"]),
                            gammaOrMissing(root["gamma_CI_95"]["hi"])};
    const bool otherFit = std::abs(stated - fit.gamma) > 1e-3;
    measurement.ciFit = interval.spans(fit.gamma) && !otherFit ? interval : pointInterval(fit);
    if (otherFit)
        notes.push_back(
            formatted("the file states γ = {:.3f}. On the atlas's distances, from {}, its curve gives "
                      "{:.3f}, which is used.",
                      stated, atlasRange.low, fit.gamma));
}

std::optional<Range> fitRangeOf(const JsonView& distances)
{
    if (!distances || distances.array().empty())
        return {};
    Range range{limits::sequenceLength, 1};
    for (const JsonView& item : distances.items()) {
        const int distance = item.integer(1, limits::sequenceLength);
        range = {std::min(range.low, distance), std::max(range.high, distance)};
    }
    return range;
}

} // namespace

double numberOrMissing(const JsonView& view, double low, double high)
{
    const double value = view && std::isfinite(view.number()) ? view.number() : noValue;
    if (value < low || value > high)
        view.reject(formatted("is {}, but must be a number from {} to {}", value, low, high));
    return value;
}

double gammaFrom(const JsonView& view)
{
    if (std::isnan(gammaOrMissing(view)))
        view.reject("must be a number");
    return view.number();
}

Field fieldFrom(const JsonView& gammas, const JsonView& fits, std::optional<Range> range)
{
    const std::ptrdiff_t layers = std::ssize(gammas.array());
    if (layers < 1 || layers > limits::layers)
        gammas.reject(formatted("must have from 1 to the limit of {} layers", limits::layers));
    if (std::ssize(fits.array()) != layers)
        fits.reject("must have a row for every layer");
    const std::vector<JsonView> gammaRows = gammas.items();
    const std::vector<JsonView> fitRows = fits.items();
    const std::ptrdiff_t heads = std::ssize(gammaRows[0].array());
    if (heads < 1 || heads > limits::heads)
        gammaRows[0].reject(formatted("must have from 1 to the limit of {} heads", limits::heads));

    Field field{quantityOf(Measure::AnchoredGamma), static_cast<int>(layers), static_cast<int>(heads),
                static_cast<int>(layers), range};
    const auto cellsOf = [&](const JsonView& row) {
        if (std::ssize(row.array()) != heads)
            row.reject("must have a value for every head");
        return row.items();
    };
    for (int layer = 0; layer < layers; ++layer) {
        const std::vector<JsonView> values = cellsOf(gammaRows[layer]);
        const std::vector<JsonView> r2s = cellsOf(fitRows[layer]);
        for (int head = 0; head < heads; ++head) {
            // The tool gives a head without a fit an R² of 0.
            const double gamma = gammaOrMissing(values[head]);
            field.cells.push_back({gamma, std::isnan(gamma) ? noValue : numberOrMissing(r2s[head], -1, 1)});
        }
    }
    return field;
}

Import readResult(const JsonView& root, const std::string& fileName)
{
    if (!root["gamma_matrix"] && !root["attn_by_distance"])
        root.reject(
            "has neither \"attn_by_distance\" nor \"gamma_matrix\", so it is not a result or a γ-field "
            "file of the atlas author's tool");
    if (root["model"].text().empty())
        root["model"].reject("must be a name");
    const JsonView theta = root["theta"].exists() ? root["theta"] : root["theta_nom"];

    Import import;
    Measurement measurement{.corpus = corpusOf(root, fileName, import.notes)};
    identify(measurement, root["model"].text(), numberOrMissing(theta, 1, largestTheta));
    if (root["gamma_matrix"]) {
        measurement.range = fitRangeOf(root["fit_distances"]);
        measurement.gamma = gammaFrom(root["summary"]["gamma_global_fit"]);
        measurement.r2 = numberOrMissing(root["summary"]["r2_global"], -1, 1);
        import.field = fieldFrom(root["gamma_matrix"], root["r2_matrix"], measurement.range);
    } else {
        readCurve(root, measurement, import.notes);
    }
    import.measurements.push_back(std::move(measurement));
    return import;
}

} // namespace ga
