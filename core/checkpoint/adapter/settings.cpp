#include "core/checkpoint/adapter/settings.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/checks.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ga {
namespace {

constexpr std::array mergeKeys{
    "r", "lora_alpha", "use_rslora", "use_dora", "rank_pattern", "alpha_pattern", "ensure_weight_tying"};

/// These are for training alone, or the saved tensors themselves say what they do. PEFT corrects
/// "fan_in_fan_out" from the kind of layer.
constexpr std::array otherKeys{"peft_type",
                               "peft_version",
                               "task_type",
                               "auto_mapping",
                               "base_model_name_or_path",
                               "revision",
                               "inference_mode",
                               "target_modules",
                               "target_parameters",
                               "exclude_modules",
                               "layers_to_transform",
                               "layers_pattern",
                               "lora_dropout",
                               "fan_in_fan_out",
                               "bias",
                               "lora_bias",
                               "modules_to_save",
                               "init_lora_weights",
                               "megatron_core",
                               "eva_config",
                               "qalora_group_size",
                               "runtime_config",
                               "merge_weights"};

[[noreturn]] void refuse(const JsonView& setting)
{
    setting.reject(formatted("is {:.100}, which is not implemented. Merge the adapter with PEFT's "
                             "merge_and_unload(), and load the result",
                             toJsonText(setting.raw())));
}

QRegularExpression compiled(const std::string& pattern, const JsonView& setting)
{
    QRegularExpression expression(QRegularExpression::anchoredPattern(QString::fromStdString(pattern)));
    if (pattern.size() > limits::tokenBytes || !expression.isValid())
        setting.reject(
            formatted("must be a regular expression within the limit of {} bytes", limits::tokenBytes));
    return expression;
}

bool matches(const QRegularExpression& expression, const std::string& module)
{
    return expression.match(QString::fromStdString(module)).hasMatch();
}

/// A text is a pattern for the whole name, and a list holds names or their ends.
bool isAmong(const JsonView& modules, const std::string& module)
{
    if (modules.raw().is_string())
        return modules.text() == "all-linear" || matches(compiled(modules.text(), modules), module);
    return std::ranges::any_of(
        modules.items(), [&](const JsonView& name) { return ('.' + module).ends_with('.' + name.text()); });
}

template <typename Patterns>
double valueFor(const Patterns& patterns, const std::string& module, double fallback)
{
    const auto found =
        std::ranges::find_if(patterns, [&](const auto& pattern) { return matches(pattern.first, module); });
    return found == patterns.end() ? fallback : found->second;
}

} // namespace

AdapterSettings::AdapterSettings(const std::filesystem::path& file) : m_file(file)
{
    rejectStandIn(File(file));
    m_value = readJson(file, limits::configBytes);
    const JsonView settings = view();
    if (settings["lora_parameters"] || settings["fine_tune_type"] ||
        (!settings["peft_type"] && settings["rank"]))
        fail("{}: this is an adapter of MLX, which is not supported. Merge it with `mlx_lm.fuse "
             "--dequantize`, and load the result.",
             m_file);
    if (settings["peft_type"].text() != "LORA")
        refuse(settings["peft_type"]);
    for (const auto& member : settings.object()) {
        const std::string_view key = member.key();
        if (std::ranges::count(mergeKeys, key) + std::ranges::count(otherKeys, key) == 0 &&
            settings[key].isOn())
            refuse(settings[key]);
    }
    // The other ways to start training rewrite the base, which was not saved.
    constexpr std::array leaveTheBase{"gaussian", "eva", "orthogonal"};
    if (const JsonView start = settings["init_lora_weights"];
        start && start.raw().is_string() && std::ranges::count(leaveTheBase, start.text()) == 0)
        refuse(start);

    for (const auto& [key, patterns] :
         {std::pair("rank_pattern", &m_ranks), std::pair("alpha_pattern", &m_alphas)}) {
        const JsonView list = settings[key];
        if (!list)
            continue;
        if (list.object().size() > limits::adapterPatterns)
            list.reject(formatted("is past the limit of {} patterns", limits::adapterPatterns));
        for (const auto& member : list.object())
            patterns->emplace_back(
                compiled(formatted(R"((.*\.)?({}))", std::string_view(member.key())), list),
                list[member.key()].finite());
    }
}

bool AdapterSettings::selects(const std::string& module, int layer) const
{
    const JsonView settings = view();
    const JsonView targets = settings["target_modules"];
    if ((settings["exclude_modules"] && isAmong(settings["exclude_modules"], module)) ||
        (targets && !isAmong(targets, module)))
        return false;
    const JsonView layers = settings["layers_to_transform"];
    if (!layers ||
        (targets && targets.raw().is_array() && std::ranges::count(targets.array(), json::value(module)) > 0))
        return true;
    const std::vector<JsonView> numbers = layers.raw().is_array() ? layers.items() : std::vector{layers};
    return numbers.empty() ||
           std::ranges::any_of(numbers, [&](const JsonView& number) { return number.integer() == layer; });
}

bool AdapterSettings::selectsParameter(const std::string& name) const
{
    const JsonView targets = view()["target_parameters"];
    return targets && isAmong(targets, name);
}

int AdapterSettings::rank(const std::string& module) const
{
    const double rank = valueFor(m_ranks, module, view()["r"].finiteOr(8));
    if (rank < 1 || rank > limits::adapterRank)
        fail("{}: the rank of {} is {}, and must be from 1 to the limit of {}.", m_file, module, rank,
             limits::adapterRank);
    return static_cast<int>(rank);
}

double AdapterSettings::scale(const std::string& module) const
{
    const double alpha = valueFor(m_alphas, module, view()["lora_alpha"].finiteOr(8));
    return alpha / (view()["use_rslora"].flagOr(false) ? std::sqrt(rank(module)) : rank(module));
}

json::object AdapterSettings::forFingerprint() const
{
    json::object kept;
    for (const char* key : mergeKeys) {
        if (view()[key].isOn())
            kept[key] = view()[key].raw();
    }
    return kept;
}

} // namespace ga
