#pragma once

#include <cstdint>
#include <string>

namespace ga {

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
};

} // namespace ga
