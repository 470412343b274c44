#include "core/io/archive_plugin.h"

#include "core/base/error.h"

#include <archive.h>

void gammaAtlasDecompress(const std::filesystem::path& file, ga::TextReader::Pull& out)
{
    const std::shared_ptr<archive> reader(archive_read_new(), archive_read_free);
    const auto check = [reader = reader.get(), file](la_ssize_t result) {
        const char* cause = archive_error_string(reader);
        if (result < 0)
            ga::fail("{}: the file is damaged or truncated ({}). Copy or download it again.", file.string(),
                     cause ? cause : "it ends early");
        return static_cast<std::size_t>(result);
    };
    // Only these, as libarchive starts other programs for some of the rest. Each says so with a warning if it
    // would.
    for (const auto support : {archive_read_support_filter_zstd, archive_read_support_filter_xz,
                               archive_read_support_filter_bzip2, archive_read_support_filter_lz4,
                               archive_read_support_format_raw, archive_read_support_format_empty})
        check(support(reader.get()));
    constexpr std::size_t blockBytes = 1 << 16;
    check(archive_read_open_filename(reader.get(), file.c_str(), blockBytes));
    archive_entry* entry = nullptr;
    const bool empty = check(archive_read_next_header(reader.get(), &entry)) == ARCHIVE_EOF;
    if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE)
        ga::fail("{}: the file is damaged or truncated (its header is not whole). Copy or download it again.",
                 file.string());
    out = [reader, check, empty](char* bytes, std::size_t count) {
        return empty ? 0 : check(archive_read_data(reader.get(), bytes, count));
    };
}
