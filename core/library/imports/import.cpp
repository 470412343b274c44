#include "core/library/imports/import.h"

#include "core/atlas/published.h"
#include "core/atlas/text.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/seal.h"
#include "core/library/imports/import_readers.h"
#include "core/profile/output.h"
#include "core/profile/profile_metadata.h"

namespace ga {
namespace {

/// JSON is wordier than the table that it may have come from.
constexpr std::uint64_t storedBytes = 10 * limits::importBytes;

json::object measurementJson(const Measurement& measurement)
{
    json::array curve;
    for (const CurvePoint& point : measurement.curve)
        curve.emplace_back(json::array{point.distance, point.attention});
    const std::optional<PositionScheme> position = measurement.model.position;
    return {{"model", measurement.model.id},
            {"corpus", nameOf(measurement.corpus)},
            {"gamma", measurement.gamma},
            {"r2", measurement.r2},
            {"delta_r2", measurement.deltaR2},
            {"ci_fit", intervalJson(measurement.ciFit)},
            {"theta", measurement.reportedTheta},
            {"position", position ? json::value(folded(nameOf(*position))) : json::value()},
            {"range", rangeJson(measurement.range)},
            {"fingerprint", textOrNull(measurement.model.identity.fingerprint)},
            {"curve", std::move(curve)}};
}

json::array measurementsJson(const Import& import)
{
    json::array measurements;
    for (const Measurement& measurement : import.measurements)
        measurements.emplace_back(measurementJson(measurement));
    return measurements;
}

std::pair<double, double> pairFrom(const JsonView& view)
{
    if (view.array().size() != 2)
        view.reject("must be a list of two numbers");
    const std::vector<JsonView> items = view.items();
    return {items[0].finite(), items[1].finite()};
}

Measurement measurementFrom(const JsonView& view)
{
    const std::optional<Corpus> corpus = corpusNamed(view["corpus"].text());
    if (!corpus)
        view["corpus"].reject("must be text or random");
    Measurement measurement{.corpus = *corpus,
                            .gamma = gammaFrom(view["gamma"]),
                            .r2 = numberOrMissing(view["r2"], -1, 1),
                            .deltaR2 = numberOrMissing(view["delta_r2"], -1, 1),
                            .range = rangeFrom(view["range"])};
    if (view["ci_fit"])
        std::tie(measurement.ciFit.low, measurement.ciFit.high) = pairFrom(view["ci_fit"]);
    Curve& curve = measurement.curve;
    for (const JsonView& point : view["curve"].items()) {
        const auto [distance, attention] = pairFrom(point);
        if (distance < (curve.empty() ? 1 : curve.back().distance + 1) || distance > limits::sequenceLength ||
            attention <= 0 || attention > 1)
            point.reject("must be a greater distance than the one before, and a weight between 0 and 1");
        curve.push_back({distance, attention});
    }
    identify(measurement, view["model"].text(), numberOrMissing(view["theta"], 1, largestTheta),
             positionNamed(view["position"].textOr("")));
    measurement.model.identity.fingerprint = view["fingerprint"].textOr("");
    return measurement;
}

json::value fieldJson(const std::optional<Field>& field)
{
    if (!field)
        return nullptr;
    json::array gammas(field->layers, json::value(json::array_kind));
    json::array fits = gammas;
    for (std::size_t i = 0; i < field->cells.size(); ++i) {
        gammas[i / field->heads].get_array().emplace_back(field->cells[i].value);
        fits[i / field->heads].get_array().emplace_back(field->cells[i].r2);
    }
    return json::object{
        {"gamma", std::move(gammas)}, {"r2", std::move(fits)}, {"range", rangeJson(field->range)}};
}

/// Ties the measurements to the file that holds them.
void settle(Import& import, const std::filesystem::path& path)
{
    int index = 0;
    for (Measurement& measurement : import.measurements) {
        measurement.key = formatted("{}#{}", path.string(), index++);
        measurement.source = Source::Mine;
        measurement.file = path;
        if (import.measurements.size() == 1 && !import.label.empty())
            measurement.name = import.label;
        if (import.field) {
            measurement.model.layers = import.field->layers;
            measurement.model.heads = import.field->heads;
        }
    }
}

} // namespace

const std::string& Import::title() const
{
    if (!label.empty())
        return label;
    return measurements.size() == 1 ? measurements[0].model.id : origin;
}

void identify(Measurement& measurement, const std::string& id, double theta,
              std::optional<PositionScheme> position)
{
    const AtlasModel* published = findPublishedModel(id);
    AtlasModel model = published ? *published : AtlasModel();
    model.id = id;
    if (position)
        model.position = position;
    else if (!model.position && std::isfinite(theta))
        model.position = PositionScheme::Rotary;
    // Tools fill in a default θ for models that have none.
    const bool rotary = model.position == PositionScheme::Rotary;
    measurement.reportedTheta = rotary ? theta : noValue;
    if (!rotary || std::isfinite(theta))
        model.theta = measurement.reportedTheta;
    measurement.name = shortName(id);
    measurement.model = std::move(model);
}

Import readImport(const std::filesystem::path& path)
{
    const std::string text = readText(path, limits::importBytes);
    const std::size_t first = text.find_first_not_of(" \t\n");
    Import import;
    if (folded(path.extension().string()) == ".json" || (first != std::string::npos && text[first] == '{')) {
        const json::value root = parseJson(text, path.string());
        import = readResult(JsonView(root, path.string()), path.filename().string());
    } else {
        import = readTable(text, path.string());
    }
    import.origin = path.filename().string();
    import.created = timestamp();
    import.originPath = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    settle(import, path);
    return import;
}

std::string digestOf(const Import& import)
{
    return Hash()
        .add(storedJsonText(measurementsJson(import)))
        .add(toJsonText(fieldJson(import.field)))
        .hex();
}

void saveImport(const Import& import, const std::filesystem::path& path, Audience audience)
{
    const json::object root{{"format", importFormat},
                            {"origin", import.origin},
                            {"origin_path", audience == Audience::Anyone ? "" : import.originPath},
                            {"label", import.label},
                            {"annotation", import.annotation},
                            {"created", import.created},
                            {"notes", json::array(import.notes.begin(), import.notes.end())},
                            {"measurements", measurementsJson(import)},
                            {"field", fieldJson(import.field)}};
    writeAtomically(path, toJsonText(sealed(root)) + '\n', audience);
}

Import loadImport(const std::filesystem::path& path)
{
    const json::value value = readJson(path, storedBytes);
    const JsonView root(value, path.string());
    checkFormat(root, importFormat);
    Import import{.origin = root["origin"].text(),
                  .label = root["label"].text(),
                  .annotation = root["annotation"].text(),
                  .created = root["created"].text(),
                  .notes = textsOf(root["notes"]),
                  .originPath = root["origin_path"].textOr("")};
    const JsonView measurements = root["measurements"];
    if (measurements.array().empty() || std::ssize(measurements.array()) > limits::importRows)
        measurements.reject(formatted("must have from 1 to the limit of {} entries", limits::importRows));
    for (const JsonView& item : measurements.items())
        import.measurements.push_back(measurementFrom(item));
    if (const JsonView field = root["field"])
        import.field = fieldFrom(field["gamma"], field["r2"], rangeFrom(field["range"]));
    checkSeal(root);
    settle(import, path);
    return import;
}

} // namespace ga
