#include "app/command.h"
#include "app/console.h"
#include "app/run_options.h"
#include "core/corpus/documents.h"
#include "core/source/model_source.h"

namespace ga::app::tokenize_command {
namespace {

struct Options {
    ModelReference model;
    InputRequest input;
};

void run(const Options& options)
{
    const Job job = consoleJob();
    const TextFormat format = textFormatOf(options.model, job);
    DocumentReader documents(options.input.files, job, options.input.textField,
                             options.input.plainChat ? ChatWriter::plain() : ChatWriter(format));
    const std::string text = readDocuments(documents);
    printNotes(format.notes);
    printNotes(documents.notes());
    std::string line;
    for (const std::int32_t id : format.tokenizer->encode(text))
        line.append(line.empty() ? "" : " ").append(std::to_string(id));
    printLine(line);
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    addModelOptions(command, options->model)->required();
    addTextOptions(command, options->input)->required();
    command.callback([options] { run(*options); });
}

const Command tokenize(Command::Group::Measure, "tokenize",
                       "Print a text's token ids on one line, with no special tokens added",
                       "tokenize openai-community/gpt2 --text chapter.txt", define);

} // namespace
} // namespace ga::app::tokenize_command
