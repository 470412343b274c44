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

    Command(const char* name, const char* summary, const char* example, Define define);

    const char* name;
    const char* summary;
    const char* example; ///< what follows "gamma-atlas "
    Define define;
};

/// Every command, by name.
const std::vector<const Command*>& commands();

} // namespace ga::app
