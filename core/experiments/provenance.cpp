#include "core/experiments/provenance.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/version.h"
#include "core/model/model.h"
#include "core/profile/wording.h"

#include <QDateTime>

#include <algorithm>

namespace ga {

Provenance startProvenance(std::uint64_t seed)
{
    return {.seed = seed,
            .programVersion = std::string(programVersion()),
            .created = QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString()};
}

Provenance provenanceOf(const Model& model, const ModelIdentity& identity, std::uint64_t seed)
{
    Provenance provenance = startProvenance(seed);
    provenance.model = identity;
    provenance.device = model.device();
    provenance.precision = model.precision();
    provenance.notes = model.notes();
    return provenance;
}

Provenance provenanceOf(const Profile& profile)
{
    const ModelIdentity& model = profile.identity;
    return {.model = {model.name, model.source, model.revision, model.commit},
            .input = formatted("{}: {}", describeInput(profile.input), profile.input.description),
            .seed = profile.input.seed,
            .device = profile.run.device,
            .precision = profile.run.precision,
            .programVersion = profile.run.programVersion,
            .created = profile.run.created,
            .notes = profile.notes};
}

ModelFacts causalModelFacts(const ModelReference& model, const Job& job)
{
    const ModelLocation location = locateModel(model, Need::Config, job);
    ModelFacts facts = readModelFacts(location.folder);
    if (facts.encoder)
        fail("{}: this is an encoder, and the experiment needs the next token. Use a causal model.",
             location.name);
    return facts;
}

template <typename Number>
std::vector<Number> checkedSettings(std::vector<Number> values, std::string_view noun, Number low,
                                    Number high)
{
    for (const Number value : values) {
        if (!(value >= low && value <= high))
            fail("a {} of {} cannot be used. Choose from {} to {}.", noun, value, low, high);
    }
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (values.size() > limits::experimentSettings)
        fail("{} {}s are past the limit of {}. Use fewer.", values.size(), noun, limits::experimentSettings);
    return values;
}

template std::vector<int> checkedSettings(std::vector<int>, std::string_view, int, int);
template std::vector<double> checkedSettings(std::vector<double>, std::string_view, double, double);

} // namespace ga
