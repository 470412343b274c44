// Parquet, and Arrow's own format.
#include "core/corpus/arrow_plugin.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <QByteArray>

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/properties.h>

#include <algorithm>
#include <numeric>

namespace ga {
namespace {

using Type = arrow::Type;

/// Never destroyed: Arrow's threads may free a buffer after its reader is gone.
arrow::MemoryPool* cappedPool()
{
    static auto* const pool = new arrow::CappedMemoryPool(arrow::system_memory_pool(), limits::parquetBytes);
    return pool;
}

bool isText(Type::type type)
{
    return type == Type::STRING || type == Type::LARGE_STRING || type == Type::STRING_VIEW;
}

/// A list has one item, so that a list of texts can be told from one of messages.
json::value exampleOf(const arrow::DataType& type)
{
    if (type.id() == Type::DICTIONARY)
        return exampleOf(*static_cast<const arrow::DictionaryType&>(type).value_type());
    if (type.id() == Type::EXTENSION)
        return exampleOf(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    if (type.id() == Type::LIST || type.id() == Type::LARGE_LIST)
        return json::array(1, exampleOf(*type.field(0)->type()));
    if (type.id() != Type::STRUCT)
        return isText(type.id()) ? json::value("") : json::value(0);
    json::object members;
    for (const auto& field : type.fields())
        members[field->name()] = exampleOf(*field->type());
    return members;
}

void addLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves)
{
    if (field.is_leaf())
        leaves.push_back(field.column_index);
    for (const parquet::arrow::SchemaField& child : field.children)
        addLeaves(child, leaves);
}

class BatchRecords : public Records {
public:
    BatchRecords(const std::filesystem::path& file, const ColumnChooser& choose, bool parquet)
        : m_name(file), m_format(parquet ? "Parquet" : "Arrow")
    {
        guarded([&] { parquet ? openParquet(choose) : openArrow(choose); });
    }

    std::optional<json::value> next() override
    {
        while (!m_batch || m_rowInBatch == m_batch->num_rows()) {
            guarded([&] { m_batch = m_nextBatch(); });
            m_rowInBatch = 0;
            if (!m_batch)
                return std::nullopt;
            check(m_batch->ValidateFull());
        }
        json::object record;
        for (int column = 0; column < m_batch->num_columns(); ++column)
            record[m_batch->column_name(column)] = valueAt(*m_batch->column(column), m_rowInBatch);
        ++m_rowInBatch;
        ++m_row;
        return record;
    }

    std::string place() const override { return formatted("{}, row {}", m_name, m_row); }
    std::uint64_t bytesRead() const override { return m_bytes; }

private:
    void check(const arrow::Status& status) const
    {
        if (status.IsOutOfMemory())
            fail("{}: a few of its rows are past the limit of {} in memory.", m_name,
                 formatBytes(limits::parquetBytes));
        if (!status.ok())
            fail("{}: this {} file is damaged or truncated ({:.200}). Copy or download it again.", m_name,
                 m_format, status.message());
    }

    /// Arrow reports some failures by status, and throws others.
    template <typename Action>
    void guarded(const Action& action) const
    try {
        action();
    } catch (const Error&) {
        throw;
    } catch (const std::exception& failure) {
        check(arrow::Status::Invalid(failure.what()));
    }

    template <typename Value>
    Value checked(arrow::Result<Value> result) const
    {
        check(result.status());
        return std::move(result).ValueUnsafe();
    }

    void openParquet(const ColumnChooser& choose)
    {
        // A few rows at a time, through a small buffer, so that no more of a row group is read than is used.
        parquet::ReaderProperties bytes(cappedPool());
        bytes.enable_buffered_stream();
        bytes.set_buffer_size(1 << 18);
        bytes.set_page_checksum_verification(true);
        parquet::ArrowReaderProperties rows(false);
        rows.set_batch_size(32);
        rows.set_pre_buffer(false);
        parquet::arrow::FileReaderBuilder builder;
        check(builder.Open(checked(arrow::io::ReadableFile::Open(m_name, cappedPool())), bytes));
        m_reader = checked(builder.memory_pool(cappedPool())->properties(rows)->Build());

        const std::vector<parquet::arrow::SchemaField>& fields = m_reader->manifest().schema_fields;
        arrow::FieldVector columns;
        for (const parquet::arrow::SchemaField& field : fields)
            columns.push_back(field.field);
        std::vector<int> leaves;
        for (const int column : chosenAmong(columns, choose))
            addLeaves(fields[column], leaves);
        std::vector<int> groups(m_reader->num_row_groups());
        std::iota(groups.begin(), groups.end(), 0);
        readFrom(checked(m_reader->GetRecordBatchReader(groups, leaves)));
    }

