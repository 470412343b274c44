#include "core/tokenizer/steps/stages.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/base/limits.h"

namespace ga::text {

std::vector<JsonView> stepsOf(const JsonView& stage, std::string_view listKey)
{
    if (!stage)
        return {};
    if (stage["type"].text() != "Sequence")
        return {stage};
    const JsonView list = stage[listKey];
    const auto checkCount = [&](std::size_t count) {
        if (count > limits::tokenizerSteps)
            list.reject(formatted("is past the limit of {} steps", limits::tokenizerSteps));
    };
    checkCount(list.array().size());
    std::vector<JsonView> steps;
    for (const JsonView& item : list.items()) {
        const std::vector<JsonView> inner = stepsOf(item, listKey);
        steps.insert(steps.end(), inner.begin(), inner.end());
        checkCount(steps.size());
    }
    return steps;
}

void refuseType(const JsonView& step)
{
    step.reject(formatted("is of the type {}, which is not supported. Use random tokens or token ids",
                          toJsonText(step["type"].raw())));
}

} // namespace ga::text
