#include "core/experiments/common/setting.h"

#include "core/io/printed_table.h"
#include "core/source/place.h"
#include "core/source/stores/ollama.h"

#include <algorithm>

namespace ga {

Setting seedSetting(std::uint64_t& seed)
{
    return {"--seed", "The seed of all random draws", SeedValue{&seed}, "Seed", "Experiment's seed"};
}

Setting sinkSetting(bool& keepSink)
{
    return {.flag = "--keep-sink",
            .help = "The first token is always in sight (the default)",
            .value = SwitchValue{&keepSink, "--drop-sink", "The first token is treated like any other",
                                 "Kept", "Dropped"},
            .label = "Sink",
            .needsModel = true};
}

Setting fitRangeSetting(std::optional<Range>& range)
{
    return {"--fit-range", "The distances of the fit (default: 8 to half the length)", RangeValue{&range}};
}

Setting tableSetting(std::filesystem::path& path, const std::string& help)
{
    return {"--table", help + ", as .csv, .tex or .md",
            FileValue{.path = &path, .written = true, .check = [](const std::filesystem::path& name) {
                          tableFormatOf(name);
                      }}};
}

RunFiles filesOf(const Settings& settings)
{
    RunFiles files{.models = modelsOf(*settings.model)};
    if (settings.profile)
        files.inputs = settings.profile->input.files;
    if (const std::vector<std::string>* names = settings.operands.names) {
        std::error_code missing;
        std::ranges::copy_if(*names, std::back_inserter(files.inputs), [&](const std::string& name) {
            return std::filesystem::is_regular_file(name, missing);
        });
        std::ranges::copy_if(*names, std::back_inserter(files.models), [](const std::string& name) {
            return looksLikeModel(name) || name.starts_with(ollamaPrefix);
        });
    }
    for (const Setting& setting : settings.own) {
        if (const auto* file = std::get_if<FileValue>(&setting.value))
            (file->written ? files.outputs : files.inputs).push_back(*file->path);
        if (const auto* value = std::get_if<ExportValue>(&setting.value); value && !value->format->empty())
            std::ranges::copy(value->files(*value->format, *value->path), std::back_inserter(files.outputs));
    }
    return files;
}

} // namespace ga
