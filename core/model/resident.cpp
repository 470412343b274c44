#include "core/model/resident.h"

#include "core/base/format.h"

namespace ga {

std::shared_ptr<const Linear> ResidentWeights::get(int layer, const Projection& projection,
                                                   const std::function<std::unique_ptr<Linear>()>& make)
{
    const std::string key =
        formatted("{} {} {} {} {} {} {} {} {} {}", layer, projection.name, projection.first,
                  projection.outputs, projection.run, projection.period, projection.inputsBefore,
                  projection.inputs, projection.bias, projection.scale);
    if (const auto found = m_kept.find(key); found != m_kept.end())
        return found->second;
    std::shared_ptr<const Linear> linear = make();
    if (const std::uint64_t bytes = sizeof(float) * projection.weights(); bytes <= m_room) {
        m_room -= bytes;
        m_kept.emplace(key, linear);
    }
    return linear;
}

} // namespace ga
