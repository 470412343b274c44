#include "tests/support/program.h"

#include "core/base/error.h"
#include "tests/support/paths.h"

#include <QProcess>

namespace ga::test {

namespace {

Outcome runWithoutDisplay(const QString& program, const QStringList& arguments,
                          const QProcessEnvironment& variables)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    environment.insert(variables);

    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(program, arguments);
    process.waitForFinished(-1);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

} // namespace

QString programPath()
{
    return QString::fromStdString(buildFolder() / "bin/gamma-atlas");
}

Outcome runProgram(const QStringList& arguments, const QProcessEnvironment& variables)
{
    return runWithoutDisplay(programPath(), arguments, variables);
}

QString succeed(const QString& line)
{
    const Outcome outcome = runProgram(line.split(' '));
    if (outcome.status != 0)
        fail("{}: {}", line.toStdString(), outcome.err.toStdString());
    return outcome.out;
}

json::value printedBy(const QString& line)
{
    return parseJson(succeed(line + " --json").toStdString(), "stdout");
}

QString refusalOf(const QString& line)
{
    const Outcome outcome = runProgram(line.split(' '));
    return outcome.status == 1 ? outcome.err : "";
}

double peakBytesOf(const QStringList& arguments, const QProcessEnvironment& variables)
{
    // A child's peak starts from its parent's, so the parent must be smaller than a test program.
    const QString script = "import resource, subprocess, sys\n"
                           "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
                           "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    const Outcome outcome = runWithoutDisplay(
        oraclePython().c_str(), QStringList{"-c", script, programPath()} + arguments, variables);
    if (outcome.status != 0)
        fail("{}", outcome.err.toStdString());
    return 1024 * outcome.out.toDouble();
}

} // namespace ga::test
