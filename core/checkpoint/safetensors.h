#pragma once

#include "core/checkpoint/tensor.h"

#include <filesystem>
#include <map>
#include <span>
#include <variant>

namespace ga {

struct SafetensorsFile {
    std::map<std::string, std::string> metadata;
    std::map<std::string, StoredTensor> tensors;
};

/// Reads and checks the header; the values stay on disk.
SafetensorsFile openSafetensors(const std::shared_ptr<const ByteSource>& file);
SafetensorsFile openSafetensors(const std::filesystem::path& path);

struct TensorToWrite {
    std::string name;
    std::vector<std::int64_t> shape;
    std::variant<std::span<const float>, std::span<const std::int32_t>> values;
};

/// The bytes of a .safetensors file.
std::string encodeSafetensors(const std::map<std::string, std::string>& metadata,
                              const std::vector<TensorToWrite>& tensors);

} // namespace ga
