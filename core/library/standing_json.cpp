#include "core/library/standing_json.h"

#include "core/library/standing.h"
#include "core/profile/output.h"

namespace ga {

json::value standingJson(const Standing& standing)
{
    if (standing.others.empty())
        return nullptr;
    json::array others;
    for (const auto& [name, gamma] : standing.others)
        others.emplace_back(json::object{{"name", name}, {"gamma", gamma}});
    return {{"among", standing.amongPublished ? "published" : "measured"},
            {"gamma", standing.gamma},
            {"ci", intervalJson(standing.ci)},
            {"range", json::array{standing.range.low, standing.range.high}},
            {"sequences", standing.sequences},
            {"others", std::move(others)},
            {"meaning", standing.sentence}};
}

} // namespace ga
