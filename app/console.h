#pragma once

#include "core/base/error.h"
#include "core/base/job.h"

#include <string>
#include <string_view>
#include <vector>

/// Results go to stdout, and everything else to stderr.
namespace ga::app {

/// Control characters become spaces: those of an untrusted file must not reach the terminal.
std::string oneLine(std::string_view text);

/// Writes `text` and a line end to stdout.
void printLine(std::string_view text);
/// Writes "note: …" lines to stderr.
void printNotes(const std::vector<std::string>& notes);
/// Writes one "error: …" line to stderr.
void printError(std::string_view message);

/// A job that shows its progress on stderr: in place on a terminal, and otherwise a line every few seconds.
Job consoleJob();

/// A failure's cause, and what to do about it in terms of flags.
std::string withRemedy(const std::string& cause, const std::optional<Remedy>& remedy);

} // namespace ga::app
