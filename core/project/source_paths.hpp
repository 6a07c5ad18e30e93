#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fibra/project/item.hpp"

/// The files that an item was made from. In memory their paths are absolute. What is saved or shown
/// to others has them relative, so that it tells nothing of the computer, and moves with its data.
namespace fibra {

/// An item's file or tables, and any list of labels or of hosts.
std::vector<std::filesystem::path> sourcesOf(const Item& item);

/// As seen from `folder`, starting with "./" or "../". Without a folder, or on another drive, only
/// the name is kept.
std::string relativePath(const std::filesystem::path& file, const std::filesystem::path& folder);

/// Makes the paths relative to `folder`, and takes their folders out of the warnings.
void makePathsRelative(Item& item, const std::filesystem::path& folder);
void makePathsAbsolute(Item& item, const std::filesystem::path& folder);

/// Points to `now` in place of the missing file `before`, and likewise for its missing neighbours
/// that lie beside `now`.
void followMove(Item& item, const std::filesystem::path& before, const std::filesystem::path& now);

}  // namespace fibra
