#pragma once

#include <CLI/App.hpp>

#include <string>
#include <vector>

/// All that draws is in a plugin, app/drawing/, so that the other commands load neither QtGui nor QtWidgets.
namespace ga::app {

extern "C" {
/// Each is a Command::Define.
void gammaAtlasDefineFigure(CLI::App& command);
void gammaAtlasDefineReport(CLI::App& command);
/// Opens the window on these profiles or folders, and returns the exit status when it closes.
int gammaAtlasRunWindow(const std::vector<std::string>& paths);
}

/// gammaAtlasRunWindow(), once the plugin is loaded.
int runWindow(const std::vector<std::string>& paths);

} // namespace ga::app
