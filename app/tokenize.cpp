#include "app/command.h"
#include "app/console.h"
#include "app/run_options.h"
#include "core/corpus/documents.h"
#include "core/hub/hub.h"
#include "core/tokenizer/tokenizer.h"

namespace ga::app {
namespace {

struct Options {
    ModelReference model;
    std::vector<std::string> files;
};

void run(const Options& options)
{
    const std::string text = readDocuments({options.files.begin(), options.files.end()});
    // A folder of tokenizer files alone will do, so no config is read.
    const auto tokenizer = loadTokenizer(locateModel(options.model, Need::Tokenizer, consoleJob()).folder);
    std::string line;
    for (const std::int32_t id : tokenizer->encode(text))
        line.append(line.empty() ? "" : " ").append(std::to_string(id));
    printLine(line);
}

void define(CLI::App& command)
{
    const auto options = std::make_shared<Options>();
    addModelOptions(command, options->model)->required();
    command.add_option("--text", options->files, "Text files, JSON Lines files, or folders of them")
        ->type_name("FILE")
        ->required();
    command.callback([options] { run(*options); });
}

const Command tokenize("tokenize", "Print a text's token ids on one line, with no special tokens added",
                       "tokenize openai-community/gpt2 --text chapter.txt", define);

} // namespace
} // namespace ga::app
