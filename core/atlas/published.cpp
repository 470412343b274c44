#include "core/atlas/published.h"

#include "core/atlas/text.h"
#include "core/io/csv_reader.h"
#include "core/io/files.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace ga {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<Row> rowsOf(const std::string& name)
{
    const std::string text = builtInData(name);
    CsvReader reader(text, ',', name);
    reader.next();
    const std::vector<std::string> header = reader.cells();
    std::vector<Row> rows;
    while (reader.next()) {
        Row& row = rows.emplace_back();
        for (std::size_t column = 0; column < header.size(); ++column)
            row[header[column]] = reader.cell(column);
    }
    return rows;
}

template <typename Number>
Number parsed(const std::string& text, Number ifEmpty)
{
    std::from_chars(text.data(), text.data() + text.size(), ifEmpty);
    return ifEmpty;
}

std::vector<AtlasModel> readModels()
{
    std::vector<AtlasModel> models;
    for (const Row& row : rowsOf("models.csv")) {
        models.push_back({.id = row.at("model"),
                          .type = row.at("type"),
                          .family = row.at("family"),
                          .parameters = 1e6 * parsed(row.at("parameters_millions"), noValue),
                          .layers = parsed(row.at("layers"), 0),
                          .heads = parsed(row.at("heads"), 0),
                          .kvHeads = parsed(row.at("kv_heads"), 0),
                          .headSize = parsed(row.at("head_size"), 0),
                          .moe = row.at("moe") == "1",
                          .position = positionNamed(row.at("position")),
                          .theta = parsed(row.at("theta"), noValue),
                          .rotaryFraction = parsed(row.at("rotary_fraction"), noValue),
                          .contextLimit = parsed(row.at("context_limit"), 0),
                          .slidingWindow = parsed(row.at("window"), 0)});
    }
    return models;
}

/// By the number of their measurement. Every other column is headed by its distance.
std::map<std::string, Curve> readCurves()
{
    std::map<std::string, Curve> curves;
    for (const Row& row : rowsOf("curves.csv")) {
        Curve& curve = curves[row.at("measurement")];
        for (const auto& [column, value] : row) {
            if (column != "measurement" && !value.empty())
                curve.push_back({parsed(column, noValue), parsed(value, noValue)});
        }
        std::ranges::sort(curve, {}, &CurvePoint::distance);
    }
    return curves;
}

std::vector<Measurement> readMeasurements()
{
    std::map<std::string, Curve> curves = readCurves();
    std::vector<Measurement> measurements;
    for (const Row& row : rowsOf("measurements.csv")) {
        const Curve& curve = curves[row.at("number")];
        measurements.push_back(
            {.key = "published:" + row.at("number"),
             .name = shortName(row.at("model")),
             .model = *findPublishedModel(row.at("model")),
             .corpus = corpusNamed(row.at("corpus")).value(),
             .gamma = parsed(row.at("gamma"), noValue),
             .r2 = parsed(row.at("r2"), noValue),
             .deltaR2 = parsed(row.at("delta_r2"), noValue),
             .ciFit = {parsed(row.at("ci_low"), noValue), parsed(row.at("ci_high"), noValue)},
             .reportedTheta = parsed(row.at("theta"), noValue),
             .range = curve.empty() ? std::nullopt : std::optional(fitPoints(curve).range),
             .curve = curve});
    }
    return measurements;
}

} // namespace

const std::string_view textsDiffer =
    "The published γ's on text are of another text, which was never released. That can matter more than the "
    "model: on ours, the same model's γ lies from 0.2 below to 0.7 above.";

const std::vector<AtlasModel>& publishedModels()
{
    static const std::vector<AtlasModel> models = readModels();
    return models;
}

const std::vector<Measurement>& publishedMeasurements()
{
    static const std::vector<Measurement> measurements = readMeasurements();
    return measurements;
}

const AtlasModel* findPublishedModel(std::string_view id)
{
    static const auto byId = [] {
        std::map<std::string, const AtlasModel*> index;
        for (const AtlasModel& model : publishedModels()) {
            index[folded(model.id)] = &model;
            index.emplace(folded(huggingFaceId(model)), &model);
        }
        return index;
    }();
    const auto found = byId.find(folded(id));
    return found == byId.end() ? nullptr : found->second;
}

std::string huggingFaceId(const AtlasModel& model)
{
    // OLMo's original format needs code of its own.
    if (model.type == "hf_olmo")
        return model.id + "-hf";
    const bool ownerless = model.id.find('/') == std::string::npos;
    return ownerless && model.id.starts_with("gpt2") ? "openai-community/" + model.id : model.id;
}

} // namespace ga
