#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ga {

/// Keeps stretches of remote sources in memory, and has those of files read ahead, for as long as it lives.
using Holds = std::vector<std::shared_ptr<const void>>;

/// When the bytes of a held stretch are fetched.
enum class Urgency {
    Next,      ///< after those that were asked for earlier
    WhenIdle,  ///< while no others are wanted
    InPassing, ///< only if something else asks for them
};

/// Bytes that can be read at any place, such as a file's. The readers of weights know nothing else of them.
class ByteSource {
public:
    ByteSource() = default;
    virtual ~ByteSource() = default;
    ByteSource(const ByteSource&) = delete;
    ByteSource& operator=(const ByteSource&) = delete;

    /// What a message calls it.
    virtual std::string name() const = 0;
    virtual std::uint64_t size() const = 0;
    /// Reads exactly `count` bytes, or fails. Safe on several threads at once.
    virtual void read(std::uint64_t offset, std::uint64_t count, void* out) const = 0;
    /// Fails if the bytes may no longer be those that were opened.
    virtual void checkUnchanged() const = 0;
    /// Differs whenever the bytes may, even between runs. Empty if nothing tells.
    virtual std::string stamp() const { return {}; }
    /// Says that a stretch is going to be read, and returns at once. A source may ignore it.
    virtual void hold(std::uint64_t /*offset*/, std::uint64_t /*count*/, Urgency /*urgency*/,
                      Holds& /*holds*/) const
    {
    }
};

} // namespace ga
