#include "core/hub/download.h"

#include "core/base/system.h"
#include "core/hub/checksum.h"
#include "core/hub/partial_file.h"

#include <QFile>

namespace ga {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Nothing if the file is not there.
std::optional<std::uint64_t> sizeOf(const fs::path& path)
{
    std::error_code missing;
    const std::uint64_t size = fs::file_size(path, missing);
    return missing ? std::nullopt : std::optional(size);
}

/// The lock lasts while `lock` is open, so a kill frees it.
void takeLock(QFile& lock, const RemoteFile& file, const Job& job)
{
    makeFoldersFor(lock.filesystemFileName());
    if (!lock.open(QIODevice::ReadWrite))
        failToWrite(lock.filesystemFileName(), lock.errorString().toStdString());
    // The lock only spares a second download. Where locks do not work, each program has its own PartialFile.
    while (os::isLockedElsewhere(lock.handle())) {
        job.report(formatted("Waiting for another program to download {}", file.name), 0);
        pause(job, 100ms);
    }
}

/// Appends the rest of the file to `part`, and tells whether the whole matches its checksum.
bool complete(RemoteModel& remote, const RemoteFile& file, PartialFile& part, const Job& job)
{
    std::chrono::steady_clock::time_point reported;
    remote.read(file, part.size(), [&](std::uint64_t place, std::string_view bytes) {
        if (place == 0)
            part.clear();
        part.append(bytes);
        if (std::chrono::steady_clock::now() - reported < 50ms)
            return;
        reported = std::chrono::steady_clock::now();
        const std::uint64_t done = place + bytes.size();
        job.report(
            formatted("Downloading {}: {} of {}", file.name, formatBytes(done), formatBytes(file.size)),
            static_cast<double>(done) / static_cast<double>(file.size));
    });
    job.report(formatted("Checking {}", file.name), 1);
    return matchesChecksum(part.path(), file, job);
}

void downloadBlob(RemoteModel& remote, const RemoteFile& file, const fs::path& blob, const Job& job)
{
    PartialFile part(blob, file.size);
    try {
        // If a part that was already there turns out to be the fault, the file gets a second try from its
        // start.
        for (int tries = part.size() > 0 ? 2 : 1; !complete(remote, file, part, job);) {
            part.clear();
            if (--tries == 0)
                fail("{}: the download does not match its checksum, and was discarded. Try again, and check "
                     "HF_ENDPOINT and your proxy if it happens twice.",
                     file.name);
        }
        part.publish();
    } catch (const Error&) {
        // Another program may have finished first, and removed our part.
        if (sizeOf(blob) != file.size)
            throw;
    }
}

void checkRoom(const ModelCache& cache, const std::vector<RemoteFile>& files)
{
    std::uint64_t needed = 0;
    for (const RemoteFile& file : files)
        needed += sizeOf(cache.blob(file.etag)) == file.size ? 0 : file.size;
    // Python's client takes a model's folder without snapshots/ for a damaged one.
    makeFoldersFor(cache.snapshot(files.front().commit));
    std::error_code unknown;
    const std::uint64_t available = fs::space(cache.folder(), unknown).available;
    if (!unknown && needed > available)
        fail("{}: the download needs {}, but only {} is free. Free some space, or set HF_HOME to a folder on "
             "a larger disk.",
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
