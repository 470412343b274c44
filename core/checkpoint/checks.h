#pragma once

#include "core/base/file.h"
#include "core/checkpoint/tensor.h"

#include <vector>

/// What the readers of every format have to check.
namespace ga {

/// An element type as a format spells it.
struct NamedType {
    std::string_view name;
    ElementType type;
    std::int64_t bytes;
};

bool isLfsPointer(const ByteSource& file);
/// By its ending, or else by its first bytes.
bool isGguf(const std::filesystem::path& path);
/// In any letter case.
bool hasEnding(std::string_view name, std::string_view ending);

/// Fails, saying what it is, if this is one of the files that people have in place of the real one: a Git
/// LFS pointer, a web page, or an empty file.
void rejectStandIn(const ByteSource& file);

[[noreturn]] void failDamaged(const ByteSource& file, std::string_view problem);

void checkHeaderSize(const ByteSource& file, std::uint64_t bytes);
void checkTensorCount(const std::filesystem::path& path, std::uint64_t count);

/// The number of elements. Fails unless it, and any product of some of the sizes, is far from overflow.
std::int64_t checkShape(const ByteSource& file, const std::string& name,
                        const std::vector<std::int64_t>& shape);

} // namespace ga
