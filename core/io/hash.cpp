#include "core/io/hash.h"

#include "core/base/byte_source.h"
#include "core/base/format.h"

#include <xxhash.h>

#include <algorithm>

namespace ga {

Hash::Hash() : m_state(XXH3_createState(), XXH3_freeState)
{
    if (!m_state)
        throw std::bad_alloc();
    XXH3_128bits_reset(m_state.get());
}

Hash& Hash::add(std::string_view bytes)
{
    XXH3_128bits_update(m_state.get(), bytes.data(), bytes.size());
    return *this;
}

Hash& Hash::add(const ByteSource& source, std::uint64_t offset, std::uint64_t count)
{
    std::string piece(std::min<std::uint64_t>(count, 1 << 18), '\0');
    for (std::uint64_t done = 0; done < count; done += piece.size()) {
        piece.resize(std::min(piece.size(), count - done));
        source.read(offset + done, piece.size(), piece.data());
        add(piece);
    }
    return *this;
}

std::string Hash::hex() const
{
    const XXH128_hash_t hash = XXH3_128bits_digest(m_state.get());
    return formatted("{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace ga
