#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ga {

/// "name" or "owner/name", by the Hub's rules, which also keep an id from naming a path outside the cache.
bool isModelId(std::string_view text);
/// Forty hexadecimal digits.
bool isCommit(std::string_view text);
bool isHex(std::string_view text, std::size_t digits);

/// One model's folder in the Hugging Face cache. A file's bytes are in blobs/, named by their checksum;
/// snapshots/COMMIT/ links to them by name; and refs/ holds the commit of each branch and tag.
class ModelCache {
public:
    ModelCache(const std::filesystem::path& cache, const std::string& id);

    /// The id of the model whose folder this is, or "" if it is not named like one.
    static std::string idOf(const std::filesystem::path& folder);

    const std::filesystem::path& folder() const { return m_folder; }
    std::filesystem::path snapshot(const std::string& commit) const
    {
        return m_folder / "snapshots" / commit;
    }
    std::filesystem::path blob(const std::string& etag) const { return m_folder / "blobs" / etag; }
    /// The file whose lock a writer of this blob holds, in this program and in Python's client.
    std::filesystem::path lockOf(const std::string& etag) const;

    /// "" if the revision is not known here.
    std::string commitOf(const std::string& revision) const;
    void setCommit(const std::string& revision, const std::string& commit) const;

    bool has(const std::string& commit, std::string_view name) const;
    void link(const std::string& commit, std::string_view name, const std::string& etag) const;

    /// Whether the Hub has said that the commit has no such file.
    bool isAbsent(const std::string& commit, std::string_view name) const;
    void setAbsent(const std::string& commit, std::string_view name) const;

private:
    std::filesystem::path m_folder;
};

[[noreturn]] void failToWrite(const std::filesystem::path& file, const std::string& cause);
/// Makes the folders that lead to a file of the cache.
void makeFoldersFor(const std::filesystem::path& file);

} // namespace ga
