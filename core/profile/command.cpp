#include "core/profile/command.h"

#include "core/base/format.h"

#include <QRegularExpression>

namespace ga {
namespace {

namespace fs = std::filesystem;

std::string lastPartOf(const fs::path& path)
{
    std::error_code unknown;
    const fs::path whole = fs::absolute(path, unknown).lexically_normal();
    return (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

std::string flag(std::string_view name, std::string_view value)
{
    return value.empty() ? "" : formatted(" {} {}", name, shellWord(value));
}

/// For a profile that does not keep its flags. Only the names of its files are known.
std::string inputFlagsOf(const Input& input)
{
    InputRequest request{
        .kind = input.kind, .length = input.length, .sequences = input.sequences, .seed = input.seed};
    if (input.kind != InputKind::Random && !input.description.starts_with("built-in ")) {
        for (const QString& name : QString::fromStdString(input.description).split(", "))
            request.files.emplace_back(name.toStdString());
    }
    return inputFlags(request);
}

} // namespace

std::string shellWord(std::string_view text)
{
    static const QRegularExpression plain(R"(\A[\w@%+=:,./-]+\z)");
    QString word = QString::fromUtf8(text);
    return plain.match(word).hasMatch() ? std::string(text)
                                        : "'" + word.replace('\'', R"('\'')").toStdString() + "'";
}

std::string withoutFolders(const std::string& name)
{
    std::error_code missing;
    return name.find_first_of("/~.") == 0 || fs::exists(name, missing) ? lastPartOf(name) : name;
}

std::string modelFlags(const ModelReference& model)
{
    return flag("--revision", model.revision) + flag("--base", withoutFolders(model.base)) +
           flag("--tokenizer", withoutFolders(model.tokenizer));
}

std::string inputFlags(const InputRequest& input)
{
    std::string flags = input.kind == InputKind::Random ? " --random" : "";
    for (const fs::path& file : input.kind == InputKind::Random ? std::vector<fs::path>() : input.files)
        flags += flag(input.kind == InputKind::Text ? "--text" : "--token-ids", lastPartOf(file));
    if (input.kind == InputKind::Text && !input.files.empty())
        flags += flag("--text-field", input.textField) + (input.perDocument ? " --per-document" : "");
    if (input.bos != Bos::Auto && input.kind != InputKind::TokenIds)
        flags += flag("--bos", input.bos == Bos::On ? "on" : "off");
    constexpr std::string_view presets[] = {"quick", "", "thorough", "atlas"};
    flags += flag("--preset", presets[static_cast<int>(input.preset)]);
    if (input.length)
        flags += formatted(" --length {}", *input.length);
    if (input.sequences)
        flags += formatted(" --sequences {}", *input.sequences);
    return flags + (input.seed == 0 ? "" : formatted(" --seed {}", input.seed));
}

std::string commandOf(const Profile& profile)
{
    const RunFacts& run = profile.run;
    const ModelReference model = referenceTo(profile.identity);
    std::string command = "gamma-atlas profile " + shellWord(withoutFolders(model.model)) +
                          modelFlags(model) +
                          (run.inputFlags.empty() || (profile.firstSinkOnly() && !run.protocol.empty())
                               ? inputFlagsOf(profile.input)
                               : run.inputFlags);
    if (run.anchorWidth != Anchors::defaultWidth)
        command += formatted(" --anchor-width {}", run.anchorWidth);
    if (profile.firstSinkOnly())
        command += " --sinks first";
    if (run.thetaScale != 1)
        command += formatted(" --theta-scale {}", run.thetaScale);
    if (profile.fitRange)
        command += formatted(" --fit-range {}:{}", profile.fitRange->low, profile.fitRange->high);
    return command + flag("--precision", run.precision == "fp32" ? "" : run.precision);
}

} // namespace ga
