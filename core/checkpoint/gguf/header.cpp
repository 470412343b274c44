#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/gguf/gguf.h"
#include "core/checkpoint/gguf/types.h"
#include "core/checkpoint/header_input.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace ga {
namespace {

enum class ValueType : std::uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, Text, List, U64, I64, F64 };

class HeaderReader {
public:
    explicit HeaderReader(const ByteSource& file)
        : m_file(file), m_in(file, 0, file.size(), "header", 1 << 19)
    {
    }

    std::uint64_t position() const { return m_in.position(); }

    template <typename Number>
    Number number()
    {
        Number value{};
        m_in.bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    std::string_view text() { return m_in.bytes(number<std::uint64_t>()); }

    std::string name()
    {
        constexpr std::size_t longest = 512;
        const std::string_view name = text();
        if (name.size() > longest)
            failDamaged(m_file, "it has an overlong name");
        return std::string(name);
    }

    json::value value(ValueType type, int depth = 0)
    {
        switch (type) {
        case ValueType::U8:
            return std::int64_t{number<std::uint8_t>()};
        case ValueType::I8:
            return number<std::int8_t>();
        case ValueType::U16:
            return std::int64_t{number<std::uint16_t>()};
        case ValueType::I16:
            return number<std::int16_t>();
        case ValueType::U32:
            return std::int64_t{number<std::uint32_t>()};
        case ValueType::I32:
            return number<std::int32_t>();
        case ValueType::U64:
            return number<std::uint64_t>();
        case ValueType::I64:
            return number<std::int64_t>();
        case ValueType::F32:
            return number<float>();
        case ValueType::F64:
            return number<double>();
        case ValueType::Bool:
            return number<std::uint8_t>() != 0;
        case ValueType::Text:
            return json::value(text());
        case ValueType::List:
            return list(depth);
        }
        failDamaged(m_file, "it has a value of no known type");
    }

private:
    json::array list(int depth)
    {
        const auto type = number<ValueType>();
        const auto count = number<std::uint64_t>();
        if (count > limits::ggufValues - m_values || depth >= limits::jsonDepth)
            fail("{}: its header is past the limit of {} values, or of {} levels. The file is damaged or of "
                 "another kind.",
                 m_file.name(), limits::ggufValues, limits::jsonDepth);
        m_values += count;
        json::array items;
        for (std::uint64_t index = 0; index < count; ++index)
            items.push_back(value(type, depth + 1));
        return items;
    }

    const ByteSource& m_file;
    HeaderInput m_in;
    std::uint64_t m_values = 0;
};

struct TensorRecord {
    std::string name;
    std::vector<std::int64_t> shape;
    const GgmlType* type = nullptr;
    std::uint64_t offset = 0; ///< from the start of the data
    std::int64_t bytes = 0;
};

TensorRecord readRecord(HeaderReader& in, const ByteSource& file)
{
    constexpr std::uint32_t mostAxes = 4;
    TensorRecord record{in.name()};
    const auto axes = in.number<std::uint32_t>();
    if (axes < 1 || axes > mostAxes)
        failDamaged(file, formatted("the tensor \"{}\" has {} dimensions", record.name, axes));
    for (std::uint32_t axis = 0; axis < axes; ++axis)
        record.shape.insert(record.shape.begin(), in.number<std::int64_t>());
    const std::int64_t elements = checkShape(file, record.name, record.shape);
    const auto id = in.number<std::uint32_t>();
    record.type = ggmlType(id);
    if (!record.type)
        fail("{}: the tensor \"{}\" has type {}, which ggml has retired or added since. Choose another "
             "quantisation of the model.",
             file.name(), record.name, id);
    // Ollama writes empty tables for a Phi-3 that has no LongRoPE.
    if ((elements == 0 && !record.name.starts_with("rope_factors_")) ||
        record.shape.back() % record.type->blockElements != 0)
        failDamaged(
            file, formatted("the rows of \"{}\" are not whole blocks of {}", record.name, record.type->name));
    record.offset = in.number<std::uint64_t>();
    record.bytes = elements / record.type->blockElements * record.type->blockBytes;
    return record;
}

void placeTensors(Gguf& gguf, std::vector<TensorRecord> records,
                  const std::shared_ptr<const ByteSource>& file, std::uint64_t headerEnd)
{
    std::erase_if(records, [](const TensorRecord& record) { return record.bytes == 0; });
    const JsonView stated = gguf["general.alignment"];
    const auto alignment = static_cast<std::uint64_t>(stated ? stated.integer(1) : 32);
    if (!std::has_single_bit(alignment))
        stated.reject("must be a power of two");
    const std::uint64_t start = (headerEnd + alignment - 1) / alignment * alignment;
    const std::uint64_t room = file->size() - std::min(start, file->size());
    std::ranges::sort(records, {}, &TensorRecord::offset);
    for (std::uint64_t end = 0; const TensorRecord& record : records) {
        if (record.offset < end)
            failDamaged(*file, "two tensors overlap");
        if (record.offset > room || std::cmp_greater(record.bytes, room - record.offset))
            failDamaged(*file, formatted("it ends before the tensor \"{}\" does", record.name));
        end = record.offset + record.bytes;
        const StoredTensor stored{.name = record.name,
                                  .type = ElementType::U8,
                                  .shape = {record.bytes},
                                  .source = file,
                                  .offset = start + record.offset,
                                  .elementBytes = 1};
        const auto [entry, isNew] =
            gguf.tensors.emplace(record.name, decodedGgml(stored, *record.type, record.shape));
        if (!isNew)
            failDamaged(*file, formatted("it has the tensor \"{}\" twice", record.name));
        std::string key = formatted("{}:{}", record.name, record.type->name);
        for (const std::int64_t size : record.shape)
            key += formatted(":{}", size);
        gguf.stored.emplace(key, stored);
        if (record.type->blockElements > 1)
            gguf.elementsByType[std::string(record.type->name)] += entry->second.elements();
    }
}

} // namespace

Gguf readGguf(const std::shared_ptr<const ByteSource>& file)
{
    rejectStandIn(*file);
    if (firstBytes(*file, 4) != "GGUF")
        fail("{}: this is not a GGUF file, or it is damaged. Check the path, or get the file again.",
             file->name());
    HeaderReader in(*file);
    in.number<std::uint32_t>();
    if (const auto version = in.number<std::uint32_t>(); version != 2 && version != 3)
        fail("{}: this GGUF file is {}, and only little-endian files of version 2 and 3 are read. Convert "
             "the model again.",
             file->name(), (version & 0xffff) == 0 ? "big-endian" : formatted("of version {}", version));
    const auto tensors = in.number<std::uint64_t>();
    const auto keys = in.number<std::uint64_t>();
    checkTensorCount(file->name(), tensors);
    if (keys > limits::ggufKeys)
        fail("{}: it is past the limit of {} keys.", file->name(), limits::ggufKeys);

    json::object metadata;
    for (std::uint64_t index = 0; index < keys; ++index) {
        const std::string key = in.name();
        if (!metadata.emplace(key, in.value(in.number<ValueType>())).second)
            failDamaged(*file, formatted("it has the key \"{}\" twice", key));
    }
    std::vector<TensorRecord> records;
    while (records.size() < tensors)
        records.push_back(readRecord(in, *file));
    Gguf gguf{file->name(), std::move(metadata)};
    placeTensors(gguf, std::move(records), file, in.position());
    return gguf;
}

} // namespace ga
