#include "app/run_options.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <CLI/App.hpp>
#include <CLI/ExtraValidators.hpp>

#include <charconv>
#include <cmath>

namespace ga::app {
namespace {

/// An option that takes one of some names, in any letter case. The first is the default.
template <typename Value>
void addChoice(CLI::App& command, const char* flag, const char* help, Value& target,
               const std::vector<std::pair<std::string, Value>>& choices)
{
    std::vector<std::string> names;
    names.reserve(choices.size());
    for (const auto& [name, value] : choices)
        names.push_back(name);
    const auto choose = [&target, choices, names](const std::string& name) {
        target = choices[std::ranges::find(names, name) - names.begin()].second;
    };
    command.add_option_function<std::string>(flag, choose, help)
        ->transform(CLI::IsMember(names, CLI::ignore_case))
        ->default_str(names.front());
}

template <typename Number>
bool parses(const std::string& text, Number& number)
{
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

} // namespace

CLI::Option* addModelOptions(CLI::App& command, ModelReference& model)
{
    CLI::Option* option = command.add_option("MODEL", model.model,
                                             "A model's or an adapter's folder, a GGUF file, a Hugging Face "
                                             "id such as owner/repo or owner/repo:Q4_K_M, or ollama:NAME");
    command.add_option("--revision", model.revision, "A branch, tag or commit of a Hugging Face id");
    addModelPartOptions(command, model);
    return option;
}

void addModelPartOptions(CLI::App& command, ModelReference& model)
{
    command
        .add_option("--base", model.base,
                    "The model to merge an adapter onto; by default the one that it names")
        ->type_name("MODEL");
    command.add_option("--tokenizer", model.tokenizer, "Use this model's tokenizer")->type_name("MODEL");
    command.add_flag("--stream", model.stream, "Read weights from the Hub as they are needed, and keep none");
}

CLI::Option* addTextOptions(CLI::App& command, InputRequest& input)
{
    CLI::Option* text =
        command
            .add_option_function<std::vector<std::string>>(
                "--text", [&input](const auto& files) { input.files = {files.begin(), files.end()}; },
                "Text files or data sets (JSON, CSV, Parquet, Arrow), or folders of them")
            ->type_name("FILE");
    command
        .add_option("--text-field", input.textField,
                    "The field of each record that holds its text or its conversation")
        ->type_name("NAME")
        ->needs(text);
    command
        .add_flag("--plain-chat", input.plainChat,
                  "Write conversations as \"role: text\" lines, not with the chat template")
        ->needs(text);
    return text;
}

void addFramingOptions(CLI::App& command, InputRequest& input)
{
    command
        .add_flag("--per-document", input.perDocument,
                  "Each sequence is the start of one document or conversation")
        ->needs("--text");
    addChoice(command, "--bos",
              "Whether each sequence starts with the BOS token; auto does as the model's files say",
              input.bos, {{"auto", Bos::Auto}, {"on", Bos::On}, {"off", Bos::Off}});
}

void addSourceOptions(CLI::App& command, InputRequest& input)
{
    CLI::Option* text = addTextOptions(command, input);
    text->description(text->get_description() + "; by default the built-in documents");
    addFramingOptions(command, input);
    CLI::Option* random = command.add_flag_callback(
        "--random", [&input] { input.kind = InputKind::Random; }, "Seeded random tokens");
    CLI::Option* ids = command.add_option_function<std::string>(
        "--token-ids",
        [&input](const std::string& file) {
            input.kind = InputKind::TokenIds;
            input.files = {file};
        },
        "Token ids, one sequence a line");
    text->excludes(random)->excludes(ids);
    ids->type_name("FILE")->excludes(random)->excludes("--bos");
}

void addShapeOptions(CLI::App& command, InputRequest& input)
{
    addChoice(command, "--preset",
              "Sequences × tokens, within the training length: quick 4 × 512, standard 4 × 2065, thorough 32 "
              "× 2065. atlas is the whole open protocol, 16 × 2065",
              input.preset,
              {{"standard", Preset::Standard},
               {"quick", Preset::Quick},
               {"thorough", Preset::Thorough},
               {"atlas", Preset::Atlas}});
    command.add_option("--length", input.length, "Tokens in each sequence, in place of the preset's")
        ->check(CLI::Range(1, limits::sequenceLength));
    command.add_option("--sequences", input.sequences, "How many sequences, in place of the preset's")
        ->check(CLI::Range(1, limits::sequences));
    addSeedOption(command, input.seed);
}

void addSeedOption(CLI::App& command, std::uint64_t& seed)
{
    const auto take = [&seed](const std::string& text) {
        if (!parses(text, seed))
            throw CLI::ValidationError("--seed", "it must be a whole number from 0 to 2^64 - 1");
    };
    command.add_option_function<std::string>("--seed", take, "The seed of all random draws")
        ->type_name("UINT")
        ->default_str(std::to_string(seed));
}

void addMethodOptions(CLI::App& command, ProfileRequest& request)
{
    addChoice(command, "--sinks", "Keep every sink out of the curves, or as a control only the first token",
              request.sinks, {{"all", Sinks::All}, {"first", Sinks::First}});
    command
        .add_option("--anchor-width", request.anchorWidth,
                    "Keys that the anchored curve averages; 1 is the atlas's protocol")
        ->check(CLI::Range(1, Anchors::maxWidth))
        ->capture_default_str();
}

void addEngineOptions(CLI::App& command, EngineOptions& engine)
{
    addChoice(command, "--device", "Where to run; reference is the slow libtorch path that checks the others",
              engine.device,
              {{"auto", Device::Auto},
               {"cpu", Device::Cpu},
               {"cuda", Device::Cuda},
               {"reference", Device::Reference}});
    addChoice(command, "--precision", "Of the products; softmax and statistics are always fp32",
              engine.precision,
              {{"fp32", Precision::Fp32}, {"bf16", Precision::Bf16}, {"int8", Precision::Int8}});
    command.add_option("--threads", engine.threads, "How many threads; by default one for each core")
        ->check(CLI::Range(1, 1024));
    const auto limit = [&engine](double gigabytes) {
        engine.memory = static_cast<std::uint64_t>(std::clamp(gigabytes * 1e9, 1.0, 1e18));
    };
    command.add_option_function<double>("--memory", limit, "The most memory to use; by default what is free")
        ->type_name("GB")
        ->check(positive());
}

void addAudienceOption(CLI::App& command, Audience& audience)
{
    command.add_flag_callback(
        "--keep-tokens", [&audience] { audience = Audience::Owner; },
        "Keep your text's tokens and your paths in what is saved, for your eyes alone");
}

void checkUsage(const std::string& flag, const std::function<void()>& check)
{
    try {
        check();
    } catch (const Error& problem) {
        const std::string sentence = problem.what();
        throw CLI::ValidationError(flag, sentence.substr(0, sentence.rfind('.')));
    }
}

CLI::Validator positive()
{
    const auto problem = [](const std::string& text) {
        double number = 0;
        return parses(text, number) && std::isfinite(number) && number > 0
                   ? std::string()
                   : formatted("\"{}\" is not a number above 0", text);
    };
    return {problem, ""};
}

} // namespace ga::app
