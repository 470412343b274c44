#include "tests/support/program.h"

#include "tests/support/paths.h"

#include <QProcess>

namespace ga::test {

QString programPath()
{
    return QString::fromStdString(buildFolder() / "bin/gamma-atlas");
}

Outcome runProgram(const QStringList& arguments, const QProcessEnvironment& variables)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    environment.insert(variables);

    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(programPath(), arguments);
    process.waitForFinished(-1);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

} // namespace ga::test
