#include "core/corpus/origins.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/io/hash.h"
#include "core/io/memo.h"

#include <QString>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// Of the sizes and times of these files, and of all that these folders hold.
std::string stateOf(const std::vector<fs::path>& paths)
{
    Hash hash;
    std::error_code problem;
    const auto add = [&](const fs::path& path) {
        std::error_code unknown;
        hash.add(formatted("{} {};", fs::file_size(path, unknown),
                           fs::last_write_time(path, unknown).time_since_epoch().count()));
    };
    for (const fs::path& path : paths) {
        add(path);
        for (fs::recursive_directory_iterator entry(path, problem), end; !problem && entry != end;
             entry.increment(problem))
            add(entry->path());
    }
    return hash.hex();
}

} // namespace

void rememberOrigin(const Input& input, const InputRequest& request)
{
    json::array files;
    for (const fs::path& file : request.files)
        files.emplace_back(QString::fromStdString(fs::absolute(file)).toStdString());
    remember("texts", input.digest,
             toJsonText(json::object{
                 {"files", files}, {"field", request.textField}, {"state", stateOf(request.files)}}));
}

bool recallOrigin(const Input& input, InputRequest& request)
{
    const std::optional<std::string> text = recall("texts", input.digest);
    if (!text)
        return false;
    const json::value memo = parseJson(*text, "the cache");
    const JsonView origin(memo, "the cache");
    request.files.clear();
    for (const JsonView& file : origin["files"].items())
        request.files.emplace_back(file.text());
    request.textField = origin["field"].text();
    return origin["state"].text() == stateOf(request.files);
}

} // namespace ga
