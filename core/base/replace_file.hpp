#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace fibra {

/// Has `write` fill a new sibling of `path`, syncs it, renames it to `path` and syncs the folder.
/// Whatever fails, and at whatever moment, `path` is either the old file or the whole new one.
/// The new file has the old one's owner, group and ACL. A file that the user may not change is
/// refused, as is a link to nothing. `confirm` may throw to keep the old file; no other confirmed
/// replacement, from any computer, comes between it and the rename.
void replaceFile(const std::filesystem::path& path,
                 const std::function<void(const std::filesystem::path& sibling)>& write,
                 const std::function<void()>& confirm = {});

/// Throws now what `replaceFile` would throw before writing.
void checkReplaceable(const std::filesystem::path& path);

/// The folder that exists while a replacement of `file` is being confirmed.
std::filesystem::path lockOf(const std::filesystem::path& file);

/// `STEM.EXT` in `folder`, or if that is taken `STEM-2.EXT`, and so on.
std::filesystem::path unusedName(const std::filesystem::path& folder, const std::string& stem,
                                 std::string_view extension);

}  // namespace fibra
