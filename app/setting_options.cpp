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
        ->capture_default_str();
}

CLI::Option* add(CLI::App& command, const Setting& setting, const ShareValue& share)
{
    CLI::Option* option = command.add_option(setting.flag, *share.value, setting.help);
    if (!share.mayBeZero)
        option->check(positive());
    return option->check(CLI::Range(0.0, 1.0))->capture_default_str();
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

CLI::Option* add(CLI::App& command, const Setting& setting, const FileValue& file)
{
    return command.add_option(setting.flag, *file.path, setting.help)->type_name("FILE");
}

CLI::Option* add(CLI::App& command, const Setting& setting, const RangeValue& value)
{
    const auto take = [range = value.range](const std::string& text) { *range = parseRange(text); };
    return command.add_option_function<std::string>(setting.flag, take, setting.help)->type_name("LO:HI");
}

} // namespace

void addSettings(CLI::App& command, const Settings& settings)
{
    CLI::Option* model = addModelOptions(command, *settings.model)->required(settings.standIn.empty());
    if (!settings.standIn.empty())
        model->description(formatted("{} (default: {})", model->get_description(), settings.standIn));
    for (const Setting& setting : settings.own) {
        CLI::Option* option =
            std::visit([&](const auto& value) { return add(command, setting, value); }, setting.value);
        if (!setting.unless.empty())
            option->excludes(setting.unless);
    }
    if (ProfileRequest* profile = settings.profile) {
        addSourceOptions(command, profile->input);
        addShapeOptions(command, profile->input);
        addAnchorWidthOption(command, profile->anchorWidth);
    }
    addEngineOptions(command, *settings.engine);
}

} // namespace ga::app
