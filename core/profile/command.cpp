#include "core/profile/command.h"

#include "core/base/format.h"
#include "core/io/paths.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace ga {
namespace {

namespace fs = std::filesystem;

bool isPath(const std::string& name)
{
    std::error_code missing;
    return name.find_first_of("/~.") == 0 || fs::exists(name, missing);
}

/// Paths that were typed from the working folder down lose the folders that they all share. Others keep the
/// fewest parts that tell them apart.
std::vector<std::string> shortened(const std::vector<fs::path>& paths)
{
    const auto cutTo = [&](const auto& countOf) {
        std::vector<std::string> names;
        names.reserve(paths.size());
        for (const fs::path& path : paths)
            names.push_back(lastPartsOf(path, countOf(path)));
        return names;
    };
    const auto depthOf = [](const fs::path& path) {
        return static_cast<int>(
                   std::ranges::count((fs::absolute(path) / "").lexically_normal().native(), '/')) -
               1;
    };
    const auto leadsDown = [](const fs::path& path) {
        return path.lexically_normal().native().find_first_of("/~.") != 0;
    };
    if (!paths.empty() && std::ranges::all_of(paths, leadsDown)) {
        const auto folderOf = [](const fs::path& path) {
            return (path / "").lexically_normal().parent_path().parent_path();
        };
        fs::path shared = folderOf(paths[0]);
        for (const fs::path& path : paths) {
            while (!shared.empty() && !(folderOf(path) / "").native().starts_with((shared / "").native()))
                shared = shared.parent_path();
        }
        return cutTo([&](const fs::path& path) { return depthOf(path) - depthOf("." / shared); });
    }
    const auto variety = [&](int count) {
        const std::vector<std::string> names = cutTo([&](const fs::path& /*path*/) { return count; });
        return std::set(names.begin(), names.end()).size();
    };
    constexpr int deepest = 1000;
    int count = 1;
    for (const std::size_t most = variety(deepest); variety(count) < most;)
        ++count;
    return cutTo([&](const fs::path& /*path*/) { return count; });
}

/// So that it is not taken for a flag.
std::string pathWord(const std::string& path)
{
    return shellWord(path.starts_with('-') ? "./" + path : path);
}

std::string flag(std::string_view name, std::string_view value)
{
    return value.empty() ? ""
                         : formatted(" {}{}{}", name, value.starts_with('-') ? '=' : ' ', shellWord(value));
}

/// For a profile that does not keep its flags. Only the names of its files are known.
std::string inputFlagsOf(const Input& input)
{
    InputRequest request{
        .kind = input.kind, .length = input.length, .sequences = input.sequences, .seed = input.seed};
    if (isPrivate(input)) {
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
    return isPath(name) ? lastPartsOf(name, 1) : name;
}

std::string operandWords(const std::vector<std::string>& names)
{
    std::vector<fs::path> paths;
    std::ranges::copy_if(names, std::back_inserter(paths), isPath);
    const std::vector<std::string> cut = shortened(paths);
    std::string words;
    for (auto path = cut.begin(); const std::string& name : names)
        words += name.empty() ? "" : ' ' + pathWord(isPath(name) ? *path++ : name);
    return words;
}

std::string modelFlags(const ModelReference& model)
{
    return flag("--revision", model.revision) + flag("--base", withoutFolders(model.base)) +
           flag("--tokenizer", withoutFolders(model.tokenizer));
}

std::string inputFlags(const InputRequest& input)
{
    std::string flags = input.kind == InputKind::Random ? " --random" : "";
    for (const std::string& file :
         shortened(input.kind == InputKind::Random ? std::vector<fs::path>() : input.files))
        flags += flag(input.kind == InputKind::Text ? "--text" : "--token-ids", file);
    if (input.kind == InputKind::Text && !input.files.empty())
        flags += flag("--text-field", input.textField) + (input.perDocument ? " --per-document" : "") +
                 (input.plainChat ? " --plain-chat" : "");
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
    if (profile.identity.source == liveSource)
        return "gamma_atlas.measure(model, input_ids)";
    const RunFacts& run = profile.run;
    const ModelReference model = referenceTo(profile.identity);
    std::string command = "gamma-atlas profile" + operandWords({model.model}) + modelFlags(model) +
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
