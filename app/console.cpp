#include "app/console.h"

#include "core/base/error.h"
#include "core/base/system.h"

#include <algorithm>
#include <chrono>
#include <iostream>

namespace ga::app {
namespace {

bool progressShown = false;

void clearProgress()
{
    if (progressShown)
        std::cerr << "\r\033[K";
    progressShown = false;
}

/// A terminal would obey a control character. This form of it also stays valid inside JSON.
std::string withControlsShown(std::string_view text)
{
    std::string shown;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = [&] { return static_cast<unsigned char>(text[at]); };
        const bool high = byte() == 0xC2 && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
        at += high ? 1 : 0;
        if (high || byte() == 0x7F || (byte() < ' ' && byte() != '\n' && byte() != '\t'))
            shown += formatted("\\u{:04x}", byte());
        else
            shown += text[at];
    }
    return shown;
}

} // namespace

std::string oneLine(std::string_view text)
{
    std::string line(text);
    std::ranges::replace_if(line, [](unsigned char byte) { return std::isspace(byte) != 0; }, ' ');
    return withControlsShown(line);
}

void printLine(std::string_view text)
{
    clearProgress();
    if (!(std::cout << withControlsShown(text) << '\n' << std::flush))
        fail("the result cannot be written to standard output. Check the free space.");
}

void printNotes(const std::vector<std::string>& notes)
{
    clearProgress();
    for (const std::string& note : notes)
        std::cerr << "note: " << oneLine(note) << '\n';
}

void printError(std::string_view message)
{
    clearProgress();
    std::cerr << "error: " << oneLine(message) << '\n';
}

Job consoleJob()
{
    using namespace std::chrono;
    const bool terminal = os::errorsGoToTerminal();
    return {{}, [terminal, last = steady_clock::now()](const Progress& progress) mutable {
                if (progress.finding) {
                    clearProgress();
                    std::cerr << oneLine(progress.stage) << '\n';
                    return;
                }
                if (steady_clock::now() - last < (terminal ? 100ms : 3000ms))
                    return;
                last = steady_clock::now();
                clearProgress();
                std::cerr << formatted("{:3.0f}% {}", 100 * progress.fraction, oneLine(progress.stage))
                          << (terminal ? "" : "\n");
                progressShown = terminal;
            }};
}

std::string withRemedy(const std::string& cause, const std::optional<Remedy>& remedy)
{
    if (!remedy)
        return cause;
    constexpr std::string_view flags[] = {"--base",       "--tokenizer",  "--text-field", "--per-document",
                                          "--bos",        "--revisions",  "--text",       "--token-ids",
                                          "--plain-chat", "--no-template"};
    const std::string_view flag = flags[static_cast<int>(remedy->setting)];
    return remedy->wanted.empty() ? formatted("{} Leave {} out.", cause, flag)
                                  : formatted("{} Give {} with {}.", cause, remedy->wanted, flag);
}

} // namespace ga::app
