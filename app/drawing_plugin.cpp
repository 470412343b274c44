#include "app/drawing_plugin.h"

#include "app/command.h"
#include "core/base/plugin.h"

namespace ga::app {
namespace {

template <typename Function>
Function& drawingFunction(const char* name)
{
    return pluginFunction<Function>("drawing", name, "the window and the figures need Qt Widgets");
}

Command::Define definedBy(const char* name)
{
    return [name](CLI::App& command) { drawingFunction<void(CLI::App&)>(name)(command); };
}

const Command figure(Command::Group::Share, "figure",
                     "Write a figure as PDF, SVG or PNG, or its numbers as CSV",
                     "figure field gpt2.safetensors --size column --out field.pdf",
                     definedBy("gammaAtlasDefineFigure"));

const Command report(Command::Group::Share, "report",
                     "Write one self-contained web page, for someone who lacks the program",
                     "report diff.json series.json --out report.html", definedBy("gammaAtlasDefineReport"));

} // namespace

int runWindow(const std::vector<std::string>& paths)
{
    return drawingFunction<decltype(gammaAtlasRunWindow)>("gammaAtlasRunWindow")(paths);
}

} // namespace ga::app
