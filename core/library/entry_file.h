#pragma once

#include "core/base/system.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "core/profile/profile.h"

#include <variant>

/// What the parts of the library share: one file of it, read, described, changed or moved.
namespace ga {

using EntryContents = std::variant<Profile, Import>;

/// A profile or a stored import.
EntryContents loadContents(const std::filesystem::path& file);
/// The same, or anything that readImport() takes.
EntryContents readContents(const std::filesystem::path& file);
void saveContents(const EntryContents& contents, const std::filesystem::path& file, Audience audience);
LibraryEntry entryOf(const EntryContents& contents, const std::filesystem::path& file);
/// What a new file for it is named after, and how its name ends.
std::pair<std::string, std::string_view> namingOf(const EntryContents& contents);

bool isProfileFile(const std::filesystem::path& file);

/// Moves the file to the subfolder "removed". The caller holds the lock.
Removal setAside(const std::filesystem::path& file);
/// Never replaces a file.
void moveEntry(const std::filesystem::path& from, const std::filesystem::path& to);

/// Makes programs take turns at changing a folder's files, so that neither undoes the other's edit. It needs
/// no disk space and ends with its process. A file system without locks still gets whole files.
class FolderLock {
public:
    explicit FolderLock(const std::filesystem::path& folder) : m_lock(os::lockFolder(folder)) {}

private:
    os::Descriptor m_lock;
};

} // namespace ga
