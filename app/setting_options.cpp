#include "app/setting_options.h"

#include "app/report.h"
#include "app/run_options.h"
#include "core/base/format.h"

#include <CLI/App.hpp>
#include <CLI/ExtraValidators.hpp>

namespace ga::app {
namespace {

template <typename Number>
CLI::Option* add(CLI::App& command, const Setting& setting, const ListValue<Number>& list)
{
    std::string defaults;
    for (const Number value : *list.values)
        defaults += formatted("{}{}", defaults.empty() ? "" : ",", value);
    return command.add_option(setting.flag, *list.values, setting.help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(positive())
        ->check(CLI::Range(list.low, list.high).description(""))
        ->type_name("X,Y,…")
        ->default_str(defaults);
}

CLI::Option* add(CLI::App& command, const Setting& setting, const WholeValue& whole)
{
    return command.add_option(setting.flag, *whole.value, setting.help)
        ->check(CLI::Range(whole.low, whole.high))
        ->default_str(*whole.value < whole.low ? "" : std::to_string(*whole.value));
}

CLI::Option* add(CLI::App& command, const Setting& setting, const ShareValue& share)
{
    CLI::Option* option = command.add_option(setting.flag, *share.value, setting.help);
    option->transform([](const std::string& text) {
        return text.ends_with('%') ? text.substr(0, text.size() - 1) + "e-2" : text;
    });
    if (!share.mayBeZero)
        option->check(positive());
    if (!setting.required && (share.mayBeZero || *share.value > 0))
        option->capture_default_str();
    return option->check(CLI::Range(0.0, 1.0));
}

CLI::Option* add(CLI::App& command, const Setting& setting, const AmountValue& amount)
{
    return command.add_option(setting.flag, *amount.value, setting.help)
        ->check(positive())
        ->type_name(amount.unit)
        ->default_str(*amount.value > 0 ? formatted("{}", *amount.value) : "");
}

CLI::Option* add(CLI::App& command, const Setting& setting, const SeedValue& seed)
{
    addSeedOption(command, *seed.value);
    return command.get_option(setting.flag);
}

CLI::Option* add(CLI::App& command, const Setting& setting, const SwitchValue& choice)
{
    CLI::Option* on = command.add_flag(setting.flag)->description(setting.help);
    command.add_flag_callback(
               choice.offFlag, [value = choice.on] { *value = false; }, choice.offHelp)
        ->excludes(on);
    return on;
}

CLI::Option* add(CLI::App& command, const Setting& setting, const FlagValue& flag)
{
    return command.add_flag(setting.flag, *flag.on, setting.help);
}

CLI::Option* add(CLI::App& command, const Setting& setting, const FileValue& file)
{
    const auto take = [file, flag = setting.flag](const std::string& text) {
        *file.path = text;
        if (file.check)
            checkUsage(flag, [&] { file.check(text); });
    };
    return command.add_option_function<std::string>(setting.flag, take, setting.help)->type_name("FILE");
}

CLI::Option* add(CLI::App& command, const Setting& setting, const FolderValue& folder)
{
    return command.add_option(setting.flag, *folder.path, setting.help)->type_name("FOLDER");
}

CLI::Option* add(CLI::App& command, const Setting& setting, const RangeValue& value)
{
    const auto take = [range = value.range](const std::string& text) { *range = parseRange(text); };
    return command.add_option_function<std::string>(setting.flag, take, setting.help)->type_name("LO:HI");
}

CLI::Option* add(CLI::App& command, const Setting& setting, const ChoiceValue& choice)
{
    return command.add_option(setting.flag, *choice.word, setting.help)
        ->transform(CLI::IsMember(choice.words, CLI::ignore_case))
        ->capture_default_str();
}

CLI::Option* add(CLI::App& command, const Setting& setting, const TextValue& value)
{
    const auto take = [value, flag = setting.flag](const std::string& text) {
        checkUsage(flag, [&] { value.check(*value.text = text); });
    };
    return command.add_option_function<std::string>(setting.flag, take, setting.help)
        ->multi_option_policy(CLI::MultiOptionPolicy::Join)
        ->type_name(value.form);
}

CLI::Option* add(CLI::App& command, const Setting& setting, const ExportValue& value)
{
    const auto take = [value](const std::pair<std::string, std::string>& given) {
        *value.format = given.first;
        *value.path = given.second;
    };
    return command.add_option_function<std::pair<std::string, std::string>>(setting.flag, take, setting.help)
        ->transform(CLI::IsMember(value.formats, CLI::ignore_case).application_index(0).description(""))
        ->type_name(CLI::detail::join(value.formats, "|") + " PATH");
}

} // namespace

void checkRequired(const CLI::App& command, const Settings& settings)
{
    for (const Setting& setting : settings.own) {
        if (setting.required && command.count(setting.flag) == 0 &&
            (setting.unless.empty() || command.count(setting.unless) == 0))
            throw CLI::RequiredError(setting.flag + (setting.unless.empty() ? "" : " or " + setting.unless));
    }
}

void addSettings(CLI::App& command, const Settings& settings)
{
    if (const Operands& operands = settings.operands; operands.names) {
        CLI::Option* names = command.add_option(operands.form, *operands.names, operands.help)->required();
        if (operands.count > 0)
            names->expected(operands.count);
        addModelPartOptions(command, *settings.model);
    } else {
        CLI::Option* model = addModelOptions(command, *settings.model)->required(settings.standIn.empty());
        if (!settings.standIn.empty())
            model->description(formatted("{} (default: {})", model->get_description(), settings.standIn));
    }
    for (const Setting& setting : settings.own) {
        CLI::Option* option =
            std::visit([&](const auto& value) { return add(command, setting, value); }, setting.value);
        if (!setting.unless.empty())
            option->excludes(setting.unless);
    }
    if (ProfileRequest* profile = settings.profile) {
        addSourceOptions(command, profile->input);
        addShapeOptions(command, profile->input);
        addMethodOptions(command, *profile);
    }
    addEngineOptions(command, *settings.engine);
}

} // namespace ga::app
