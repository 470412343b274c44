#include "core/hub/stream.h"

#include "core/hub/remote.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

namespace ga {
namespace {

constexpr int connections = 24;
constexpr std::uint64_t blocksPerRequest = 2048;
/// An idle request cannot be taken back when an urgent one comes, so they are short, and together they
/// have little under way.
constexpr std::uint64_t blocksPerIdleRequest = 256;
constexpr std::uint64_t mostIdleBlocks = 3 * blocksPerIdleRequest;
/// A header is read in small steps.
constexpr std::uint64_t readAhead = 65'536;
/// What is fetched at a time for the checksum alone.
constexpr std::uint64_t blocksPerFilling = 8 * blocksPerRequest;
/// Enough for a usual shard, whose layers lie in the order of their names.
constexpr std::uint64_t mostWaitingBytes = 8'000'000'000;

struct Block {
    enum class State { Unasked, Queued, Coming, Here };

    int holders = 0;
    State state = State::Unasked;
    std::string bytes;
};

struct OpenFile {
    OpenFile(const std::string& name, const RemoteFile& file, WaitingRoom& room)
        : remote(file), order(name, file, room)
    {
    }

    RemoteFile remote;
    InOrder order;
    std::unordered_map<std::uint64_t, Block> blocks; ///< those that are held
    std::string servedTag;                           ///< the ETag of the first range that had one
};

/// The blocks `first` … `end − 1`.
struct Run {
    OpenFile* file = nullptr;
    std::uint64_t first = 0;
    std::uint64_t end = 0;
};

Run runOf(OpenFile& file, std::uint64_t offset, std::uint64_t count)
{
    return {&file, offset / blockBytes,
            (std::min(offset + count, file.remote.size) + blockBytes - 1) / blockBytes};
}

class Stream : public std::enable_shared_from_this<Stream> {
public:
    Stream(std::string id, std::string commit, const Job& job)
        : m_id(std::move(id)), m_commit(std::move(commit)), m_stop(job.stop),
          m_lookups(m_settings, m_id, {job.stop})
    {
        std::error_code unknown;
        const std::uint64_t free = std::filesystem::space(m_room.folder, unknown).available;
        m_room.blocks = unknown ? 0 : std::min(mostWaitingBytes, free / 2) / blockBytes;
        for (int index = 0; index < connections; ++index)
            m_workers.emplace_back([this](const std::stop_token& stop) { work(stop); });
    }

    ~Stream()
    {
        for (std::jthread& worker : m_workers)
            worker.request_stop();
    }

    const std::string& id() const { return m_id; }

    /// Null if there is no such file.
    OpenFile* open(const std::string& name)
    {
        if (!m_files.contains(name)) {
            const std::optional<RemoteFile> file = m_lookups.find(m_commit, name).file;
            if (!file)
                return nullptr;
            const std::lock_guard lock(m_mutex);
            m_files.try_emplace(name, m_id + '/' + name, *file, m_room);
        }
        return &m_files.at(name);
    }

    std::shared_ptr<const void> hold(const Run& run, Urgency urgency)
    {
        const std::lock_guard lock(m_mutex);
        take(run, urgency, false);
        return {run.file, [self = shared_from_this(), run](const void*) {
                    const std::lock_guard lock(self->m_mutex);
                    release(run);
                }};
    }

    void read(OpenFile& file, std::uint64_t offset, std::uint64_t count, char* out)
    {
        const Run run = runOf(file, offset, count);
        std::unique_lock lock(m_mutex);
        if (count < readAhead && !file.blocks.contains(run.end - 1)) {
            const Run recent = std::exchange(m_recent, runOf(file, offset, readAhead));
            take(m_recent, Urgency::Next, true);
            release(recent);
        }
        take(run, Urgency::Next, true);
        std::vector<const Block*> blocks;
        while (blocks.size() < run.end - run.first) {
            const Block& block = file.blocks.at(run.first + blocks.size());
            m_arrived.wait(lock, m_stop, [&] { return block.state == Block::State::Here || m_failure; });
            if (block.state != Block::State::Here) {
                release(run);
                Job{m_stop}.check();
                std::rethrow_exception(m_failure);
            }
            blocks.push_back(&block);
        }
        lock.unlock();
        for (std::uint64_t skip = offset % blockBytes; const Block* block : blocks) {
            const std::size_t copied = block->bytes.copy(out, count, std::exchange(skip, 0));
            out += copied;
            count -= copied;
        }
        lock.lock();
        release(run);
    }

