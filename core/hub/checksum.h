#pragma once

#include "core/hub/remote.h"

struct evp_md_ctx_st;

namespace ga {

/// Takes a file's bytes in order. An etag that is no checksum of ours, as a mirror's may be, matches any.
class Checksum {
public:
    explicit Checksum(const RemoteFile& file);

    void add(std::string_view bytes);
    /// To be asked once, at the end.
    bool matches();

private:
    std::string m_expected;
    std::vector<std::shared_ptr<evp_md_ctx_st>> m_hashes; ///< any one may match
};

/// Whether the bytes that are on disk at `path` are the file that the Hub described.
bool matchesChecksum(const std::filesystem::path& path, const RemoteFile& file, const Job& job);

} // namespace ga
