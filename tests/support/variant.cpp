#include "tests/support/variant.h"

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/checkpoint/safetensors.h"
#include "core/io/files.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"

namespace ga::test {

void changeWeights(const std::filesystem::path& folder)
{
    std::string bytes = readFile(folder / "model.safetensors", limits::headerBytes);
    bytes[bytes.size() - sizeof(float)] ^= 1;
    writeAtomically(folder / "model.safetensors", bytes);
}

Variant::Variant(const std::string& name) : m_folder(m_scratch.copy(oracleFolder("families") / name, "model"))
{
    rename(m_folder / "legacy.json", m_folder / "config.json");
}

void Variant::set(const json::object& settings) const
{
    json::value config = readJson(m_folder / "config.json", limits::configBytes);
    for (const auto& setting : settings)
        config.as_object()[setting.key()] = setting.value();
    m_scratch.write("model/config.json", toJsonText(config));
}

void editTensorsIn(const std::filesystem::path& folder, const std::function<void(Tensors&)>& edit)
{
    Tensors tensors;
    const SafetensorsFile file = openSafetensors(folder / "model.safetensors");
    for (const auto& [name, stored] : file.tensors)
        tensors[name] = {stored.shape, readFloats(stored)};
    edit(tensors);
    std::vector<TensorToWrite> list;
    for (const auto& [name, tensor] : tensors)
        list.push_back({name, tensor.shape, std::span<const float>(tensor.values)});
    writeAtomically(folder / "model.safetensors", encodeSafetensors({}, list));
}

void Variant::editTensors(const std::function<void(Tensors&)>& edit) const
{
    editTensorsIn(m_folder, edit);
}

void Variant::scale(const std::string& prefix, float factor) const
{
    editTensors([&](Tensors& tensors) {
        for (auto& [name, tensor] : tensors) {
            for (float& value : tensor.values)
                value *= name.starts_with(prefix) ? factor : 1;
        }
    });
}

Profile Variant::profile(const EngineOptions& engine) const
{
    ProfileRequest request = oracleRequest(m_folder);
    request.engine = engine;
    return profileModel(request);
}

} // namespace ga::test