    /// Gives these blocks to the file's checksum.
    void fill(OpenFile& file, const std::vector<FileSpan>& gaps, const Job& job)
    {
        Holds holds;
        for (const auto [first, end] : gaps)
            holds.push_back(hold({&file, first, end}, Urgency::Next));
        std::string bytes;
        for (auto [block, end] : gaps) {
            while (block < end) {
                job.check();
                const std::uint64_t last = std::min(end, block + blocksPerIdleRequest) * blockBytes;
                bytes.resize(std::min(last, file.remote.size) - block * blockBytes);
                read(file, block * blockBytes, bytes.size(), bytes.data());
                for (std::size_t at = 0; at < bytes.size(); at += blockBytes)
                    file.order.add(block++, std::string_view(bytes).substr(at, blockBytes));
            }
        }
    }

private:
    /// Blocks may be waiting for a tensor that the pass wants late or never. If they crowd the room, that is
    /// fetched now.
    void makeRoom()
    {
        if (!m_room.isCrowded() || (m_pulled.file && m_pulled.file->order.next() < m_pulled.end))
            return;
        for (auto& [name, file] : m_files) {
            if (!file.order.hasWaiting())
                continue;
            for (const auto [first, end] : file.order.gaps(blocksPerFilling)) {
                const Run earlier = std::exchange(m_pulled, {&file, first, end});
                take(m_pulled, Urgency::Next, true);
                release(earlier);
                return;
            }
        }
    }

    void checkTag(OpenFile& file, const std::string& tag)
    {
        const std::lock_guard lock(m_mutex);
        if (file.servedTag.empty())
            file.servedTag = tag;
        if (!tag.empty() && tag != file.servedTag)
            fail("{}/{}: the file changed on the server while it was streamed. Run again, or check "
                 "HF_ENDPOINT "
                 "and your proxy.",
                 m_id, file.remote.name);
    }

    /// `awaited` puts it before all that was only announced.
    void take(const Run& run, Urgency urgency, bool awaited)
    {
        bool asks = false;
        for (std::uint64_t index = run.first; index < run.end; ++index) {
            Block& block = run.file->blocks[index];
            ++block.holders;
            asks |= block.state == Block::State::Unasked;
            if (block.state == Block::State::Unasked && urgency == Urgency::Next)
                block.state = Block::State::Queued;
        }
        if (!asks || urgency == Urgency::InPassing)
            return;
        std::deque<Run>& queue = urgency == Urgency::Next ? m_next : m_idle;
        queue.insert(awaited ? queue.begin() : queue.end(), run);
        m_asked.notify_all();
    }

    static void release(const Run& run)
    {
        for (std::uint64_t index = run.first; index < run.end; ++index) {
            if (const auto block = run.file->blocks.find(index); --block->second.holders == 0)
                run.file->blocks.erase(block);
        }
    }

    /// Takes the first stretch of the queue's first run that is still in `state`. It may be empty.
    static Run claim(std::deque<Run>& queue, Block::State state, std::uint64_t most)
    {
        Run& run = queue.front();
        const auto wanted = [&]() -> Block* {
            const auto block = run.file->blocks.find(run.first);
            return run.first < run.end && block != run.file->blocks.end() && block->second.state == state
                       ? &block->second
                       : nullptr;
        };
        while (run.first < run.end && !wanted())
            ++run.first;
        Run claimed{run.file, run.first, run.first};
        for (; claimed.end - claimed.first < most && wanted(); claimed.end = ++run.first)
            wanted()->state = Block::State::Coming;
        if (run.first == run.end)
            queue.pop_front();
        return claimed;
    }

    void fetch(RemoteModel& remote, const Run& run)
    {
        const RemoteFile& file = run.file->remote;
        std::uint64_t index = run.first;
        std::string partial;
        remote.readRange(
            file, run.first * blockBytes, std::min(run.end * blockBytes, file.size),
            [&](std::uint64_t /*place*/, std::string_view bytes) {
                checkTag(*run.file, remote.servedTag());
                while (!bytes.empty()) {
                    const std::uint64_t size = std::min(blockBytes, file.size - index * blockBytes);
                    const std::string_view piece = bytes.substr(0, size - partial.size());
                    bytes.remove_prefix(piece.size());
                    partial.reserve(size);
                    if (partial.append(piece).size() < size)
                        break;
                    run.file->order.add(index, partial);
                    const std::lock_guard lock(m_mutex);
                    if (const auto block = run.file->blocks.find(index++);
                        block != run.file->blocks.end() && block->second.state != Block::State::Here) {
                        block->second.bytes = std::move(partial);
                        block->second.state = Block::State::Here;
                    }
                    partial = {};
                }
                m_arrived.notify_all();
            });
    }

