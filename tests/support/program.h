#pragma once

#include <QProcessEnvironment>
#include <QString>
#include <QStringList>

#include "core/base/json.h"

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

/// The same for a line that is split at its spaces. It returns what was printed, and a failure throws.
QString succeed(const QString& line);
/// The same with --json.
json::value printedBy(const QString& line);
/// The message of a line that fails with status 1; otherwise empty.
QString refusalOf(const QString& line);

/// Runs it in the same way, and returns the most memory that it held. A failure throws.
double peakBytesOf(const QStringList& arguments, const QProcessEnvironment& variables = {});

} // namespace ga::test
