#include "core/tokenizer/text_format.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/files.h"
#include "core/tokenizer/files/tokenizer_config.h"

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// A file may list several templates by name.
void readTemplates(const JsonView& entry, TextFormat& format)
{
    if (!entry || !entry.raw().is_structured()) {
        format.chatTemplate = entry.textOr("");
        return;
    }
    if (entry.raw().is_object()) {
        format.chatTemplate = entry["default"].textOr("");
        format.toolTemplate = entry["tool_use"].textOr("");
    }
    for (const JsonView& item : entry.raw().is_array() ? entry.items() : std::vector<JsonView>()) {
        if (const std::string name = item["name"].textOr(""); name == "default" || name == "tool_use")
            (name == "default" ? format.chatTemplate : format.toolTemplate) = item["template"].text();
    }
    if (format.chatTemplate.empty() && entry.isOn())
        format.templateObstacle = "comes in several forms, none of which is named \"default\"";
}

void readCompanions(const fs::path& folder, TextFormat& format)
{
    const text::TokenizerConfig config(folder);
    for (const std::string& key : config.specialKeys()) {
        if (const std::optional<text::AddedToken> token = config.special(key, {}))
            format.specialTokens[key] = token->content;
    }
    if (const auto bos = format.specialTokens.find("bos_token"); bos != format.specialTokens.end()) {
        // Some tokenizers put a space before any text.
        for (const std::int32_t id : format.tokenizer->encode(bos->second)) {
            if (format.tokenizer->pieces({id})[0] == bos->second || format.tokenizer->isSpecial(id))
                format.bos = id;
        }
    }
    const json::value model = text::readOptionalJson(folder / "config.json");
    format.asksForBos =
        config["add_bos_token"].flagOr(model.is_object() && JsonView(model, folder)["add_bos_token"].isOn());

    if (const fs::path file = folder / "chat_template.jinja"; fs::exists(file))
        format.chatTemplate = readText(file, limits::configBytes);
    else
        readTemplates(config["chat_template"], format);
    if (const fs::path file = folder / "chat_template.json"; format.chatTemplate.empty() && fs::exists(file))
        readTemplates(JsonView(text::readOptionalJson(file), file)["chat_template"], format);
    if (const fs::path file = folder / toolTemplateName; fs::exists(file))
        format.toolTemplate = readText(file, limits::configBytes);
}

} // namespace

bool hasTokenizer(const fs::path& folder)
{
    return std::ranges::any_of(vocabularyNames, [&](const char* name) {
        std::error_code unreadable;
        return fs::exists(fs::symlink_status(folder / name, unreadable));
    });
}

TextFormat textFormatOf(const fs::path& folder)
{
    TextFormat format{loadTokenizer(folder)};
    readCompanions(folder, format);
    return format;
}

} // namespace ga
