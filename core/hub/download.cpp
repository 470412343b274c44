#include "core/hub/download.h"

#include <QCryptographicHash>
#include <QFile>

#include <algorithm>
#include <list>

#include <sys/file.h>
#include <unistd.h>

namespace ga {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

fs::path partOf(const fs::path& blob)
{
    return blob.string() + ".incomplete";
}

/// Nothing if the file is not there.
std::optional<std::uint64_t> sizeOf(const fs::path& path)
{
    std::error_code missing;
    const std::uint64_t size = fs::file_size(path, missing);
    return missing ? std::nullopt : std::optional(size);
}

void checkDone(bool done, const QFile& file)
{
    if (!done)
        failToWrite(file.filesystemFileName(), file.errorString().toStdString());
}

/// The lock lasts while `lock` is open, so a kill frees it.
void takeLock(QFile& lock, const RemoteFile& file, const Job& job)
{
    makeFoldersFor(lock.filesystemFileName());
    checkDone(lock.open(QIODevice::ReadWrite), lock);
    // On a file system with no locks, the checksum still keeps a mixed-up file out of the cache.
    while (::flock(lock.handle(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        job.report(formatted("Waiting for another program to download {}", file.name), 0);
        pause(job, 100ms);
    }
}

/// Compares bytes with an etag. One that is no checksum of ours, as a mirror's may be, always matches.
class Checksum {
public:
    explicit Checksum(const RemoteFile& file) : m_etag(file.etag)
    {
        if (isHex(m_etag, 64))
            m_hashes.emplace_back(QCryptographicHash::Sha256);
        if (isHex(m_etag, 40)) {
            // Git hashes a header and the file; some mirrors hash the file alone.
            m_hashes.emplace_back(QCryptographicHash::Sha1).addData(formatted("blob {}", file.size) + '\0');
            m_hashes.emplace_back(QCryptographicHash::Sha1);
        }
    }

    void add(QByteArrayView bytes)
    {
        for (QCryptographicHash& hash : m_hashes)
            hash.addData(bytes);
    }

    bool matches() const
    {
        return m_hashes.empty() || std::ranges::any_of(m_hashes, [&](const QCryptographicHash& hash) {
                   return hash.result().toHex().toStdString() == m_etag;
               });
    }

private:
    std::string m_etag;
    std::list<QCryptographicHash> m_hashes;
};

/// Appends the rest of the file to `part`, and tells whether the whole matches its checksum.
bool complete(RemoteModel& remote, const RemoteFile& file, QFile& part, const Job& job)
{
    std::chrono::steady_clock::time_point reported;
    const auto report = [&](std::string_view verb) {
        if (std::chrono::steady_clock::now() - reported < 50ms)
            return job.check();
        reported = std::chrono::steady_clock::now();
        job.report(
            formatted("{} {}: {} of {}", verb, file.name, formatBytes(part.pos()), formatBytes(file.size)),
            static_cast<double>(part.pos()) / static_cast<double>(file.size));
    };

    Checksum checksum(file);
    while (!part.atEnd()) {
        const QByteArray bytes = part.read(1 << 20);
        checkDone(!bytes.isEmpty(), part);
        checksum.add(bytes);
        report("Checking");
    }
    remote.read(file, part.pos(), [&](std::uint64_t place, std::string_view bytes) {
        if (place == 0) {
            checkDone(part.resize(0) && part.seek(0), part);
            checksum = Checksum(file);
        }
        checkDone(part.write(bytes.data(), static_cast<qint64>(bytes.size())) == std::ssize(bytes), part);
        checksum.add(bytes);
        report("Downloading");
    });
    return checksum.matches();
}

void downloadBlob(RemoteModel& remote, const RemoteFile& file, const fs::path& blob, const Job& job)
{
    makeFoldersFor(blob);
    QFile part(partOf(blob));
    checkDone(part.open(QIODevice::ReadWrite | QIODevice::Unbuffered), part);
    // If a part that was already there turns out to be the fault, the file gets a second try from its start.
    const bool resumable = part.size() > 0 && std::cmp_less_equal(part.size(), file.size);
    if (!resumable || !complete(remote, file, part, job)) {
        checkDone(part.resize(0) && part.seek(0), part);
        if (!complete(remote, file, part, job)) {
            part.remove();
            fail("{}: the download does not match its checksum, and was discarded. Try again, and check "
                 "HF_ENDPOINT and your proxy if it happens twice.",
                 file.name);
        }
    }
    if (::fsync(part.handle()) != 0 || ::rename(partOf(blob).c_str(), blob.c_str()) != 0)
        failToWrite(blob, std::generic_category().message(errno));
}

void checkRoom(const ModelCache& cache, const std::vector<RemoteFile>& files)
{
    std::uint64_t needed = 0;
    for (const RemoteFile& file : files) {
        const fs::path blob = cache.blob(file.etag);
        if (sizeOf(blob) != file.size)
            needed += file.size - std::min(file.size, sizeOf(partOf(blob)).value_or(0));
    }
    // Python's client takes a model's folder without snapshots/ for a damaged one.
    makeFoldersFor(cache.snapshot(files.front().commit));
    std::error_code unknown;
    const std::uint64_t available = fs::space(cache.folder(), unknown).available;
    if (!unknown && needed > available)
        fail("{}: the download needs {}, but only {} is free. Free some space, or set HF_HOME to a folder on "
             "a "
             "larger disk.",
             cache.folder().string(), formatBytes(needed), formatBytes(available));
}

} // namespace

void download(RemoteModel& remote, const ModelCache& cache, const std::vector<RemoteFile>& files,
              const Job& job)
{
    if (files.empty())
        return;
    checkRoom(cache, files);
    double total = 1;
    for (const RemoteFile& file : files)
        total += static_cast<double>(file.size);

    double done = 0;
    for (const RemoteFile& file : files) {
        const double next = done + static_cast<double>(file.size) / total;
        const Job step = job.step(done, next);
        QFile lock(cache.lockOf(file.etag));
        takeLock(lock, file, step);
        if (sizeOf(cache.blob(file.etag)) != file.size)
            downloadBlob(remote, file, cache.blob(file.etag), step);
        cache.link(file.commit, file.name, file.etag);
        done = next;
    }
}

} // namespace ga
