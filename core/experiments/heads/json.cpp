#include "core/base/limits.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/common/stored.h"
#include "core/experiments/heads/report.h"
#include "core/profile/profile_metadata.h"

namespace ga {

void writeHeads(json::object& root, const HeadsResult& result)
{
    root["layers"] = result.layers;
    root["threshold"] = result.threshold;
    json::array heads;
    for (const ScoredHead& head : result.heads) {
        json::object item{{"layer", head.layer}, {"head", head.head}};
        for (const Role role : allRoles)
            item[keyOf(role)] = std::min(head.score(role), 1.0);
        item["role"] = textOrNull(std::string(keyOf(head.role(result.threshold))));
        heads.emplace_back(std::move(item));
    }
    root["heads"] = std::move(heads);
}

HeadsResult readHeads(const JsonView& root)
{
    HeadsResult result{provenanceFrom(root), root["layers"].integer(1, limits::layers),
                       stored::share(root["threshold"])};
    for (const auto& [id, item] : everyHeadIn(root["heads"], result.layers)) {
        ScoredHead& head = result.heads.emplace_back(id.layer, id.head);
        for (std::size_t index = 0; index < allRoles.size(); ++index)
            head.scores[index] = stored::share(item[keyOf(allRoles[index])]);
    }
    return result;
}

} // namespace ga
