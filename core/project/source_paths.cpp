#include "fibra/project/source_paths.hpp"

#include <algorithm>

namespace fibra {
namespace {

namespace fs = std::filesystem;

/// The texts of an item, or of a constant one, that may be paths.
template <class AnyItem>
auto pathsIn(AnyItem& item) {
  auto& recipe = item.recipe;
  std::vector<decltype(&recipe.input)> paths;
  if (recipe.operation != "eval") paths.push_back(&recipe.input);
  for (auto& [name, value] : recipe.arguments) {
    auto* text = std::get_if<std::string>(&value);
    if (text != nullptr &&
        (name == "labels" || name == "split-labels" || name == "hostfile" || name == "init"))
      paths.push_back(text);
  }
  const auto addTables = [&](auto& lists) {
    const auto tables = lists.find("table");
    if (tables == lists.end()) return;
    for (auto& table : tables->second) paths.push_back(&table);
  };
  addTables(recipe.lists);
  for (auto& step : item.annotations.amendments) addTables(step.lists);
  if (item.record.table) {
    for (auto& file : item.record.table->files) paths.push_back(&file.path);
  }
  return paths;
}

bool startsWithDots(std::string_view path) {
  return path.starts_with("./") || path.starts_with("../");
}

/// With links followed, so that ".." leads where it seems to.
fs::path realFolder(const fs::path& folder) {
  std::error_code unreachable;
  const fs::path real = fs::weakly_canonical(fs::absolute(folder), unreachable);
  return unreachable ? fs::absolute(folder).lexically_normal() : real;
}

void removeFolder(std::string& text, const fs::path& folder) {
  if (!folder.has_relative_path()) return;
  const std::string start = (folder / "").string();
  for (std::size_t at = 0; (at = text.find(start, at)) != std::string::npos;)
    text.erase(at, start.size());
}

}  // namespace

std::vector<fs::path> sourcesOf(const Item& item) {
  std::vector<fs::path> files;
  for (const std::string* path : pathsIn(item)) {
    if (fs::path(*path).is_absolute()) files.emplace_back(*path);
  }
  return files;
}

std::string relativePath(const fs::path& file, const fs::path& folder) {
  const fs::path way =
      folder.empty()
          ? folder
          : realFolder(fs::absolute(file).parent_path()).lexically_relative(realFolder(folder));
  const std::string path = (way / file.filename()).lexically_normal().generic_string();
  return startsWithDots(path) ? path : "./" + path;
}

void makePathsRelative(Item& item, const fs::path& folder) {
  // The longest come first, as one can hold another.
  std::vector<fs::path> folders;
  for (const fs::path& file : sourcesOf(item)) folders.push_back(file.parent_path());
  std::ranges::sort(folders, std::greater(),
                    [](const fs::path& each) { return each.native().size(); });
  for (const fs::path& each : folders) {
    for (std::string& warning : item.warnings) removeFolder(warning, each);
    if (!item.record.table) continue;
    for (DroppedRows& rows : item.record.table->dropped) removeFolder(rows.example, each);
  }
  for (std::string* path : pathsIn(item)) {
    if (fs::path(*path).is_absolute() || startsWithDots(*path)) *path = relativePath(*path, folder);
  }
}

void makePathsAbsolute(Item& item, const fs::path& folder) {
  for (std::string* path : pathsIn(item)) {
    if (startsWithDots(*path)) *path = (realFolder(folder) / *path).lexically_normal().string();
  }
}

void followMove(Item& item, const fs::path& before, const fs::path& now) {
  for (std::string* path : pathsIn(item)) {
    const fs::path old = *path;
    const fs::path beside = now.parent_path() / old.filename();
    std::error_code unreachable;
    if (old == before) {
      *path = fs::absolute(now).lexically_normal().string();
    } else if (old.parent_path() == before.parent_path() && !fs::exists(old, unreachable) &&
               fs::exists(beside, unreachable)) {
      *path = fs::absolute(beside).lexically_normal().string();
    }
  }
}

}  // namespace fibra
