#include "app/drawing/window.h"

#include "app/command.h"
#include "app/console.h"
#include "app/drawing_plugin.h"
#include "core/base/format.h"
#include "ui/shell/main_window.h"

#include <QApplication>

#include <cstdlib>

namespace ga::app {

namespace {

std::string noDisplay()
{
    std::string names;
    for (const Command* command : commands())
        names += formatted("{}{}", names.empty() ? "" : ", ", command->name);
    return formatted("there is no display to open the window on. These commands need none: {}. See --help.",
                     names);
}

/// Qt aborts if the display that the environment names cannot be opened, after advice for developers.
void exitInsteadOfAborting(QtMsgType type, const QMessageLogContext&, const QString&)
{
    if (type != QtFatalMsg)
        return;
    printError(noDisplay());
    std::_Exit(EXIT_FAILURE);
}

} // namespace

void withoutDisplay(const std::function<void()>& draw)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    int argumentCount = 1;
    std::string name = "gamma-atlas";
    std::array<char*, 2> arguments{name.data(), nullptr};
    const QApplication application(argumentCount, arguments.data());
    draw();
}

int gammaAtlasRunWindow(const std::vector<std::string>& paths)
{
    std::string name = "gamma-atlas";
    char* argument = name.data();
    int count = 1;
    const QtMessageHandler usual = qInstallMessageHandler(exitInsteadOfAborting);
    const QApplication application(count, &argument);
    qInstallMessageHandler(usual);
    QApplication::setOrganizationName("gamma-atlas");
    QApplication::setDesktopFileName("gamma-atlas");

    QStringList arguments;
    for (const std::string& path : paths)
        arguments << QString::fromStdString(path);
    ui::MainWindow window;
    window.show();
    window.workspace().open(arguments);
    return QApplication::exec();
}

} // namespace ga::app
