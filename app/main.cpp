#include "app/command.h"
#include "app/console.h"
#include "app/drawing_plugin.h"
#include "core/base/error.h"
#include "core/io/version.h"

#include <QCoreApplication>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace {

using namespace ga;

constexpr int failureStatus = 1;
constexpr int usageStatus = 2;

/// A first word that is neither a command nor anything like a path is taken for a mistyped command.
void rejectMistypedCommand(const std::vector<std::string>& paths)
{
    if (!paths.empty() && paths[0].find_first_of("./") == std::string::npos &&
        !std::filesystem::exists(paths[0]))
        throw CLI::ValidationError(formatted("\"{}\" is neither a command nor a file", paths[0]));
}

int run(int argc, char** argv)
{
    CLI::App program("Gamma Atlas measures how a transformer's attention falls off with distance.\n"
                     "With no command it opens the window.",
                     "gamma-atlas");
    program.set_version_flag("--version", formatted("gamma-atlas {}", programVersion()));
    program.footer("Example:\n  gamma-atlas profile openai-community/gpt2 --add");
    program.require_subcommand(0, 1);
    std::vector<std::string> paths;
    program.add_option("PROFILE", paths, "Profiles, or folders of them, to open in the window");
    const auto isCommand = [](std::string_view word) {
        return std::ranges::count(app::commands(), word, &app::Command::name) > 0;
    };
    char** const chosen = std::find_if(argv + 1, argv + argc, isCommand);
    for (const app::Command* command : app::commands()) {
        CLI::App* subcommand = program.add_subcommand(command->name, command->summary);
        constexpr std::array groups{"BROWSE THE ATLAS", "MEASURE A MODEL",       "ITS HEADS", "ITS CONTEXT",
                                    "ITS CACHE",        "WHAT TRAINING CHANGED", "EXPORT"};
        subcommand->group(groups[static_cast<int>(command->group)]);
        subcommand->footer(formatted("Example:\n  gamma-atlas {}", command->example));
        // Defining them all would take a third of a start, and load what draws.
        if (chosen != argv + argc && std::string_view(*chosen) == command->name)
            command->define(*subcommand);
    }

    try {
        program.parse(argc, argv);
        if (!program.get_subcommands().empty())
            return 0;
        rejectMistypedCommand(paths);
    } catch (const CLI::Success& request) {
        return program.exit(request);
    } catch (const CLI::ParseError& problem) {
        app::printError(formatted("{}. See --help.", problem.what()));
        return usageStatus;
    }
    return app::runWindow(paths);
}

} // namespace

int main(int argc, char** argv)
{
    std::signal(SIGXFSZ,
                SIG_IGN); // a limit on file size then fails the write, and the result can be saved elsewhere
    QCoreApplication::setApplicationName("gamma-atlas");
    try {
        return run(argc, argv);
    } catch (const std::exception& failure) {
        const Error error = asError(failure);
        app::printError(app::withRemedy(error.cause(), error.remedy()));
    }
    return failureStatus;
}
