#pragma once

#include "core/base/json_fwd.h"
#include "core/profile/field.h"

#include <algorithm>
#include <span>

namespace ga {

struct HeadId {
    int layer = 0;
    int head = 0;

    auto operator<=>(const HeadId&) const = default;
};

/// Reads "5.5, 6.9". Fails on anything else, or on a head that comes twice.
std::vector<HeadId> parseHeads(const std::string& text);
/// "5.5, 6.9 and 7.2", or "5.5, 6.9 and 3 more" if there are more than `most`.
std::string headsText(std::span<const HeadId> heads, std::size_t most = 8);

json::array headsJson(std::span<const HeadId> heads);
std::vector<HeadId> headsFrom(const JsonView& list);
/// The items of a list that must have every head of a model once, layer by layer.
std::vector<std::pair<HeadId, JsonView>> everyHeadIn(const JsonView& list, int layers);

/// `heads` are all those of a model, in order, each with its `layer` and `head`.
template <typename Head, typename CellOf>
Field fieldOfHeads(const Quantity& quantity, int layers, const std::vector<Head>& heads, const CellOf& cellOf)
{
    Field field{quantity, layers, std::ranges::max_element(heads, {}, &Head::head)->head + 1, layers};
    field.cells.resize(static_cast<std::size_t>(layers) * field.heads);
    field.headsByLayer.resize(heads.size() < field.cells.size() ? layers : 0);
    for (const Head& head : heads) {
        field.cells[head.layer * field.heads + head.head] = cellOf(head);
        if (!field.headsByLayer.empty())
            ++field.headsByLayer[head.layer];
    }
    return field;
}

} // namespace ga
