#include "tests/support/lost.h"

#include "core/base/format.h"

#include <cmath>

namespace ga::test {

std::string lost(const json::value& then, const json::value& now, const std::string& place)
{
    // These are conclusions: a phase follows the interval that is shown now, and the words are today's.
    if (place.ends_with("/phase") || place == "/meaning")
        return {};
    std::string found;
    if (then.is_object() && now.is_object()) {
        for (const auto& [key, value] : then.get_object()) {
            const json::value* same = now.get_object().if_contains(key);
            const std::string inner = formatted("{}/{}", place, std::string_view(key));
            if (found.empty())
                found = same ? lost(value, *same, inner) : formatted("{} is gone", inner);
        }
    } else if (then.is_array() && now.is_array() && then.get_array().size() == now.get_array().size()) {
        for (std::size_t index = 0; index < then.get_array().size() && found.empty(); ++index)
            found = lost(then.at(index), now.at(index), formatted("{}/{}", place, index));
    } else if (then.is_number() && now.is_number()
                   ? std::abs(then.to_number<double>() - now.to_number<double>()) > 1e-9
                   : then != now) {
        found = formatted("{} was {}, and is {}", place, toJsonText(then), toJsonText(now));
    }
    return found;
}

} // namespace ga::test
