#include "app/command.h"
#include "app/console.h"
#include "core/base/format.h"
#include "core/batch/model_list.h"
#include "core/profile/profile_metadata.h"
#include "core/source/stores/local_models.h"

namespace ga::app::models_command {
namespace {

void printJson(const std::vector<LocalModel>& models)
{
    json::array list;
    for (const LocalModel& model : models)
        list.emplace_back(json::object{{"name", nameOf(model.reference)},
                                       {"store", nameOf(model.store)},
                                       {"bytes", model.bytes},
                                       {"supported", model.problem.empty()},
                                       {"reason", textOrNull(model.problem)}});
    printLine(storedJsonText(json::object{{"models", std::move(list)}}));
}

void printTable(const std::vector<LocalModel>& models)
{
    if (models.empty()) {
        printLine("There is no model in the Hugging Face cache, Ollama or LM Studio. To download a small one "
                  "and profile it:\n"
                  "  gamma-atlas profile openai-community/gpt2");
        return;
    }
    const auto row = [](std::string_view store, std::string_view size, std::string_view usable,
                        std::string_view name) {
        printLine(oneLine(formatted("{:<12}  {:>8}  {:<7}  {}", store, size, usable, name)));
    };
    row("Store", "Size", "Profile", "Model");
    for (const LocalModel& model : models) {
        row(titleOf(model.store), formatBytes(model.bytes), model.problem.empty() ? "yes" : "no",
            nameOf(model.reference));
        if (!model.problem.empty())
            row("", "", "", "  " + model.problem.substr(0, model.problem.find(" These are: ")));
    }
}

void define(CLI::App& command)
{
    const CLI::Option* asJson = command.add_flag("--json", "Print JSON");
    command.callback([asJson] { (*asJson ? printJson : printTable)(localModels()); });
}

const Command models(Command::Group::Measure, "models",
                     "List the models on this machine: in the Hugging Face cache, Ollama and LM Studio",
                     "models --json", define);

} // namespace
} // namespace ga::app::models_command
