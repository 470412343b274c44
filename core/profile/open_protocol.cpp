#include "core/profile/open_protocol.h"

#include "core/base/error.h"

namespace ga {
namespace {

/// The first setting of the request that the protocol fixes; empty if it has none.
std::string_view departureOf(const ProfileRequest& request)
{
    const InputRequest& input = request.input;
    const std::pair<bool, std::string_view> settings[] = {
        {!input.files.empty() || input.kind == InputKind::TokenIds, "text"},
        {input.length.has_value(), "length"},
        {input.sequences.has_value(), "number of sequences"},
        {input.seed != 0, "seed"},
        {input.bos != Bos::Auto, "BOS token"},
        {request.engine.precision != Precision::Fp32, "precision"},
        {request.anchorWidth != Anchors::defaultWidth, "anchor width"},
        {request.sinks != Sinks::All, "rule for sinks"}};
    for (const auto& [given, name] : settings) {
        if (given)
            return name;
    }
    return {};
}

} // namespace

bool followsOpenProtocol(const ProfileRequest& request)
{
    return request.input.preset != Preset::Thorough && departureOf(request).empty();
}

void checkOpenProtocol(const ProfileRequest& request)
{
    if (const std::string_view name = departureOf(request);
        !name.empty() && request.input.preset == Preset::Atlas)
        fail("the atlas preset fixes the {}, so that its runs can be compared. Leave that out, or choose "
             "another preset.",
             name);
}

} // namespace ga