    void work(const std::stop_token& stop)
    try {
        RemoteModel remote(m_settings, m_id, {stop});
        std::unique_lock lock(m_mutex);
        while (m_asked.wait(lock, stop, [&] {
            return !m_next.empty() || (!m_idle.empty() && m_urgentBlocks == 0 &&
                                       m_idleBlocks + blocksPerIdleRequest <= mostIdleBlocks);
        })) {
            const bool urgent = !m_next.empty();
            std::uint64_t& underWay = urgent ? m_urgentBlocks : m_idleBlocks;
            const Run run = urgent ? claim(m_next, Block::State::Queued, blocksPerRequest)
                                   : claim(m_idle, Block::State::Unasked, blocksPerIdleRequest);
            underWay += run.end - run.first;
            lock.unlock();
            if (run.first < run.end)
                fetch(remote, run);
            lock.lock();
            underWay -= run.end - run.first;
            makeRoom();
            m_asked.notify_all();
        }
    } catch (...) {
        const std::lock_guard lock(m_mutex);
        m_failure = std::current_exception();
        m_arrived.notify_all();
    }

    HubSettings m_settings = hubSettings();
    std::string m_id;
    std::string m_commit;
    std::stop_token m_stop;
    RemoteModel m_lookups;
    WaitingRoom m_room{m_settings.cache};
    std::map<std::string, OpenFile> m_files;

    std::mutex m_mutex; ///< guards every file's blocks, and all below
    std::condition_variable_any m_asked;
    std::condition_variable_any m_arrived;
    std::deque<Run> m_next;
    std::deque<Run> m_idle;
    Run m_recent;
    Run m_pulled;
    std::uint64_t m_urgentBlocks = 0; ///< under way
    std::uint64_t m_idleBlocks = 0;
    std::exception_ptr m_failure;
    std::vector<std::jthread> m_workers; ///< last, so that they end first
};

class StreamedBytes : public StreamedFile {
public:
    StreamedBytes(std::shared_ptr<Stream> stream, OpenFile& file) : m_stream(std::move(stream)), m_file(file)
    {
    }

    std::string name() const override { return m_stream->id() + '/' + m_file.remote.name; }
    std::uint64_t size() const override { return m_file.remote.size; }
    void checkUnchanged() const override {} // a commit never changes

    void read(std::uint64_t offset, std::uint64_t count, void* out) const override
    {
        if (offset > size() || count > size() - offset)
            fail("{}: the file on the Hub is truncated.", name());
        if (count > 0)
            m_stream->read(m_file, offset, count, static_cast<char*>(out));
    }

    void hold(std::uint64_t offset, std::uint64_t count, Urgency urgency, Holds& holds) const override
    {
        holds.push_back(m_stream->hold(runOf(m_file, offset, count), urgency));
    }

    void watch(const std::vector<FileSpan>& stretches) const override
    {
        m_file.order.start(stretches);
        // The header has gone by.
        const std::uint64_t header = std::ranges::min(stretches).first + readAhead;
        m_stream->fill(m_file, m_file.order.gaps(std::min(header / blockBytes + 1, blocksPerFilling)), {});
    }

    void finish(const Job& job) const override
    {
        m_file.order.start({});
        while (m_file.order.next() * blockBytes < size())
            m_stream->fill(m_file, m_file.order.gaps(blocksPerFilling), job);
        m_file.order.check();
    }

    std::string hashOf(FileSpan stretch) const override { return m_file.order.hashOf(stretch); }

private:
    std::shared_ptr<Stream> m_stream;
    OpenFile& m_file;
};

} // namespace

FileOpener streamedFiles(const std::string& id, const std::string& commit, const Job& job)
{
    return [stream = std::make_shared<Stream>(id, commit, job)](const std::string& name) {
        OpenFile* file = stream->open(name);
        return file ? std::make_shared<const StreamedBytes>(stream, *file) : nullptr;
    };
}

} // namespace ga
