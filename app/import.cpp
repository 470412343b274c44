#include "app/command.h"
#include "app/console.h"
#include "core/base/format.h"
#include "core/library/intake.h"

namespace ga::app::import_command {
namespace {

void run(const std::vector<std::string>& files)
{
    // One bad file leaves the library as it was.
    for (const std::string& file : files)
        checkAddable(file);
    Intake intake(libraryFolder());
    for (const std::string& file : files) {
        std::vector<std::string> notes;
        const LibraryEntry entry = intake.add(file, notes);
        printNotes(notes);
        const std::size_t count = entry.measurements.size();
        printLine(oneLine(formatted("{}: {} measurement{}{} in {}", entry.title, count, count == 1 ? "" : "s",
                                    entry.kind == EntryKind::ImportedField ? " and a γ-field" : "",
                                    entry.file.string())));
    }
}

void define(CLI::App& command)
{
    const auto files = std::make_shared<std::vector<std::string>>();
    command
        .add_option(
            "FILE", *files,
            "CSV tables with the columns model and gamma, result or γ-field files of the atlas author's "
            "tool, or profiles")
        ->required();
    command.callback([files] { run(*files); });
}

const Command importCommand(Command::Group::Atlas, "import",
                            "Add measurements made elsewhere to your library",
                            "import runs.csv gpt2_random.json", define);

} // namespace
} // namespace ga::app::import_command
