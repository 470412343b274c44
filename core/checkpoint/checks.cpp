#include "core/checkpoint/checks.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <algorithm>

namespace ga {

bool isLfsPointer(const ByteSource& file)
{
    constexpr std::string_view start = "version https://git-lfs";
    return firstBytes(file, start.size()) == start;
}

bool isGguf(const std::filesystem::path& path)
{
    std::error_code unreadable;
    return !std::filesystem::is_directory(path, unreadable) &&
           (hasEnding(path.native(), ".gguf") ||
            (std::filesystem::is_regular_file(path, unreadable) && firstBytes(File(path), 4) == "GGUF"));
}

bool hasEnding(std::string_view name, std::string_view ending)
{
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    return name.size() >= ending.size() &&
           std::ranges::equal(name.substr(name.size() - ending.size()), ending, {}, lower, lower);
}

void rejectStandIn(const ByteSource& file)
{
    const std::string path = file.name();
    const std::string start = firstBytes(file, 16);
    if (start.empty())
        fail("{}: the file is empty. Copy or download it again.", path);
    if (isLfsPointer(file))
        fail("{}: this is a Git LFS pointer, not the file itself. Run `git lfs pull` in its folder.", path);
    if (start.starts_with("<!doctype") || start.starts_with("<!DOCTYPE") || start.starts_with("<html"))
        fail("{}: this is a web page, not the file that it describes. Download the file itself.", path);
}

void failDamaged(const ByteSource& file, std::string_view problem)
{
    fail("{}: the file is damaged or truncated ({}). Copy or download it again.", file.name(), problem);
}

void checkHeaderSize(const ByteSource& file, std::uint64_t bytes)
{
    if (bytes > limits::headerBytes)
        fail("{}: its header is past the limit of {}. The file is damaged or of another kind.", file.name(),
             formatBytes(limits::headerBytes));
}

void checkTensorCount(const std::filesystem::path& path, std::uint64_t count)
{
    if (count > limits::tensors)
        fail("{}: it is past the limit of {} tensors.", path.string(), limits::tensors);
}

std::int64_t checkShape(const ByteSource& file, const std::string& name,
                        const std::vector<std::int64_t>& shape)
{
    if (shape.size() > limits::tensorRank)
        fail("{}: the tensor \"{}\" is past the limit of {} dimensions.", file.name(), name,
             limits::tensorRank);
    constexpr std::int64_t most = std::int64_t{1} << 48;
    std::int64_t product = 1;
    for (const std::int64_t size : shape) {
        if (size < 0 || size > most / product)
            failDamaged(file, formatted("the tensor \"{}\" has an impossible shape", name));
        product *= std::max<std::int64_t>(size, 1);
    }
    return std::ranges::count(shape, 0) > 0 ? 0 : product;
}

} // namespace ga
