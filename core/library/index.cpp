#include "core/library/index.h"

#include "core/base/file.h"
#include "core/base/system.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/version.h"
#include "core/library/imports/import.h"
#include "core/library/packing.h"
#include "core/profile/profile_file.h"

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view indexName = ".index";
constexpr std::uint64_t largestIndex = 1'000'000'000;

/// The index ends in this, so one that is damaged or from another build is never read. Entries hold fitted
/// values, which another version may fit otherwise.
std::string sealOf(std::string_view bytes)
{
    constexpr int layout = 1; // to be raised when an entry changes in a way that its size does not show
    return Hash()
        .add(formatted("{} {} {} {}", programVersion(), layout, sizeof(LibraryEntry), sizeof(Measurement)))
        .add(bytes)
        .hex();
}

/// All 0 if the file is not there.
std::array<std::int64_t, 4> stampOf(const fs::path& file)
{
    const os::FileStatus status = os::statusOf(file).value_or(os::FileStatus());
    return {status.inode, status.size, status.modified, status.changed};
}

/// The folder may have moved, or be spelled otherwise, since the entry was made.
void relocate(LibraryEntry& entry, const fs::path& folder)
{
    const fs::path file = folder / entry.file.filename();
    for (Measurement& measurement : entry.measurements) {
        measurement.key.replace(0, entry.file.native().size(), file.native());
        measurement.file = file;
    }
    entry.file = file;
}

} // namespace

LibraryIndex::LibraryIndex(fs::path folder) : m_folder(std::move(folder))
{
    try {
        const std::string stored = readFile(m_folder / indexName, largestIndex);
        std::string_view bytes(stored.data(), stored.size() - std::min(stored.size(), Hash::digits));
        if (!stored.ends_with(sealOf(bytes)))
            return;
        std::string writtenIn;
        packing::unpack(bytes, writtenIn);
        while (!bytes.empty()) {
            Record record;
            packing::unpack(bytes, record);
            if (writtenIn != m_folder.native())
                relocate(record.entry, m_folder);
            m_records[record.entry.file.native()] = std::move(record);
        }
    } catch (const Error&) {
        m_records.clear();
    }
}

const LibraryEntry& LibraryIndex::entry(const fs::path& file)
{
    // The stamp is taken first, so a file that changes while it is read is read again the next time.
    const auto stamp = stampOf(file);
    if (const auto known = m_records.find(file.native());
        known != m_records.end() && known->second.stamp == stamp)
        return known->second.entry;
    Record record{stamp, readEntry(file)};
    m_changed = true;
    return (m_records[file.native()] = std::move(record)).entry;
}

LibraryContents LibraryIndex::scan()
{
    LibraryContents library;
    library.entries.reserve(m_records.size());
    std::error_code problem;
    for (fs::directory_iterator item(m_folder, problem), end; item != end; item.increment(problem)) {
        const fs::path& file = item->path();
        if (!file.native().ends_with(profileExtension) && !file.native().ends_with(importExtension))
            continue;
        try {
            library.entries.push_back(entry(file));
        } catch (const Error& error) {
            // Another program may have removed it since the listing.
            if (std::error_code unknown; fs::exists(fs::symlink_status(file, unknown)))
                library.problems.emplace_back(error.what());
        }
    }
    if (problem && problem != std::errc::no_such_file_or_directory)
        library.problems.push_back(formatted("{}: the folder cannot be read ({}). Check the path.",
                                             m_folder.string(), problem.message()));
    const auto isStale = [](const auto& record) { return stampOf(record.first) != record.second.stamp; };
    if (m_records.size() > library.entries.size())
        m_changed |= std::erase_if(m_records, isStale) > 0;
    return library;
}

void LibraryIndex::save() const
{
    if (!m_changed)
        return;
    std::string bytes;
    packing::pack(bytes, m_folder.native());
    for (const auto& [path, record] : m_records)
        packing::pack(bytes, record);
    try {
        writeAtomically(m_folder / indexName, bytes + sealOf(bytes), Audience::Owner);
    } catch (const Error&) {
        return; // the next listing reads the files again
    }
}

} // namespace ga
