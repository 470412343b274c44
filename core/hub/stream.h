#pragma once

#include "core/base/job.h"
#include "core/checkpoint/checkpoint.h"
#include "core/hub/in_order.h"

namespace ga {

/// A file on the Hub. Only finish() tells that what was read of it is sound.
class StreamedFile : public ByteSource {
public:
    /// From now on, the file is checked as it goes by, and these stretches of its bytes are hashed.
    virtual void watch(const std::vector<FileSpan>& stretches) const = 0;
    /// Fetches what has not gone by, and fails unless the whole matches the Hub's checksum.
    virtual void finish(const Job& job) const = 0;
    /// Of a stretch that was watched, after finish().
    virtual std::string hashOf(FileSpan stretch) const = 0;
};

/// Opens the files of one commit on the Hub without saving them. Their bytes come by HTTP ranges, over a few
/// connections in the background, and are in memory only while something holds them or reads them.
/// The sources last no longer than `job`, whose stop ends every wait.
FileOpener streamedFiles(const std::string& id, const std::string& commit, const Job& job);

} // namespace ga
