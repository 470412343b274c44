#include "tests/support/parity.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/format.h"
#include "core/base/limits.h"
#include "core/checkpoint/safetensors.h"
#include "core/model/families/families.h"
#include "core/profile/output.h"
#include "core/profile/profile_run.h"
#include "core/source/model_source.h"

#include <cmath>
#include <cstring>
#include <numeric>

namespace ga::test {
namespace {

void compare(const json::value& ours, const json::value& theirs, const std::string& place, double tolerance,
             QStringList& found)
{
    bool same = true;
    if (theirs.is_object() && ours.is_object()) {
        for (const auto& entry : theirs.get_object())
            compare(ours.at(entry.key()), entry.value(), place + '.' + entry.key_c_str(), tolerance, found);
    } else if (theirs.is_array() && ours.is_array() && ours.get_array().size() == theirs.get_array().size()) {
        for (std::size_t at = 0; at < theirs.get_array().size(); ++at)
            compare(ours.at(at), theirs.at(at), formatted("{}[{}]", place, at), tolerance, found);
    } else if (theirs.is_object() && ours.is_number()) { // a peak that rounding decides between tied keys
        const auto value = ours.to_number<double>();
        same =
            theirs.at("low").to_number<double>() <= value && value <= theirs.at("high").to_number<double>();
    } else if (theirs.is_number() && ours.is_number()) {
        const auto expected = theirs.to_number<double>();
        const double scale =
            place.starts_with(".anchored.attention") ? expected : std::max(1.0, std::abs(expected));
        same = std::abs(ours.to_number<double>() - expected) <= tolerance * scale;
    } else {
        same = ours == theirs;
    }
    if (!same)
        found << QString::fromStdString(
            formatted("{} is {}, not {}", place, toJsonText(ours), toJsonText(theirs)));
}

} // namespace

ModelFacts factsIn(const std::filesystem::path& path)
{
    return describeModel(ModelSource({path}, {}, Need::Config).config()).facts;
}

Model modelIn(const std::filesystem::path& folder, const EngineOptions& options)
{
    ModelSource source({folder});
    const Checkpoint& tensors = source.tensors({});
    return {source.config(), tensors, options};
}

ProfileRequest oracleRequest(const std::filesystem::path& folder)
{
    return {.model = {folder.string()},
            .input = {.kind = InputKind::TokenIds, .files = {folder / "ids.txt"}},
            .engine = {.device = Device::Cpu},
            .curvesOnly = true};
}

Input oracleInput(const std::filesystem::path& folder, const std::filesystem::path& model)
{
    ModelSource source({model.empty() ? folder : model});
    return ProfileRun(source, oracleRequest(folder), {}).input({});
}

std::vector<float> allLogits(Model& model, const Input& input, const Intervention* intervention)
{
    std::vector<std::int32_t> vocabulary(model.facts().vocabulary);
    std::iota(vocabulary.begin(), vocabulary.end(), 0);
    Pass pass;
    for (std::size_t first = 0; first < input.ids.size(); first += input.length) {
        Sequence& sequence = pass.sequences.emplace_back(std::span(input.ids).subspan(first, input.length));
        sequence.intervention = intervention;
        for (int position = 0; position < input.length; ++position)
            sequence.logitRequests.push_back({position, vocabulary});
    }
    std::vector<float> logits;
    for (const std::vector<NextToken>& sequence : model.run(pass)) {
        for (const NextToken& prediction : sequence)
            logits.insert(logits.end(), prediction.logits.begin(), prediction.logits.end());
    }
    return logits;
}

double largestDifference(const std::vector<float>& ours, const std::vector<float>& theirs)
{
    double largest = ours.size() == theirs.size() ? 0 : INFINITY;
    for (std::size_t at = 0; at < std::min(ours.size(), theirs.size()); ++at) {
        const double difference = std::abs(ours[at] - theirs[at]);
        largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
    return largest;
}

QString mismatch(const ModelReference& model, const std::filesystem::path& folder)
try {
    constexpr double tolerance = 1e-4;
    ProfileRequest request = oracleRequest(folder);
    request.model = model;
    const Profile profile = profileModel(request);
    if (const double error = curveError(profile, folder); error > tolerance)
        return QString("the curves are off by %1").arg(error);
    const auto outputs = openSafetensors(folder / "outputs.dat").tensors;
    if (!outputs.contains("logits"))
        return {};
    ModelSource source(model);
    Model loaded(source.config(), source.tensors({}), request.engine);
    const std::vector<float> theirs = readFloats(outputs.at("logits"));
    const double error = largestDifference(allLogits(loaded, profile.input), theirs);
    // Rounding grows with the values, and a recurrence carries it along.
    return error > tolerance * largestDifference(theirs, std::vector<float>(theirs.size()))
               ? QString("the logits are off by %1").arg(error)
               : QString();
} catch (const Error& failure) {
    return failure.what();
}

double curveError(const Profile& profile, const std::filesystem::path& folder)
{
    const std::string bytes = readFile(folder / "curves.bin", limits::importBytes);
    std::vector<float> reference(bytes.size() / sizeof(float));
    std::memcpy(reference.data(), bytes.data(), bytes.size());
    double worst = 0;
    std::size_t at = 0;
    for (const LayerCurves& layer : profile.layers) {
        for (const float ours : layer.pairs) {
            const double expected = reference.at(at++);
            const double excess = std::abs(ours - expected) - 1e-9;
            if (std::isnan(excess))
                return INFINITY;
            worst = std::max(worst, excess > 0 ? excess / expected : 0);
        }
    }
    return at == reference.size() ? worst : INFINITY;
}

QStringList differences(const Profile& profile, const std::filesystem::path& folder, double tolerance)
{
    const Analysis analysis = Analyzer(std::make_shared<Profile>(profile)).fit();
    const json::value ours = parseJson(toJsonText(profileJson(profile, analysis)), "our result");
    QStringList found;
    compare(ours, readJson(folder / "reference.json", limits::importBytes), "", tolerance, found);
    return found;
}

} // namespace ga::test
