#pragma once

#include <QTemporaryDir>

#include <filesystem>
#include <string_view>

namespace ga::test {

/// A folder that is removed with this object.
class Scratch {
public:
    std::filesystem::path path() const { return m_folder.path().toStdString(); }
    std::filesystem::path operator/(std::string_view name) const { return path() / name; }
    /// Writes a file, with any folders on the way, and returns its path.
    std::filesystem::path write(std::string_view name, std::string_view bytes) const;
    /// Copies a folder to `name`, so that a test can damage it, and returns the copy's path.
    std::filesystem::path copy(const std::filesystem::path& folder, std::string_view name) const;

    /// A folder whose path is so long that a name of 25 bytes fits in it and none longer. So a trial file can
    /// be made there and a profile cannot, as on a disk that fills up during a run.
    std::filesystem::path crampedFolder() const;

private:
    QTemporaryDir m_folder;
};

/// A scratch folder as the working folder, with the library and every cache inside it, and no network.
class Desk : public Scratch {
public:
    Desk();
    ~Desk();
    Desk(const Desk&) = delete;
    Desk& operator=(const Desk&) = delete;

    /// Puts a copy of a model's folder into the Hugging Face cache, as the id OWNER/NAME, and returns it.
    std::filesystem::path publish(const std::filesystem::path& model, std::string_view owner,
                                  std::string_view name) const;

private:
    std::filesystem::path m_before = std::filesystem::current_path();
};

} // namespace ga::test
