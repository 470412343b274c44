#include "tests/support/scratch.h"

#include "core/base/format.h"

#include <climits>
#include <fstream>

namespace ga::test {

std::filesystem::path Scratch::write(std::string_view name, std::string_view bytes) const
{
    std::filesystem::path file = path() / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
}

std::filesystem::path Scratch::copy(const std::filesystem::path& folder, std::string_view name) const
{
    create_directories((path() / name).parent_path());
    std::filesystem::copy(folder, path() / name, std::filesystem::copy_options::recursive);
    return path() / name;
}

std::filesystem::path Scratch::crampedFolder() const
{
    constexpr std::size_t length = PATH_MAX - 1 - 26;
    std::string folder = path();
    while (folder.size() < length)
        folder += '/' + std::string(length - folder.size() > 200 ? 100 : length - folder.size() - 1, 'x');
    std::filesystem::create_directories(folder);
    return folder;
}

Desk::Desk()
{
    std::filesystem::current_path(path());
    qputenv("XDG_CACHE_HOME", (*this / "cache").c_str());
    qputenv("GAMMA_ATLAS_LIBRARY", (*this / "library").c_str());
    qputenv("HF_HUB_CACHE", (*this / "hub").c_str());
    qputenv("HF_HUB_OFFLINE", "1");
}

Desk::~Desk()
{
    std::error_code gone;
    std::filesystem::current_path(m_before, gone);
}

std::filesystem::path Desk::publish(const std::filesystem::path& model, std::string_view owner,
                                    std::string_view name) const
{
    const std::string commit(40, static_cast<char>('a' + owner[0] % 6));
    const std::string folder = formatted("hub/models--{}--{}", owner, name);
    write(folder + "/refs/main", commit);
    return copy(model, folder + "/snapshots/" + commit);
}

} // namespace ga::test
