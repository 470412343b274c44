#include "core/hub/checksum.h"

#include "core/base/file.h"
#include "core/hub/cache.h"

#include <QByteArray>
#include <openssl/evp.h>

#include <algorithm>
#include <vector>

namespace ga {
namespace {

/// OpenSSL's hashes are several times faster than Qt's, which shows on a file of gigabytes.
std::string hashOf(const EVP_MD* kind, std::string_view header, const File& file, const Job& job)
{
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit(hash.get(), kind);
    EVP_DigestUpdate(hash.get(), header.data(), header.size());
    std::vector<char> piece(std::min<std::uint64_t>(file.size(), 4 << 20));
    for (std::uint64_t done = 0; done < file.size(); done += piece.size()) {
        job.check();
        piece.resize(std::min(piece.size(), file.size() - done));
        file.read(done, piece.size(), piece.data());
        EVP_DigestUpdate(hash.get(), piece.data(), piece.size());
    }
    QByteArray digest(EVP_MD_get_size(kind), 0);
    EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
    return digest.toHex().toStdString();
}

} // namespace

bool matchesChecksum(const std::filesystem::path& path, const RemoteFile& file, const Job& job)
{
    const File stored(path);
    if (stored.size() != file.size)
        return false;
    if (isHex(file.etag, 64))
        return hashOf(EVP_sha256(), {}, stored, job) == file.etag;
    // Git hashes a header and the file; some mirrors hash the file alone.
    return !isHex(file.etag, 40) ||
           hashOf(EVP_sha1(), formatted("blob {}", file.size) + '\0', stored, job) == file.etag ||
           hashOf(EVP_sha1(), {}, stored, job) == file.etag;
}

} // namespace ga
