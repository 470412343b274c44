#include "core/experiments/common/command.h"

#include "core/base/format.h"
#include "core/profile/command.h"

#include <algorithm>

namespace ga {
namespace {

std::string fileWord(const std::filesystem::path& path)
{
    return operandWords({"." / path}).substr(1);
}

/// What follows a setting's flag; empty if it is not set.
struct ValueText {
    template <typename Number>
    std::string operator()(const ListValue<Number>& list) const
    {
        std::string text;
        for (const Number value : *list.values)
            text += formatted("{}{}", text.empty() ? "" : ",", value);
        return text;
    }
    std::string operator()(const WholeValue& whole) const { return formatted("{}", *whole.value); }
    std::string operator()(const ShareValue& share) const { return formatted("{}", *share.value); }
    std::string operator()(const AmountValue& amount) const { return formatted("{}", *amount.value); }
    std::string operator()(const SeedValue& seed) const { return formatted("{}", *seed.value); }
    std::string operator()(const SwitchValue& /*choice*/) const { return {}; }
    std::string operator()(const FlagValue& /*flag*/) const { return {}; }
    std::string operator()(const FolderValue& /*folder*/) const { return {}; }
    std::string operator()(const ChoiceValue& choice) const { return *choice.word; }
    std::string operator()(const TextValue& text) const
    {
        return text.text->empty() ? "" : shellWord(*text.text);
    }
    std::string operator()(const FileValue& file) const
    {
        return file.written || file.path->empty() ? "" : fileWord(*file.path);
    }
    std::string operator()(const RangeValue& value) const
    {
        return *value.range ? formatted("{}:{}", (*value.range)->low, (*value.range)->high) : "";
    }
    std::string operator()(const ExportValue& value) const
    {
        return value.format->empty() ? "" : *value.format + ' ' + fileWord(*value.path);
    }
};

} // namespace

std::string commandOf(const std::string& name, const Settings& settings, const Settings& defaults)
{
    std::string command =
        "gamma-atlas " + name +
        operandWords(settings.operands.names ? *settings.operands.names : std::vector{settings.model->model});
    command += modelFlags(*settings.model);
    std::vector<std::string> given;
    const auto textOf = [](const Setting& setting) { return std::visit(ValueText(), setting.value); };
    for (std::size_t index = 0; index < settings.own.size(); ++index) {
        const Setting& setting = settings.own[index];
        const std::string text = textOf(setting);
        if (const auto* choice = std::get_if<SwitchValue>(&setting.value); choice && !*choice->on)
            command += ' ' + choice->offFlag;
        if (const auto* flag = std::get_if<FlagValue>(&setting.value); flag && *flag->on)
            command += ' ' + setting.flag;
        if (text.empty() || std::ranges::count(given, setting.unless) > 0 ||
            (!setting.required && text == textOf(defaults.own[index])))
            continue;
        given.push_back(setting.flag);
        command += formatted(" {}{}{}", setting.flag, text.starts_with('-') ? '=' : ' ', text);
    }
    if (const ProfileRequest* profile = settings.profile) {
        command += inputFlags(profile->input);
        if (profile->sinks == Sinks::First)
            command += " --sinks first";
        if (profile->anchorWidth != Anchors::defaultWidth)
            command += formatted(" --anchor-width {}", profile->anchorWidth);
    }
    const Precision precision = settings.engine->precision;
    return command + (precision == Precision::Fp32 ? "" : formatted(" --precision {}", nameOf(precision)));
}

} // namespace ga