    void openArrow(const ColumnChooser& choose)
    {
        arrow::ipc::IpcReadOptions options;
        options.memory_pool = cappedPool();
        options.use_threads = false;
        const auto file = checked(arrow::io::ReadableFile::Open(m_name, cappedPool()));
        // The columns are chosen on opening, so it is opened twice.
        if (checked(file->ReadAt(0, 1))->ToString() != "A") {
            const auto open = [&] {
                check(file->Seek(0));
                return checked(arrow::ipc::RecordBatchStreamReader::Open(file, options));
            };
            options.included_fields = chosenAmong(open()->schema()->fields(), choose);
            return readFrom(open());
        }
        const auto open = [&] { return checked(arrow::ipc::RecordBatchFileReader::Open(file, options)); };
        options.included_fields = chosenAmong(open()->schema()->fields(), choose);
        m_nextBatch = [this, reader = open(), next = 0]() mutable {
            return next < reader->num_record_batches() ? checked(reader->ReadRecordBatch(next++)) : nullptr;
        };
    }

    void readFrom(std::shared_ptr<arrow::RecordBatchReader> reader)
    {
        m_nextBatch = [this, reader = std::move(reader)] { return checked(reader->Next()); };
    }

    std::vector<int> chosenAmong(const arrow::FieldVector& columns, const ColumnChooser& choose) const
    {
        if (columns.size() > limits::dataColumns)
            fail("{}: it is past the limit of {} columns.", m_name, limits::dataColumns);
        json::object example;
        for (const auto& column : columns)
            example[column->name()] = exampleOf(*column->type());
        const std::vector<std::string> names = choose(example);
        std::vector<int> chosen;
        for (int column = 0; column < std::ssize(columns); ++column) {
            if (std::ranges::count(names, columns[column]->name()) > 0)
                chosen.push_back(column);
        }
        return chosen;
    }

    template <typename Texts>
    json::value textAt(const arrow::Array& array, std::int64_t index)
    {
        const std::string_view text = static_cast<const Texts&>(array).GetView(index);
        count(text.size());
        return json::value(text);
    }

    template <typename Lists>
    json::value listAt(const arrow::Array& array, std::int64_t index)
    {
        const auto items = static_cast<const Lists&>(array).value_slice(index);
        json::array list;
        for (std::int64_t item = 0; item < items->length(); ++item)
            list.push_back(valueAt(*items, item));
        return list;
    }

    /// A dictionary can make one short text stand for any amount.
    void count(std::uint64_t bytes)
    {
        m_bytes += bytes;
        if (m_bytes > 2 * limits::textBytes)
            fail("{}: this brings the text past the limit of {}.", place(), formatBytes(limits::textBytes));
    }

    json::value valueAt(const arrow::Array& array, std::int64_t index)
    {
        count(sizeof(std::int64_t));
        if (array.IsNull(index))
            return nullptr;
        switch (array.type_id()) {
        case Type::STRING:
            return textAt<arrow::StringArray>(array, index);
        case Type::LARGE_STRING:
            return textAt<arrow::LargeStringArray>(array, index);
        case Type::STRING_VIEW:
            return textAt<arrow::StringViewArray>(array, index);
        case Type::LIST:
            return listAt<arrow::ListArray>(array, index);
        case Type::LARGE_LIST:
            return listAt<arrow::LargeListArray>(array, index);
        case Type::BOOL:
            return static_cast<const arrow::BooleanArray&>(array).Value(index);
        case Type::INT8:
        case Type::INT16:
        case Type::INT32:
        case Type::INT64:
        case Type::UINT8:
        case Type::UINT16:
        case Type::UINT32:
            return std::stoll(checked(array.GetScalar(index))->ToString());
        case Type::FLOAT:
            return QByteArray::fromStdString(checked(array.GetScalar(index))->ToString()).toDouble();
        case Type::DOUBLE:
            return static_cast<const arrow::DoubleArray&>(array).Value(index);
        case Type::EXTENSION:
            return valueAt(*static_cast<const arrow::ExtensionArray&>(array).storage(), index);
        case Type::DICTIONARY: {
            const auto& coded = static_cast<const arrow::DictionaryArray&>(array);
            return valueAt(*coded.dictionary(), coded.GetValueIndex(index));
        }
        case Type::STRUCT: {
            // Every row has every member, so one that is null was absent.
            json::object members;
            for (int member = 0; member < array.num_fields(); ++member) {
                if (json::value value =
                        valueAt(*static_cast<const arrow::StructArray&>(array).field(member), index);
                    !value.is_null())
                    members[array.type()->field(member)->name()] = std::move(value);
            }
            return members;
        }
        default:
            return 0; // not text, which is all that matters
        }
    }

    std::string m_name;
    const char* m_format;

    std::unique_ptr<parquet::arrow::FileReader> m_reader;
    std::function<std::shared_ptr<arrow::RecordBatch>()> m_nextBatch; ///< null after the last
    std::shared_ptr<arrow::RecordBatch> m_batch;
    std::int64_t m_rowInBatch = 0;
    std::int64_t m_row = 0;
    std::uint64_t m_bytes = 0;
};

} // namespace
} // namespace ga

ga::Records* gammaAtlasParquetRecords(const std::filesystem::path& file, const ga::ColumnChooser& choose)
{
    return new ga::BatchRecords(file, choose, true);
}

ga::Records* gammaAtlasArrowRecords(const std::filesystem::path& file, const ga::ColumnChooser& choose)
{
    return new ga::BatchRecords(file, choose, false);
}
