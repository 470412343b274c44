#include "app/command.h"

#include <algorithm>
#include <string_view>

namespace ga::app {
namespace {

std::vector<const Command*>& registered()
{
    static std::vector<const Command*> list;
    return list;
}

} // namespace

Command::Command(Group group, const char* name, const char* summary, const char* example, Define define)
    : group(group), name(name), summary(summary), example(example), define(std::move(define))
{
    const auto placeOf = [](const Command* command) {
        return std::pair(command->group, std::string_view(command->name));
    };
    registered().insert(std::ranges::upper_bound(registered(), placeOf(this), {}, placeOf), this);
}

const std::vector<const Command*>& commands()
{
    return registered();
}

} // namespace ga::app
