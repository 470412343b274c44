#include "core/hub/checksum.h"

#include "core/base/file.h"
#include "core/hub/cache.h"

#include <QByteArray>
#include <openssl/evp.h>

#include <algorithm>
#include <vector>

namespace ga {

// OpenSSL's hashes are several times faster than Qt's, which shows on a file of gigabytes.
Checksum::Checksum(const RemoteFile& file) : m_expected(file.etag)
{
    const auto start = [this](const EVP_MD* kind, std::string_view header) {
        EVP_MD_CTX* hash = m_hashes.emplace_back(EVP_MD_CTX_new(), EVP_MD_CTX_free).get();
        EVP_DigestInit(hash, kind);
        EVP_DigestUpdate(hash, header.data(), header.size());
    };
    if (isHex(file.etag, 64))
        start(EVP_sha256(), {});
    // Git hashes a header and the file; some mirrors hash the file alone.
    if (isHex(file.etag, 40)) {
        start(EVP_sha1(), formatted("blob {}", file.size) + '\0');
        start(EVP_sha1(), {});
    }
}

void Checksum::add(std::string_view bytes)
{
    for (const auto& hash : m_hashes)
        EVP_DigestUpdate(hash.get(), bytes.data(), bytes.size());
}

bool Checksum::matches()
{
    return m_hashes.empty() || std::ranges::any_of(m_hashes, [this](const auto& hash) {
               QByteArray digest(EVP_MD_CTX_get_size(hash.get()), 0);
               EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
               return digest.toHex().toStdString() == m_expected;
           });
}

bool matchesChecksum(const std::filesystem::path& path, const RemoteFile& file, const Job& job)
{
    const File stored(path);
    if (stored.size() != file.size)
        return false;
    Checksum checksum(file);
    std::string piece(std::min<std::uint64_t>(file.size, 4 << 20), '\0');
    for (std::uint64_t done = 0; done < file.size; done += piece.size()) {
        job.check();
        piece.resize(std::min(piece.size(), file.size - done));
        stored.read(done, piece.size(), piece.data());
        checksum.add(piece);
    }
    return checksum.matches();
}

} // namespace ga
