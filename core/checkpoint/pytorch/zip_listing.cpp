#include "core/checkpoint/pytorch/zip_listing.h"

#include "core/base/error.h"
#include "core/checkpoint/checks.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <memory>

namespace ga {
namespace {

/// libzip reads the archive through this. It has no call that tells where an entry's bytes start, so we ask
/// it for the first of them and see where it reads.
struct Source {
    const ByteSource& file;
    std::uint64_t position = 0;
    std::uint64_t bytesRead = 0;
    zip_error_t error{};

    zip_int64_t read(void* out, std::uint64_t count)
    {
        count = std::min(count, file.size() - position);
        bytesRead += count;
        try {
            checkHeaderSize(file, bytesRead);
            file.read(position, count, out);
        } catch (const Error&) { // It must not pass through libzip, which is C.
            zip_error_set(&error, ZIP_ER_READ, 0);
            return -1;
        }
        position += count;
        return static_cast<zip_int64_t>(count);
    }
};

zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command)
{
    Source& source = *static_cast<Source*>(state);
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return source.read(data, length);
    case ZIP_SOURCE_SEEK: {
        const zip_int64_t target =
            zip_source_seek_compute_offset(source.position, source.file.size(), data, length, &source.error);
        source.position = std::max<zip_int64_t>(target, 0);
        return target < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(source.position);
    case ZIP_SOURCE_STAT: {
        auto* status = static_cast<zip_stat_t*>(data);
        status->size = source.file.size();
        status->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    }
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&source.error, data, length);
    default: // open, close and free
        return 0;
    }
}

void checkEntryCount(const ByteSource& file, std::uint64_t count)
{
    constexpr std::uint64_t notTensors = 16;
    checkTensorCount(file.name(), count - std::min(count, notTensors));
}

/// An archive of very many entries states their number in its zip64 record, 98 bytes before its end.
/// Looking there spares libzip from listing them all first.
void checkStatedCount(const ByteSource& file)
{
    constexpr std::uint64_t fromEnd = 98;
    constexpr std::uint32_t signature = 0x06064b50;
    std::array<std::uint64_t, 5> record{};
    if (file.size() >= fromEnd)
        file.read(file.size() - fromEnd, sizeof record, record.data());
    if (static_cast<std::uint32_t>(record[0]) == signature)
        checkEntryCount(file, record[4]);
}

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive openArchive(Source& source)
{
    zip_source_t* input = zip_source_function_create(serve, &source, nullptr);
    Archive archive(zip_open_from_source(input, ZIP_RDONLY, nullptr), zip_discard);
    if (!archive) {
        zip_source_free(input);
        checkHeaderSize(source.file, source.bytesRead);
        failDamaged(source.file, "its zip directory cannot be read");
    }
    return archive;
}

} // namespace

std::map<std::string, ZipEntry> listZip(const ByteSource& file)
{
    checkStatedCount(file);
    Source source{file};
    const Archive archive = openArchive(source);
    const zip_int64_t count = zip_get_num_entries(archive.get(), 0);
    checkEntryCount(file, count);

    std::map<std::string, ZipEntry> entries;
    for (zip_int64_t index = 0; index < count; ++index) {
        zip_stat_t status;
        if (zip_stat_index(archive.get(), index, ZIP_FL_ENC_RAW, &status) != 0)
            failDamaged(file, "its zip directory cannot be read");
        ZipEntry& entry = entries[status.name] = {0, status.size};
        if (status.size == 0)
            continue;
        if (status.comp_method != ZIP_CM_STORE || status.encryption_method != ZIP_EM_NONE)
            fail("{}: \"{}\" is compressed, which torch.save() does not do to weights. Load the model in "
                 "transformers and save it again with save_pretrained().",
                 file.name(), status.name);
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> opened(
            zip_fopen_index(archive.get(), index, 0), zip_fclose);
        char first = 0;
        if (!opened || zip_fread(opened.get(), &first, 1) != 1 ||
            entry.size > file.size() - (source.position - 1))
            failDamaged(file, formatted("\"{}\" is not all there", status.name));
        entry.offset = source.position - 1;
    }
    return entries;
}

} // namespace ga
