#pragma once

#include <QProcessEnvironment>
#include <QString>
#include <QStringList>

namespace ga::test {

struct Outcome {
    int status = -1;
    QString out;
    QString err;
};

/// The built gamma-atlas executable.
QString programPath();
/// Runs gamma-atlas with no display, and with `variables` added to the environment.
Outcome runProgram(const QStringList& arguments, const QProcessEnvironment& variables = {});

/// Runs it in the same way, and returns the most memory that it held. A failure throws.
double peakBytesOf(const QStringList& arguments, const QProcessEnvironment& variables = {});

} // namespace ga::test
