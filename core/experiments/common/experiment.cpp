#include "core/experiments/common/experiment.h"

#include <algorithm>

namespace ga {
namespace {

std::vector<const Experiment*>& registered()
{
    static std::vector<const Experiment*> list;
    return list;
}

} // namespace

const Experiment& ExperimentResult::experimentWith(std::type_index result)
{
    const auto found = std::ranges::find(registered(), result, &Experiment::resultType);
    if (found == registered().end())
        throw std::bad_cast();
    return **found;
}

Experiment::Experiment(ExperimentWords words, std::type_index resultType)
    : m_words(std::move(words)), m_resultType(resultType)
{
    const auto placeOf = [](const Experiment* experiment) { return experiment->words().place; };
    registered().insert(std::ranges::upper_bound(registered(), m_words.place, {}, placeOf), this);
}

std::string Experiment::explain(const ExperimentResult& result) const
{
    const std::string rest = details(result);
    return answer(result) + (rest.empty() ? "" : ' ' + rest);
}

const std::vector<const Experiment*>& experiments()
{
    return registered();
}

const Experiment& experimentNamed(std::string_view name)
{
    const auto nameOf = [](const Experiment* one) -> std::string_view { return one->words().name; };
    return *registered().at(std::ranges::find(registered(), name, nameOf) - registered().begin());
}

} // namespace ga
