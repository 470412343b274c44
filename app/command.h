#pragma once

#include <CLI/App.hpp>

#include <functional>
#include <string>
#include <vector>

/// Each command lives in its own file and registers itself with a `const Command` at namespace scope. The
/// file has a namespace of its own, as the folder is compiled as one.
namespace ga::app {

struct Command {
    /// Adds the command's options, and the callback that runs it.
    using Define = std::function<void(CLI::App& command)>;

    /// In the order of --help.
    enum class Group { Atlas, Measure, Heads, Context, Cache, Compare, Share };

    Command(Group group, const char* name, const char* summary, const char* example, Define define);

    Group group;

    const char* name;
    const char* summary;
    const char* example; ///< what follows "gamma-atlas "
    Define define;
};

/// Every command, by group and then by name.
const std::vector<const Command*>& commands();

} // namespace ga::app
