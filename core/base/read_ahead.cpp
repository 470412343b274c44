#include "core/base/read_ahead.h"

#include "core/base/system.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace ga {
namespace {

/// Linux cuts a larger request to the device's read-ahead, which by default is this.
constexpr std::uint64_t requestBytes = 128 << 10;

std::atomic<std::uint64_t> heldBytes = 0;

struct Stretch {
    Stretch(int descriptor, std::uint64_t offset, std::uint64_t count)
        : descriptor(descriptor), offset(offset), count(count)
    {
        heldBytes += count;
    }
    ~Stretch() { heldBytes -= count; }

    int descriptor;
    std::uint64_t offset, count;
};

class Reader {
public:
    void add(const std::shared_ptr<const Stretch>& stretch)
    {
        const std::scoped_lock lock(m_mutex);
        m_queue.push_back(stretch);
        m_added.notify_one();
    }

private:
    void run(const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        while (m_added.wait(lock, stop, [this] { return !m_queue.empty(); })) {
            const std::weak_ptr<const Stretch> next = m_queue.front();
            m_queue.pop_front();
            lock.unlock();
            for (std::uint64_t done = 0; const auto stretch = next.lock(); done += requestBytes) {
                if (done >= stretch->count || stop.stop_requested())
                    break;
                os::prefetch(stretch->descriptor, stretch->offset + done,
                             std::min(requestBytes, stretch->count - done));
            }
            lock.lock();
        }
    }

    std::mutex m_mutex;
    std::condition_variable_any m_added;
    std::deque<std::weak_ptr<const Stretch>> m_queue;
    std::jthread m_thread{[this](const std::stop_token& stop) { run(stop); }};
};

} // namespace

std::shared_ptr<const void> readAhead(int descriptor, std::uint64_t offset, std::uint64_t count)
{
    // More could push its own start out of the cache, and be read twice.
    static const auto most = std::min<std::uint64_t>(os::physicalMemory() / 4, 4'000'000'000);
    static Reader reader;
    auto stretch = std::make_shared<const Stretch>(descriptor, offset,
                                                   std::min(count, most - std::min(most, heldBytes.load())));
    reader.add(stretch);
    return stretch;
}

} // namespace ga
