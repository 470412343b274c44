#pragma once

#include "core/base/system.h"
#include "core/hub/checksum.h"
#include "core/io/hash.h"

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>

namespace ga {

/// A stream comes in blocks of this size.
constexpr std::uint64_t blockBytes = 4096;

/// The bytes or the blocks `first` … `end − 1`.
struct FileSpan {
    std::uint64_t first = 0;
    std::uint64_t end = 0;

    auto operator<=>(const FileSpan&) const = default;
};

/// The disk space in which the files of one stream keep blocks that came before their turn.
struct WaitingRoom {
    std::filesystem::path folder;
    std::uint64_t blocks = 0; ///< the most that it takes
    std::atomic<std::uint64_t> taken = 0;

    bool isCrowded() const { return 4 * taken > 3 * blocks; }
};

/// A pass reads a file out of order, and a checksum needs it in order. This puts the blocks in line. One that
/// finds no room must be added again in its turn. Safe on several threads at once.
class InOrder {
public:
    /// `name` is for messages.
    InOrder(std::string name, const RemoteFile& file, WaitingRoom& room);

    InOrder(const InOrder&) = delete;
    InOrder& operator=(const InOrder&) = delete;

    /// Until this is first called, blocks are only noted. Each of these stretches of bytes gets a hash.
    void start(const std::vector<FileSpan>& stretches);
    /// Fails if the block came with other bytes before.
    void add(std::uint64_t block, std::string_view bytes);

    /// The first blocks that are still needed, up to `most` in all.
    std::vector<FileSpan> gaps(std::uint64_t most) const;
    bool hasWaiting() const;
    /// The block whose turn it is.
    std::uint64_t next() const;

    /// These two are for when there are no gaps. The first fails unless the file matches its checksum.
    void check();
    std::string hashOf(FileSpan stretch) const;

private:
    /// By block: 0 until it comes, and then a short hash, whose lowest bit says that it is waiting.
    using Page = std::array<std::uint32_t, 1024>;

    bool isWaiting(std::uint64_t block) const;
    void take(std::string_view bytes);
    void takeWaiting();

    const std::string m_name;
    const std::uint64_t m_size;
    WaitingRoom& m_room;

    mutable std::mutex m_mutex;
    Checksum m_checksum;
    std::optional<bool> m_sound;
    bool m_started = false;
    std::map<FileSpan, Hash> m_hashes;
    std::map<FileSpan, Hash>::iterator m_unfinished;
    std::unordered_map<std::uint64_t, Page> m_pages;
    std::uint64_t m_next = 0;
    std::uint64_t m_waiting = 0;
    os::Descriptor m_spool; ///< a sparse file without a name, with each waiting block in its place
};

} // namespace ga
